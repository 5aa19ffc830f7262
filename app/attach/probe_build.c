#include "app/attach/probe_build.h"

#include "app/attach/probes.h"

#include <errno.h>
#include <glib/gstdio.h>

static const struct {
    const char *name;
    int first, last;
    const char *symbol;
} HOOKS[] = {
#define HOOK(name, first, last, symbol) {#name, first, last, symbol},
#include "probe/hooks.def"
#undef HOOK
};

/* What the probe calls, when MLIR is built as many shared libraries. */
static const char *const MLIR_PARTS[] = {
    "-lMLIRAsmParser",      "-lMLIRControlFlowInterfaces", "-lMLIRPass",    "-lMLIRRewrite",
    "-lMLIRTransformUtils", "-lMLIRSideEffectInterfaces",  "-lMLIRSupport", NULL};

GStrv probe_hooked_symbols(int version) {
    g_autoptr(GStrvBuilder) symbols = g_strv_builder_new();
    for (size_t i = 0; i < G_N_ELEMENTS(HOOKS); i++)
        if (HOOKS[i].first <= version && version <= HOOKS[i].last)
            g_strv_builder_add(symbols, HOOKS[i].symbol);
    return g_strv_builder_end(symbols);
}

/* What the command prints, if it succeeds. Its stderr is ours. */
static char *output_of(const char *const *command, GError **error) {
    g_autofree char *output = NULL;
    int status = 0;
    if (g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, NULL,
                     &status, error) &&
        g_spawn_check_wait_status(status, error))
        return g_strstrip(g_steal_pointer(&output));
    g_prefix_error(error, "%s: ", command[0]);
    return NULL;
}

typedef struct {
    char *config, *version, *directory, *library, *flags, *libraries, *assertions;
} Installation;

static void installation_clear(Installation *mlir) {
    g_free(mlir->config);
    g_free(mlir->version);
    g_free(mlir->directory);
    g_free(mlir->library);
    g_free(mlir->flags);
    g_free(mlir->libraries);
    g_free(mlir->assertions);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Installation, installation_clear)

static char *ask(const Installation *mlir, const char *option, GError **error) {
    return *error ? NULL : output_of((const char *const[]){mlir->config, option, NULL}, error);
}

static char *find_library(const char *directory, const char *stem) {
    g_autoptr(GDir) listing = g_dir_open(directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, stem))
            return g_build_filename(directory, name, NULL);
    return NULL;
}

static bool describe(Installation *mlir, const char *prefix, GError **error) {
    mlir->config = g_build_filename(prefix, "bin", "llvm-config", NULL);
    if (!g_file_test(mlir->config, G_FILE_TEST_IS_EXECUTABLE)) {
        error_fail(error, "%s is no installation of LLVM with its development files: %s is missing",
                   prefix, mlir->config);
        return false;
    }
    mlir->version = ask(mlir, "--version", error);
    mlir->directory = ask(mlir, "--libdir", error);
    mlir->flags = ask(mlir, "--cxxflags", error);
    mlir->libraries = ask(mlir, "--libs", error);
    mlir->assertions = ask(mlir, "--assertion-mode", error);
    if (*error)
        return false;
    gint64 major = g_ascii_strtoll(mlir->version, NULL, 10);
    mlir->library = find_library(mlir->directory, "libMLIR.so");
    if (!mlir->library)
        mlir->library = find_library(mlir->directory, "libMLIRIR.so");
    if (major < PROBE_OLDEST_MLIR || major > PROBE_NEWEST_MLIR)
        error_fail(error,
                   "%s has LLVM %s, and the probe is for MLIR %d to %d.\n"
                   "With any version, 'irstep import' reads a log of --mlir-print-ir-after-all.",
                   prefix, mlir->version, PROBE_OLDEST_MLIR, PROBE_NEWEST_MLIR);
    else if (!mlir->library)
        error_fail(error,
                   "%s has no shared MLIR library. A statically linked compiler takes the probe "
                   "at its link: run 'irstep doctor -- TOOL'",
                   mlir->directory);
    return !*error;
}

