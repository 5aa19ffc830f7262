#include "app/attach/probe_build.h"

#include "app/attach/probes.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <xxhash.h>

/* A directory of the cache that this process alone may change. */
typedef struct {
    char *directory;
    int lock;
} Entry;

static void entry_clear(Entry *entry) {
    if (entry->lock > 0)
        close(entry->lock);
    g_free(entry->directory);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Entry, entry_clear)

static char *file_of(const Entry *entry, const char *name) {
    return g_build_filename(entry->directory, name, NULL);
}

static void remove_files(const Entry *entry, const char *prefix) {
    g_autoptr(GDir) listing = g_dir_open(entry->directory, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_prefix(name, prefix)) {
            g_autofree char *path = file_of(entry, name);
            g_unlink(path);
        }
}

static bool entry_open(Entry *entry, const char *key, GError **error) {
    entry->directory = probes_cache_directory(key, error);
    if (!entry->directory)
        return false;
    /* NFS locks only what is open for writing, which a directory cannot be. */
    g_autofree char *lock = file_of(entry, "lock");
    if (g_mkdir_with_parents(entry->directory, 0700) != 0 ||
        (entry->lock = open(lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600)) < 0 ||
        flock(entry->lock, LOCK_EX) != 0)
        return error_set(error, ERROR_FILE, "cannot use %s: %s", entry->directory,
                         g_strerror(errno));
    remove_files(entry, "draft.");
    return true;
}

static bool write_file(const Entry *entry, const char *name, const char *text, GError **error) {
    g_autofree char *path = file_of(entry, name);
    return g_file_set_contents(path, text, -1, error);
}

static char *read_file(const Entry *entry, const char *name) {
    g_autofree char *path = file_of(entry, name);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}

static void add_joined(GStrvBuilder *command, const char *first, const char *second) {
    g_autofree char *word = g_strconcat(first, second, NULL);
    g_strv_builder_add(command, word);
}

/* Runs the compiler, and gives its output that name once it is whole. If the compiler itself
 * objects, `complaint` is what it said. */
static char *produce(const Entry *entry, GStrvBuilder *builder, const char *name, char **complaint,
                     GError **error) {
    g_autofree char *draft = g_strdup_printf("%s/draft.%d", entry->directory, getpid());
    g_autofree char *path = file_of(entry, name);
    g_strv_builder_add_many(builder, "-o", draft, NULL);
    g_auto(GStrv) command = g_strv_builder_end(builder);
    g_autofree char *said = NULL;
    int status = 0;
    if (!g_spawn_sync(NULL, command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, NULL,
                      NULL, NULL, &said, &status, error)) {
        g_prefix_error(error, "the probe needs a C++ compiler, such as $CXX: ");
        return NULL;
    }
    if (status == 0 && g_rename(draft, path) == 0)
        return g_steal_pointer(&path);
    g_autofree char *line = launch_quote(command);
    if (status == 0)
        error_set(error, ERROR_FILE, "cannot create %s: %s", path, g_strerror(errno));
    else if (WIFSIGNALED(status))
        error_fail(error, "%s was stopped by signal %d", command[0], WTERMSIG(status));
    else
        *complaint = g_strconcat(line, "\n", said, NULL);
    g_unlink(draft);
    return NULL;
}

/* A hash of the files that the compiler read, which it listed as a rule for make. */
static char *state_of_headers(const Entry *entry) {
    g_autofree char *rule = read_file(entry, "headers.d");
    g_auto(GStrv) words = NULL;
    if (!rule || !g_shell_parse_argv(rule, NULL, &words, NULL))
        return NULL;
    guint64 hash = 0;
    for (char **word = words + 1; *word; word++) {
        g_autofree char *text = NULL;
        size_t size = 0;
        g_file_get_contents(*word, &text, &size, NULL);
        hash = XXH3_64bits_withSeed(text, size, hash);
    }
    return g_strdup_printf("%" G_GUINT64_FORMAT, hash);
}

