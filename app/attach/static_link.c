#include "app/attach/static_link.h"

#include "app/attach/probe_build.h"

/* A program without the second only reads or writes IR. */
static const char CORE[] = MLIR_CORE_ARCHIVE, PASSES[] = "libMLIRPass.a";

/* A long command has most of its words in @FILE. */
static GStrv expand(char *const *command) {
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    for (; *command; command++) {
        g_autofree char *text = NULL;
        g_auto(GStrv) words = NULL;
        if (**command == '@' && g_file_get_contents(*command + 1, &text, NULL, NULL) &&
            g_shell_parse_argv(text, NULL, &words, NULL))
            g_strv_builder_addv(all, (const char **)words);
        else
            g_strv_builder_add(all, *command);
    }
    return g_strv_builder_end(all);
}

static char *find_by_option(char *const *words, const char *name) {
    bool takes_shared = !g_strv_contains((const char *const *)words, "-static") &&
                        !g_strv_contains((const char *const *)words, "-Wl,-Bstatic");
    for (char *const *word = words; *word; word++) {
        if (!g_str_has_prefix(*word, "-L") || (!(*word)[2] && !word[1]))
            continue;
        const char *directory = (*word)[2] ? *word + 2 : word[1];
        g_autofree char *shared = g_strdup_printf("%s/lib%s.so", directory, name);
        g_autofree char *archive = g_strdup_printf("%s/lib%s.a", directory, name);
        if (takes_shared && g_file_test(shared, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&shared);
        if (g_file_test(archive, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&archive);
    }
    return NULL;
}

/* The full path of the library of MLIR's that the word names, or NULL. */
static char *library_of(char *const *words, const char *word) {
    g_autofree char *path =
        g_str_has_prefix(word, "-lMLIR") ? find_by_option(words, word + 2) : g_strdup(word);
    g_autofree char *name = g_path_get_basename(path ? path : "");
    return g_str_has_prefix(name, "libMLIR") && g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? g_canonicalize_filename(path, NULL)
               : NULL;
}

static gboolean is_named(const void *path, const void *name) {
    return g_str_equal(strrchr(path, '/') + 1, name);
}

static bool has_archive(GPtrArray *archives, const char *name) {
    return g_ptr_array_find_with_equal_func(archives, name, is_named, NULL);
}

/* MLIR's archives in the command, the core first, or none if a shared MLIR takes their place.
 * `last` is the index of the last word that names one. */
static GPtrArray *find_archives(char *const *words, size_t *last) {
    GPtrArray *archives = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 1; words[i]; i++) {
        g_autofree char *path =
            g_str_equal(words[i - 1], "-o") ? NULL : library_of(words, words[i]);
        if (path && mlir_is_shared_core(path) && !has_archive(archives, CORE))
            break;
        if (!path || !g_str_has_suffix(path, ".a"))
            continue;
        *last = i;
        if (!has_archive(archives, strrchr(path, '/') + 1))
            g_ptr_array_insert(archives, is_named(path, CORE) ? 0 : -1, g_strdup(path));
    }
    return archives;
}

/* Returns whether any was missing. */
static bool add_parts(GPtrArray *archives) {
    g_auto(GStrv) parts = mlir_hooked_archives(archives->pdata[0]);
    guint before = archives->len;
    for (char **part = parts; *part; part++)
        if (!has_archive(archives, strrchr(*part, '/') + 1))
            g_ptr_array_add(archives, g_strdup(*part));
    return archives->len > before;
}

/* The word that closes the linker's group which `index` is in, or `index`. Groups cannot nest. */
static size_t end_of_group(char *const *words, size_t index) {
    for (size_t i = index; words[i] && !strstr(words[i], "--start-group"); i++)
        if (strstr(words[i], "--end-group"))
            return i;
    return index;
}

static bool has_probe(char *const *words) {
    for (; *words; words++)
        if (strstr(*words, "--wrap=_ZN4mlir"))
            return true;
    return false;
}

GStrv static_link_add_probe(char *const *command, char *const *includes, GError **error) {
    g_auto(GStrv) words = expand(command);
    size_t last = 0;
    g_autoptr(GPtrArray) archives = find_archives(words, &last);
    if (!has_archive(archives, CORE) || !has_archive(archives, PASSES) || has_probe(words))
        return g_strdupv((char **)command);
    bool needs_more = add_parts(archives);
    g_ptr_array_add(archives, NULL);
    g_auto(MlirBuild) mlir = {0};
    g_autofree char *object =
        mlir_read_archives(&mlir, archives->pdata[0], (char **)archives->pdata, error) &&
                mlir_find_headers(&mlir, NULL, includes, error)
            ? probe_build_object(&mlir, error)
            : NULL;
    if (!object)
        return NULL;
    g_autofree char *lines = hooks_link_flags(&mlir.hooks);
    g_auto(GStrv) flags = g_strsplit(lines, "\n", -1);
    g_auto(GStrv) group =
        needs_more ? mlir_siblings(mlir.library, ".a") : g_strdupv((char **)archives->pdata);
    last = end_of_group(words, last);
    g_autoptr(GStrvBuilder) result = g_strv_builder_new();
    /* After the program's own objects, so that their inline functions are the ones that stay. */
    for (size_t i = 0; i <= last; i++)
        g_strv_builder_add(result, words[i]);
    g_strv_builder_add_many(result, object, "-Wl,--push-state,--no-whole-archive,--start-group",
                            NULL);
    g_strv_builder_addv(result, (const char **)group);
    g_strv_builder_add(result, "-Wl,--end-group,--pop-state");
    g_strv_builder_addv(result, (const char **)words + last + 1);
    g_strv_builder_addv(result, (const char **)flags);
    g_strv_builder_add_many(result, "-ldl", "-pthread", NULL);
    return g_strv_builder_end(result);
}