/* After -Bsymbolic, a library calls its own functions directly, and the probe would miss edits. */
static bool can_be_interposed(const Installation *mlir, GError **error) {
    g_autofree char *relocations = output_of(
        (const char *const[]){"readelf", "--relocs", "--wide", mlir->library, NULL}, error);
    for (size_t i = 0; relocations && i < G_N_ELEMENTS(HOOKS); i++)
        if (g_str_equal(HOOKS[i].name, "deleteOp") && !strstr(relocations, HOOKS[i].symbol))
            error_fail(error,
                       "%s binds its own calls at link time (-Bsymbolic), so a probe could not "
                       "see them. Link the compiler statically, with irstep_attach",
                       mlir->library);
    return !*error;
}

static void add_words(GStrvBuilder *command, const char *line) {
    g_auto(GStrv) words = NULL;
    if (g_shell_parse_argv(line, NULL, &words, NULL))
        g_strv_builder_addv(command, (const char **)words);
}

static void add_joined(GStrvBuilder *command, const char *first, const char *second,
                       const char *third) {
    g_autofree char *word = g_strconcat(first, second, third, NULL);
    g_strv_builder_add(command, word);
}

static GStrv compile_command(const Installation *mlir, const char *source, const char *output) {
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    const char *compiler = g_getenv("CXX");
    add_words(command, compiler && *compiler ? compiler : "c++");
    g_auto(GStrv) flags = g_strsplit(mlir->flags, " ", -1);
    for (char **flag = flags; *flag; flag++) {
        add_words(command, *flag);
        /* In LLVM's build tree, MLIR's headers lie beside the source's and under tools/. */
        if (g_str_has_prefix(*flag, "-I")) {
            add_joined(command, *flag, "/../../mlir/include", NULL);
            add_joined(command, *flag, "/../tools/mlir/include", NULL);
        }
    }
    if (g_str_equal(mlir->assertions, "OFF"))
        g_strv_builder_add(command, "-DNDEBUG");
    add_words(command, "-O2 -w -DIRSTEP_LOADABLE_PROBE -fPIC -fno-semantic-interposition "
                       "-fvisibility-inlines-hidden -shared -Wl,-Bsymbolic-functions");
    add_joined(command, "-I", source, NULL);
    add_joined(command, source, "/probe/probe.cpp", NULL);
    g_strv_builder_add_many(command, "-o", output, mlir->library, NULL);
    add_joined(command, "-L", mlir->directory, NULL);
    add_joined(command, "-Wl,-rpath,", mlir->directory, NULL);
    if (strstr(mlir->library, "/libMLIRIR.so"))
        g_strv_builder_addv(command, (const char **)MLIR_PARTS);
    add_words(command, mlir->libraries);
    return g_strv_builder_end(command);
}

char *probe_build(const char *prefix, GError **error) {
    g_auto(Installation) mlir = {0};
    g_autofree char *source = probes_source_directory(error);
    if (!source || !describe(&mlir, prefix, error) || !can_be_interposed(&mlir, error))
        return NULL;
    g_autofree char *identity = probes_identity(mlir.library, error);
    if (!identity)
        return NULL;
    g_autofree char *directory = probes_cache_directory(identity);
    g_autofree char *probe = g_build_filename(directory, "irstep-probe.so", NULL);
    g_autofree char *draft = g_strdup_printf("%s.%d", probe, getpid());
    if (g_mkdir_with_parents(directory, 0700) != 0) {
        error_fail(error, "cannot create %s: %s", directory, g_strerror(errno));
        return NULL;
    }
    fprintf(stderr, "irstep: compiling the probe for MLIR %s\n", mlir.version);
    g_auto(GStrv) command = compile_command(&mlir, source, draft);
    g_autofree char *output = output_of((const char *const *)command, error);
    if (output && g_rename(draft, probe) != 0)
        error_fail(error, "cannot create %s: %s", probe, g_strerror(errno));
    g_unlink(draft);
    return *error ? NULL : g_steal_pointer(&probe);
}
