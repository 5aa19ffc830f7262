/* What a command says to the user, and asks. */
#ifndef VIEWS_TERM_CONSOLE_H
#define VIEWS_TERM_CONSOLE_H

#include "ir/error.h"

/* What only a screen can do. */
typedef struct {
    void *context;
    bool (*confirm)(void *context, const char *question);
    void (*lend_terminal)(void *context, bool lent);
    void (*open_prompt)(void *context, const char *text);
    bool has_colours;
} ViewScreenOps;

typedef struct {
    const ViewScreenOps *screen; /* NULL in batch mode */
    GString *message;            /* raw lines */
    bool message_is_error;
} ViewConsole;

/* Adds a line to the message, which lasts until the next command. */
void view_say(ViewConsole *console, const char *format, ...) G_GNUC_PRINTF(2, 3);
void view_say_error(ViewConsole *console, const GError *error);
void view_clear_message(ViewConsole *console);

/* Asks the user. With no screen it fails, and says that --yes would answer. */
bool view_confirm(ViewConsole *console, const char *question, GError **error);

#endif
