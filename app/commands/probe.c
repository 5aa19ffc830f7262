#include "app/attach/probe_build.h"
#include "app/attach/probes.h"
#include "app/shell/command.h"

#include <stdio.h>

static char *link_flags(const char *version, GError **error) {
    gint64 major = 0;
    if (!g_ascii_string_to_signed(version, 10, PROBE_OLDEST_MLIR, PROBE_NEWEST_MLIR, &major,
                                  NULL)) {
        error_set(error, ERROR_USAGE, "give MLIR's major version, from %d to %d, not '%s'",
                  PROBE_OLDEST_MLIR, PROBE_NEWEST_MLIR, version);
        return NULL;
    }
    g_auto(GStrv) symbols = probe_hooked_symbols((int)major);
    g_autofree char *joined = g_strjoinv("\n-Wl,--wrap=", symbols);
    return g_strconcat("-Wl,--wrap=", joined, NULL);
}

static char *answer(char **operands, GError **error) {
    const char *action = operands[0];
    const char *argument = operands[1];
    if (g_str_equal(action, "source") && !argument)
        return probes_source_directory(error);
    if (g_str_equal(action, "build") && argument)
        return probe_build(argument, error);
    if (g_str_equal(action, "flags") && argument)
        return link_flags(argument, error);
    if (g_str_equal(action, "id") && argument)
        return probes_identity(argument, error);
    error_set(error, ERROR_USAGE, "no action '%s' with %s operand", action, argument ? "an" : "no");
    return NULL;
}

static int run(const Command *command, char **words, GError **error) {
    g_auto(GStrv) operands = command_parse(command, NULL, words, 1, 2, error);
    g_autofree char *text = operands ? answer(operands, error) : NULL;
    if (text)
        puts(text);
    return 0;
}

const Command command_probe = {"probe", "(build PREFIX | source | flags MLIR-VERSION | id LIBRARY)",
                               "Build a probe for another MLIR, or print what a static link needs.",
                               run, APP_EXIT_TROUBLE};
