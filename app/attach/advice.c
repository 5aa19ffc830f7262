#include "app/attach/advice.h"

#include "app/attach/embedded.h"
#include "app/attach/mlir_build.h"
#include "app/attach/packaged.h"
#include "app/attach/probes.h"

#include <errno.h>
#include <unistd.h>

static bool advise_import(GString *out, const char *holder, const char *command) {
    g_string_append_c(out, '\n');
    packaged_advise_log(out, holder, command);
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
        return advise_import(out, "", command);
    }
    g_autofree char *losses = hooks_describe_losses(&mlir.hooks, true);
    return advise_run(out,
                      probe ? "irstep has the probe for that build."
                            : "irstep compiles a probe for that build when it first meets it.",
                      losses, command);
}

static void advise_relink(GString *out, const char *holder) {
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *program = launch_quote((char *[]){self ? self : "irstep", NULL});
    g_autofree char *launcher = g_strconcat(self ? self : "irstep", ";probe;link", NULL);
    g_autofree char *value = g_shell_quote(launcher);
    g_autofree char *target = g_path_get_basename(holder);
    g_string_append_printf(
        out,
        "\nTo see everything, relink it once. With CMake, add this option to the cmake line:\n"
        "  -DCMAKE_CXX_LINKER_LAUNCHER=%s\n"
        "or, for that target alone, add these lines to the project:\n"
        "  find_package(irstep REQUIRED)\n"
        "  irstep_attach(%s)\n"
        "In any other build, put this before the command that links it:\n"
        "  %s probe link\n",
        value, target, program);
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
    g_autofree char *probe = probes_own_file(EMBEDDED_PROBE_FILE);
    bool is_ready = probe && embedded_state(holder) == EMBEDDED_READABLE;
    g_string_append_printf(out, "MLIR is linked into %s, with no probe.\n", holder);
    if (is_ready) {
        g_string_append(out, "irstep patches it as it is loaded, and records:\n");
        embedded_describe(out, holder);
        advise_run(out, "It needs no change.", "", command);
    } else {
        g_string_append(out, probe
                                 ? "It is stripped of the symbols that irstep needs to patch it.\n"
                                 : EMBEDDED_PROBE_FILE " is missing: install irstep again.\n");
        advise_import(out, holder, command);
    }
    if (!packaged_is_installed(holder))
        advise_relink(out, holder);
    return is_ready;
}

static bool advise_unknown(GString *out, const char *what, const char *command) {
    g_string_append_printf(
        out,
        "%s. irstep follows it into any program that it\n"
        "starts or library that it loads. Give 'irstep doctor' a whole command, which it\n"
        "runs up to its first pass, or try:\n"
        "  irstep -- %s\n",
        what, command);
    return advise_import(out, "", command);
}

/* The first of `files` that has MLIR in it, or is a shared MLIR that was not found; or NULL. */
static const char *find_mlir(char *const *files) {
    for (char *const *file = files; *file; file++)
        if (mlir_is_shared_core(*file))
            return *file;
    for (; *files; files++)
        if (elf_has_text(*files, EMBEDDED_VERIFIER_TEXT) || g_str_has_prefix(*files, "libMLIR"))
            return *files;
    return NULL;
}

/* How irstep reaches the MLIR in `file`. */
static const char *way_in(const char *file) {
    if (mlir_is_shared_core(file) || !strchr(file, '/'))
        return "shared";
    if (probes_is_linked_into(file))
        return "linked";
    return embedded_state(file) == EMBEDDED_READABLE ? "patched" : "stripped";
}

static bool note_holder(const Advice *advice, const char *file, const char *way, bool is_ready) {
    json_array_append_new(advice->holders,
                          DATA(FIELD("file", file), FIELD("way", way), FIELD("ready", is_ready)));
    return is_ready;
}

static bool advise_holder(const Advice *advice, const char *file, const char *command) {
    const char *way = way_in(file);
    return note_holder(advice, file, way,
                       g_str_equal(way, "shared") ? advise_shared(advice->text, file, command)
                                                  : advise_static(advice->text, file, command));
}

/* A program's own MLIR hides a shared one that it loads too. */
static char *find_linked_mlir(const char *program) {
    if (embedded_state(program) == EMBEDDED_READABLE)
        return g_strdup(program);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) libraries = elf_libraries(program);
    g_strv_builder_add(builder, program);
    g_strv_builder_addv(builder, (const char **)libraries);
    g_auto(GStrv) files = g_strv_builder_end(builder);
    return g_strdup(find_mlir(files));
}

bool advice_needs_run(const char *program) {
    g_autofree char *holder = elf_is_object(program) ? find_linked_mlir(program) : NULL;
    return !holder;
}

bool advice_give(const Advice *advice, const char *program, const char *command, GError **error) {
    GString *out = advice->text;
    if (access(program, R_OK) != 0)
        return error_set(error, ERROR_FILE, "cannot read %s: %s", program, g_strerror(errno));
    if (!elf_is_object(program))
        return advise_unknown(out, "It is a script, so its file does not tell", command);
    g_autofree char *holder = find_linked_mlir(program);
    return holder ? advise_holder(advice, holder, command)
                  : advise_unknown(out, "It is not linked with MLIR", command);
}

bool advice_give_after_run(const Advice *advice, char *const *files, bool has_pass,
                           const char *command) {
    GString *out = advice->text;
    bool is_ready = has_pass;
    bool has_mlir = false;
    for (char *const *file = files; *file; file++) {
        if (!find_mlir((char *[]){*file, NULL}))
            continue;
        has_mlir = true;
        if (!has_pass && embedded_state(*file) == EMBEDDED_READABLE) {
            g_string_append_printf(out, "irstep can patch the MLIR in %s, but no pass ran.\n",
                                   *file);
            packaged_explain_idleness(out, *file, command);
            note_holder(advice, *file, way_in(*file), false);
        } else {
            is_ready &= advise_holder(advice, *file, command);
        }
    }
    if (!has_mlir && has_pass)
        return advise_run(out, "It reached its first pass under irstep.", "", command);
    if (!has_mlir)
        g_string_append(out, "It ran to its end, and loaded no MLIR that irstep could find.\n");
    return is_ready;
}
