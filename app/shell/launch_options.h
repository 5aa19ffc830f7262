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

#endif
