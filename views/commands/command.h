/* A command of the prompt. Its one descriptor feeds the keys, scripts, help and completion. */
#ifndef VIEWS_COMMANDS_COMMAND_H
#define VIEWS_COMMANDS_COMMAND_H

#include "views/commands/context.h"
#include "views/term/words.h"

typedef struct {
    const ViewCommand *command;
    const char *rest; /* all that follows the name, trimmed */
    int count;        /* for VIEW_COUNTS: 1 unless one was given */
} ViewCall;

typedef bool ViewHandler(ViewContext *context, const ViewCall *call, GError **error);

/* Appends (with g_strdup) the words that may follow the `before` ones. */
typedef void ViewCompleter(ViewContext *context, char *const *before, GPtrArray *words);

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
    const char *group;            /* on the first command of a group: its heading in the help */
    const ViewQuestion *question; /* the one that it asks, or NULL */
};

/* By name, alias or the unambiguous start of a name. */
const ViewCommand *view_command_find(const GPtrArray *commands, const char *word, GError **error);

// clang-format off
#define VIEW_FLAG(name, variable) {(name), 0, 0, G_OPTION_ARG_NONE, (variable), NULL, NULL}
// clang-format on

/* Takes the options of `entries` out of the call's words, wherever they stand. Returns the other
 * words as one text, since a file's name needs no quotes; or NULL. The caller frees it. */
char *view_parse_options(const ViewCall *call, const GOptionEntry *entries, GError **error);

/* Fails with the command's usage. */
bool view_fail_usage(const ViewCall *call, GError **error);

#endif
