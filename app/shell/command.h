/* irstep's subcommands. One table (app/main.c) feeds dispatch and --help. */
#ifndef APP_SHELL_COMMAND_H
#define APP_SHELL_COMMAND_H

#include "ir/error.h"

enum { APP_EXIT_TROUBLE = 2 }; /* bad usage, or a reading command could not answer */

typedef struct Command Command;

struct Command {
    const char *name;
    const char *usage;
    const char *summary;
    /* `words` follow the name. It returns the exit status, unless it sets `error`. */
    int (*run)(const Command *command, char **words, GError **error);
    int failure_status;
};

/* Parses `entries` and --help, and checks that between `least` and `most` operands remain.
 * Returns those, or NULL. */
GStrv command_parse(const Command *command, const GOptionEntry *entries, char **words, guint least,
                    guint most, GError **error);

/* An option context whose --help describes `command`. */
GOptionContext *command_context(const Command *command);

extern const Command command_debug, command_replay, command_record, command_probe, command_doctor,
    command_check, command_suite, command_fuzz, command_import, command_list, command_prune,
    command_mcp;

#endif
