#include "app/command.h"

static int run(const Command *command, char **words, GError **error) {
    (void)command;
    g_set_error(error, APP_ERROR, APP_ERROR_USAGE, "no command '%s'", words[0]);
    return 0;
}

const Command command_debug = {"debug", "(FILE.mlir [FLAGS] | -- COMPILER ARGS...)",
                               "Step through an MLIR compiler's rewrites, one at a time.", run,
                               APP_EXIT_TROUBLE};
