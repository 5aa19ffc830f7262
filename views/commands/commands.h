/* The one table of commands. It feeds the prompt, the keys, scripts, help and completion. */
#ifndef VIEWS_COMMANDS_COMMANDS_H
#define VIEWS_COMMANDS_COMMANDS_H

#include "views/session.h"

typedef struct ViewCommand ViewCommand;

typedef struct {
    const ViewCommand *command;
    const char *rest; /* all that follows the name, trimmed */
    int count;        /* for VIEW_COUNTS: 1 unless one was given */
} ViewCall;

typedef bool ViewHandler(ViewSession *session, const ViewCall *call, GError **error);

/* Appends (with g_strdup) the words that may follow the `before` ones. */
typedef void ViewCompleter(ViewSession *session, char *const *before, GPtrArray *words);

typedef enum {
    VIEW_COUNTS = 1,       /* its argument is a count, which digits before its key also give */
    VIEW_CONFIGURES = 2,   /* the config file may hold it */
    VIEW_NEEDS_PROBE = 4,  /* an imported log cannot answer it */
    VIEW_TRAVELS = 8,      /* it chooses a step, which batch mode then prints */
    VIEW_TAKES_FILE = 16,  /* its argument completes as a file's name */
    VIEW_NEEDS_WORDS = 32, /* its argument cannot be left out */
} ViewCommandFlag;

struct ViewCommand {
    const char *name;
    const char *usage; /* "" if it takes no argument */
    const char *help;
    ViewHandler *run;
    int variant; /* for the handler; mostly a direction */
    unsigned flags;
    ViewCompleter *complete;
    const char *alias;
    const char *group; /* on the first command of a group: its heading in the help */
};

/* It ends with a NULL name. */
extern const ViewCommand view_commands[];

/* By name, alias or the unambiguous start of a name. */
const ViewCommand *view_command_find(const char *word, GError **error);

/* Runs one line. A blank one or a "#" comment does nothing. `required` flags refuse the commands
 * that lack them. In batch mode it prints what the command has to say. */
bool view_execute(ViewSession *session, const char *line, unsigned required, GError **error);

GStrv view_script_lines(const char *text);

/* Runs each line of `text`, up to the first that fails. The error starts with `name` and a line. */
bool view_execute_script(ViewSession *session, const char *name, const char *text,
                         unsigned required, GError **error);

/* Splits off the first word. Returns it, which the caller frees, and moves `text` to the next. */
char *view_take_word(const char **text);
/* If `text` starts with that word, moves past it. */
bool view_take_flag(const char **text, const char *flag);

/* Fails with the command's usage. */
bool view_fail_usage(const ViewCall *call, GError **error);

#endif
