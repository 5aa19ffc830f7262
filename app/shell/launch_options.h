/* The command line of whatever starts a compiler: `irstep FILE`, `record` and their kin. */
#ifndef APP_SHELL_LAUNCH_OPTIONS_H
#define APP_SHELL_LAUNCH_OPTIONS_H

#include "app/shell/command.h"
#include "debugger/live/launch.h"

/* Reads the shared options, the command's own `entries` (or NULL), and either FILE FLAGS... or
 * -- COMPILER ARGS... Options of irstep may stand anywhere before "--". */
bool launch_parse(Launch *launch, const Command *command, const GOptionEntry *entries, char **words,
                  GError **error);

/* Its checks of --check (which may be NULL), --timeout and --subst. */
bool launch_parse_check(const char *word, WireCheck *check, GError **error);
bool launch_check_timeout(double seconds, GError **error);
bool launch_check_substitutions(char *const *substitutions, GError **error);

/* Those of `check` and `suite`. */
typedef struct {
    gboolean is_on;
    char *lowering, *executor;
} ExecuteOptions;

/* clang-format off */
#define EXECUTE_OPTION_ENTRIES(options)                                                            \
    {"execute", 0, 0, G_OPTION_ARG_NONE, &(options).is_on,                                         \
     "Also call each function before and after, and compare", NULL},                               \
    {"lower", 0, 0, G_OPTION_ARG_FILENAME, (void *)&(options).lowering,                            \
     "For --execute: lower to the LLVM dialect with these passes", "PIPELINE"},                    \
    {"executor", 0, 0, G_OPTION_ARG_FILENAME, (void *)&(options).executor,                         \
     "For --execute: run the IR with this command", "COMMAND"}
/* clang-format on */

bool execute_options_check(const ExecuteOptions *options, GError **error);
void execute_options_clear(ExecuteOptions *options);

#endif
