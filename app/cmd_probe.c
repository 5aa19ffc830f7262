#include "app/command.h"
#include "app/probes.h"

#include <stdio.h>

static int run(const Command *command, char **words, GError **error) {
    g_auto(GStrv) operands = command_parse(command, NULL, words, 2, 2, error);
    if (!operands)
        return 0;
    if (!g_str_equal(operands[0], "id")) {
        g_set_error(error, APP_ERROR, APP_ERROR_USAGE, "no action '%s'", operands[0]);
        return 0;
    }
    g_autofree char *identity = probes_identity(operands[1], error);
    if (identity)
        puts(identity);
    return 0;
}

const Command command_probe = {"probe", "id LIBRARY", "Identify a build of MLIR.", run,
                               APP_EXIT_TROUBLE};
