#include "app/attach/advice.h"

#include "app/attach/mlir_build.h"
#include "app/attach/probes.h"

#include <errno.h>
#include <unistd.h>

/* Any program that holds MLIR's verifier has this message. */
static const char VERIFIER_TEXT[] = " does not dominate this use";

static bool advise_import(GString *out, const char *command) {
    g_string_append_printf(out,
                           "\nWith no rebuild, and a step for each pass only:\n"
                           "  %s --mlir-print-ir-after-all 2>&1 | irstep import -o log.irstep -\n",
                           command);
    return false;
}

static bool advise_run(GString *out, const char *state, const char *losses, const char *command) {
    g_string_append_printf(out, "%s Run:\n  irstep -- %s\n%s%s", state, command,
                           *losses ? "\n" : "", losses);
    return true;
}

static bool can_compile(const MlirBuild *mlir, GError **error) {
    g_autofree char *program = g_find_program_in_path(mlir->compiler[0]);
    return program || error_fail(error, "the probe needs a C++ compiler, and %s is not found",
                                 mlir->compiler[0]);
}

static bool advise_shared(GString *out, const char *library, const char *command) {
    g_autofree char *real = strchr(library, '/') ? realpath(library, NULL) : NULL;
    if (!real) {
        g_string_append_printf(out, "It needs %s, which is not found. Set LD_LIBRARY_PATH.\n",
                               library);
        return false;
    }
    g_string_append_printf(out, "It uses a shared MLIR, %s, so it needs no change.\n", real);
    g_autoptr(GError) obstacle = NULL;
    g_auto(MlirBuild) mlir = {0};
    g_autofree char *probe =
        mlir_read_shared(&mlir, real, &obstacle) ? probes_find(real, &obstacle) : NULL;
    if (!probe && (obstacle || !mlir_find_headers(&mlir, NULL, NULL, &obstacle) ||
                   !can_compile(&mlir, &obstacle))) {
        g_string_append_printf(out, "But %s\n", obstacle->message);
        return advise_import(out, command);
    }
    g_autofree char *losses = hooks_describe_losses(&mlir.hooks, true);
    return advise_run(out,
                      probe ? "irstep has the probe for that build."
                            : "irstep compiles a probe for that build when it first meets it.",
                      losses, command);
}

static bool advise_static(GString *out, const char *holder, const char *command) {
    if (probes_is_linked_into(holder)) {
        g_auto(Hooks) hooks = {0};
        g_autofree char *losses = hooks_search_wrapped(&hooks, holder)
                                      ? hooks_describe_losses(&hooks, false)
                                      : g_strdup("");
        g_autofree char *state = g_strdup_printf("MLIR and the probe are linked into %s.", holder);
        return advise_run(out, state, losses, command);
    }
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program = launch_quote((char *[]){self ? self : "irstep", NULL});
    g_autofree char *launcher = g_strconcat(self ? self : "irstep", ";probe;link", NULL);
    g_autofree char *value = g_shell_quote(launcher);
    g_autofree char *target = g_path_get_basename(holder);
    g_string_append_printf(out,
                           "MLIR is linked statically into %s, with no probe. Relink it once.\n\n"
                           "With CMake, add this option to the cmake line, and build:\n"
                           "  -DCMAKE_CXX_LINKER_LAUNCHER=%s\n"
                           "or, for that target alone, add these lines to the project:\n"
                           "  find_package(irstep REQUIRED)\n"
                           "  irstep_attach(%s)\n\n"
                           "In any other build, put this before the command that links it:\n"
                           "  %s probe link\n",
                           holder, value, target, program);
    return advise_import(out, command);
}

static bool advise_unknown(GString *out, const char *what, const char *command) {
    g_string_append_printf(out,
                           "%s. irstep follows it into any program that it\n"
                           "starts or library that it loads, and says if a probe is missing. Try:\n"
                           "  irstep -- %s\n"
                           "or ask 'irstep doctor' about that program or library.\n",
                           what, command);
    return advise_import(out, command);
}

bool advice_give(GString *out, const char *program, const char *command, GError **error) {
    if (access(program, R_OK) != 0)
        return error_set(error, ERROR_FILE, "cannot read %s: %s", program, g_strerror(errno));
    if (!elf_is_object(program))
        return advise_unknown(out, "It is a script, so its file does not tell", command);
    if (mlir_is_shared_core(program))
        return advise_shared(out, program, command);
    g_auto(GStrv) libraries = elf_libraries(program);
    for (char **library = libraries; *library; library++)
        if (mlir_is_shared_core(*library))
            return advise_shared(out, *library, command);
    if (elf_has_text(program, VERIFIER_TEXT))
        return advise_static(out, program, command);
    for (char **library = libraries; *library; library++) {
        if (elf_has_text(*library, VERIFIER_TEXT))
            return advise_static(out, *library, command);
        if (g_str_has_prefix(*library, "libMLIR"))
            return advise_shared(out, *library, command);
    }
    return advise_unknown(out, "It is not linked with MLIR", command);
}