/* The object depends on MLIR's headers and not on its code, so it outlasts the usual rebuild. */
static char *compile(const MlirBuild *mlir, bool loadable, char **complaint, GError **error) {
    g_autofree char *source = probes_source_directory(error);
    g_autofree char *symbols = hooks_list(&mlir->hooks);
    g_autofree char *compiler = launch_quote(mlir->compiler);
    g_autofree char *flags = launch_quote(mlir->flags);
    g_autofree char *key = g_strdup_printf("%d %s %s %s", loadable, compiler, flags, symbols);
    g_auto(Entry) entry = {0};
    if (!source || !entry_open(&entry, key, error))
        return NULL;
    g_autofree char *object = file_of(&entry, "probe.o");
    g_autofree char *then = read_file(&entry, "headers");
    g_autofree char *now = state_of_headers(&entry);
    if (then && g_strcmp0(then, now) == 0 && g_file_test(object, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&object);
    remove_files(&entry, "headers");
    if (!write_file(&entry, "symbols.def", symbols, error))
        return NULL;
    if (isatty(STDERR_FILENO))
        fprintf(stderr, "irstep: compiling the probe, which takes about a minute\n");
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *rule = file_of(&entry, "headers.d");
    g_strv_builder_addv(command, (const char **)mlir->compiler);
    add_joined(command, "-I", source);
    add_joined(command, "-I", entry.directory);
    g_strv_builder_addv(command, (const char **)mlir->flags);
    g_strv_builder_add_many(command, "-O2", "-w", "-fPIC", "-fno-semantic-interposition",
                            "-fvisibility-inlines-hidden", "-DIRSTEP_SYMBOLS=\"symbols.def\"",
                            loadable ? "-DIRSTEP_LOADABLE_PROBE" : "-UIRSTEP_LOADABLE_PROBE", "-MD",
                            "-MT", "probe.o", "-MF", rule, "-c", NULL);
    add_joined(command, source, "/probe/probe.cpp");
    g_autofree char *made = produce(&entry, command, "probe.o", complaint, error);
    g_autofree char *state = made ? state_of_headers(&entry) : NULL;
    if (state && !write_file(&entry, "headers", state, error))
        return NULL;
    return g_steal_pointer(&made);
}

char *probe_build_object(const MlirBuild *mlir, GError **error) {
    g_autofree char *complaint = NULL;
    char *object = compile(mlir, false, &complaint, error);
    if (complaint)
        error_fail(error, "the probe does not compile for %s:\n%s", mlir->library, complaint);
    return object;
}

static void add_once(GPtrArray *paths, const char *path) {
    char *real = path ? realpath(path, NULL) : NULL;
    if (real && !g_ptr_array_find_with_equal_func(paths, real, g_str_equal, NULL))
        g_ptr_array_add(paths, real);
    else
        free(real);
}

/* First the core and the other `holders` of hooks, then those of LLVM and MLIR that they need. */
static GPtrArray *libraries_to_link(const MlirBuild *mlir, guint *holders) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(free);
    add_once(paths, mlir->library);
    for (Hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hooks_in_use(&mlir->hooks, hook))
            add_once(paths, mlir->hooks.files[hook]);
    *holders = paths->len;
    for (guint i = 0; i < *holders; i++) {
        g_auto(GStrv) needed = elf_libraries(paths->pdata[i]);
        for (char **path = needed; *path; path++)
            if (strstr(*path, "/libMLIR") || strstr(*path, "/libLLVM"))
                add_once(paths, *path);
    }
    return paths;
}

static char *describe_inputs(const char *core, const GPtrArray *libraries) {
    size_t directory = (size_t)(strrchr(core, '/') + 1 - core);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (guint i = 0; i < libraries->len; i++) {
        const char *path = libraries->pdata[i];
        if (strncmp(path, core, directory) == 0 && g_str_has_prefix(path + directory, "libMLIR"))
            g_strv_builder_add(builder, path + directory);
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    return probes_describe_inputs(core, names);
}

/* The probe brings each library that holds a hook, since a tool may lack one that a plugin has. */
static GStrvBuilder *link_command(const MlirBuild *mlir, const char *object,
                                  const GPtrArray *libraries, guint holders) {
    GStrvBuilder *command = g_strv_builder_new();
    g_autofree char *directory = g_path_get_dirname(mlir->library);
    g_auto(GStrv) parts = mlir_shared_parts(mlir->library);
    g_strv_builder_addv(command, (const char **)mlir->compiler);
    g_strv_builder_addv(command, (const char **)mlir->flags);
    g_strv_builder_add_many(command, "-w", "-shared", object,
                            "-Wl,-Bsymbolic-functions,--no-undefined,--no-as-needed", "-Xlinker",
                            "-rpath", "-Xlinker", directory, NULL);
    for (guint i = 0; i < libraries->len; i++) {
        g_strv_builder_add(command, libraries->pdata[i]);
        if (i + 1 == holders)
            g_strv_builder_add(command, "-Wl,--as-needed");
    }
    g_strv_builder_addv(command, (const char **)parts);
    g_strv_builder_add_many(command, "-ldl", "-pthread", NULL);
    return command;
}

static char *build(const Entry *entry, const MlirBuild *mlir, GError **error) {
    guint holders = 0;
    g_autoptr(GPtrArray) libraries = libraries_to_link(mlir, &holders);
    /* Taken first, so that a change during the build makes the next run build again. */
    g_autofree char *inputs = describe_inputs(mlir->library, libraries);
    g_autofree char *complaint = NULL;
    remove_files(entry, "");
    g_autofree char *object = compile(mlir, true, &complaint, error);
    g_autoptr(GStrvBuilder) link = object ? link_command(mlir, object, libraries, holders) : NULL;
    g_autofree char *probe =
        link ? produce(entry, link, PROBES_PROBE_FILE, &complaint, error) : NULL;
    if ((!probe && !complaint) ||
        (complaint && !write_file(entry, PROBES_FAILURE_FILE, complaint, error)) ||
        !write_file(entry, PROBES_INPUTS_FILE, inputs, error))
        return NULL;
    if (complaint)
        error_fail(error, "the probe did not compile for %s: see %s/" PROBES_FAILURE_FILE,
                   mlir->library, entry->directory);
    return g_steal_pointer(&probe);
}

char *probe_build(const char *place, GError **error) {
    g_autofree char *core = mlir_shared_core(place, error);
    g_auto(MlirBuild) mlir = {0};
    g_auto(Entry) entry = {0};
    if (!core || !mlir_read_shared(&mlir, core, error) ||
        !mlir_find_headers(&mlir, g_file_test(place, G_FILE_TEST_IS_DIR) ? place : NULL, NULL,
                           error) ||
        !entry_open(&entry, core, error))
        return NULL;
    char *known = probes_find(core, NULL);
    return known ? known : build(&entry, &mlir, error);
}
