#include "history/import/folder.h"

static void clear_file(void *element) {
    g_free(((ImportFile *)element)->path);
    g_free(((ImportFile *)element)->order);
}

/* "2_0_cse.mlir" is its op's dump 0, made after dump 2 of the op's parent. */
static void add_file(GArray *files, const char *directory, const char *name) {
    g_autofree char *absolute = g_canonicalize_filename(directory, NULL);
    g_auto(GStrv) folders = g_strsplit(absolute, "/", -1);
    g_auto(GStrv) counts = g_strsplit(name, "_", -1);
    guint depth = 0;
    while (counts[depth + 1] &&
           g_ascii_string_to_unsigned(counts[depth], 10, 0, G_MAXUINT32, NULL, NULL))
        depth++;
    if (depth == 0 || depth > g_strv_length(folders) ||
        !g_regex_match_simple("\\.mlir(\\.(gz|zst|xz|bz2))?$", name, G_REGEX_RAW, 0)) {
        ImportFile other = {.path = g_build_filename(directory, name, NULL)};
        g_array_append_val(files, other);
        return;
    }
    char **own = folders + g_strv_length(folders) - depth;
    GString *order = g_string_new("");
    for (guint i = 0; i < depth; i++)
        g_string_append_printf(order, "%s\n%10s\n", own[i], counts[i]);
    g_autofree char *folder = g_strjoinv("/", own);
    ImportFile file = {g_build_filename(directory, name, NULL), g_intern_string(folder), depth == 1,
                       g_string_free(order, FALSE)};
    g_array_append_val(files, file);
}

static bool add_folder(GArray *files, const char *directory, GError **error) {
    g_autoptr(GDir) entries = g_dir_open(directory, 0, error);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (*name == '.')
            continue;
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            add_file(files, directory, name);
        else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                 !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !add_folder(files, path, error))
            return false;
    }
    return entries != NULL;
}

static int compare_files(const void *left, const void *right) {
    const ImportFile *one = left;
    const ImportFile *other = right;
    int order =
        one->order && other->order ? strcmp(one->order, other->order) : !one->order - !other->order;
    return order ? order : strcmp(one->path, other->path);
}

GArray *import_folder_files(const char *top, GError **error) {
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(ImportFile));
    g_array_set_clear_func(files, clear_file);
    if (!add_folder(files, top, error))
        return NULL;
    g_array_sort(files, compare_files);
    return g_steal_pointer(&files);
}
