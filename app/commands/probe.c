#include "app/attach/probe_build.h"
#include "app/attach/probes.h"
#include "app/attach/static_link.h"
#include "app/shell/command.h"
#include "ir/escape.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static char *symbols(const char *place, GError **error) {
    g_auto(MlirBuild) mlir = {0};
    return mlir_read(&mlir, place, error) ? hooks_list(&mlir.hooks) : NULL;
}

static char *flags(const char *operand, GError **error) {
    g_auto(MlirBuild) mlir = {0};
    if (!strchr(operand, '/'))
        return hooks_released_link_flags(operand, error);
    return mlir_read(&mlir, operand, error) ? hooks_link_flags(&mlir.hooks) : NULL;
}

static char *cxxflags(const char *place, GError **error) {
    g_auto(MlirBuild) mlir = {0};
    const char *prefix = g_file_test(place, G_FILE_TEST_IS_DIR) ? place : NULL;
    return mlir_read(&mlir, place, error) && mlir_find_headers(&mlir, prefix, NULL, error)
               ? g_strjoinv("\n", mlir.flags)
               : NULL;
}

static const struct {
    const char *name;
    char *(*answer)(const char *operand, GError **error);
} ACTIONS[] = {
    {"build", probe_build},  {"cxxflags", cxxflags}, {"flags", flags},
    {"id", probes_identity}, {"symbols", symbols},
};

static char *answer(char **operands, GError **error) {
    const char *action = operands[0];
    const char *argument = operands[1];
    if (g_str_equal(action, "source") && !argument)
        return probes_source_directory(error);
    for (size_t i = 0; argument && i < G_N_ELEMENTS(ACTIONS); i++)
        if (g_str_equal(action, ACTIONS[i].name))
            return ACTIONS[i].answer(argument, error);
    error_set(error, ERROR_USAGE, "no action '%s' with %s operand", action, argument ? "an" : "no");
    return NULL;
}

/* A link that cannot take the probe goes on without it, since the build needs its program. */
static void run_link(char **words, GError **error) {
    g_autoptr(GStrvBuilder) directories = g_strv_builder_new();
    for (; *words && g_str_has_prefix(*words, "-I"); words++)
        g_strv_builder_add(directories, *words + strlen("-I"));
    words += *words && g_str_equal(*words, "--");
    if (!*words) {
        error_set(error, ERROR_USAGE, "give the command that links");
        return;
    }
    g_auto(GStrv) includes = g_strv_builder_end(directories);
    g_autoptr(GError) obstacle = NULL;
    g_auto(GStrv) command = static_link_add_probe(words, includes, &obstacle);
    if (obstacle) {
        g_autoptr(GString) text = g_string_new("irstep: linking without the probe: ");
        ir_escape_append_lines(text, ir_slice(obstacle->message));
        fprintf(stderr, "%s\n", text->str);
    }
    execvp(*words, command ? command : words);
    error_fail(error, "cannot run '%s': %s", *words, g_strerror(errno));
}

static int run(const Command *command, char **words, GError **error) {
    if (*words && g_str_equal(*words, "link") && g_strcmp0(words[1], "--help") != 0) {
        run_link(words + 1, error);
        return 0;
    }
    g_auto(GStrv) operands = command_parse(command, NULL, words, 1, 2, error);
    g_autofree char *text = operands ? answer(operands, error) : NULL;
    if (text)
        puts(text);
    return 0;
}

const Command command_probe = {
    "probe", "(build|symbols|flags|cxxflags PREFIX | link COMMAND... | source | id LIBRARY)",
    "Build a probe for another MLIR, or add one to a static link.", run, APP_EXIT_TROUBLE};
