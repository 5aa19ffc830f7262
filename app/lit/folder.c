#include "app/lit/folder.h"

#include "app/lit/pick.h"
#include "ir/decode.h"

#include <errno.h>
#include <sys/stat.h>

typedef struct {
    char *const *substitutions;
    GHashTable *seen; /* "DEVICE:INODE", which also ends a circle of links */
    GPtrArray *tests;
} Walk;

static void free_test(void *data) {
    LitTest *test = data;
    g_free(test->path);
    g_free(test->problem);
    g_free(test->conditions.unsupported);
    g_ptr_array_unref(test->lines);
    g_free(test);
}

/* It takes `problem`. */
static void add_unreadable(Walk *walk, const char *path, char *problem) {
    LitTest *test = g_new0(LitTest, 1);
    test->path = g_strdup(path);
    test->problem = problem;
    test->lines = g_ptr_array_new();
    g_ptr_array_add(walk->tests, test);
}

GStrv lit_line_command(const RunLine *line) {
    GStrv command = g_strdupv(line->command);
    g_free(command[line->tool]);
    command[line->tool] = pick_find_tool(line->command[line->tool]);
    return command;
}

static char *find_missing_tool(const RunLine *line) {
    if (line->source && line->source->problem)
        return g_strdup(line->source->problem);
    const char *name = line->command[line->tool];
    g_autofree char *tool = pick_find_tool(name);
    g_autofree char *program = g_find_program_in_path(tool);
    return program ? NULL
                   : g_strdup_printf("cannot find '%s': put it on PATH, or add --subst '%s=PATH'",
                                     tool, name);
}

static void add_file(Walk *walk, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autofree char *contents = NULL;
    gsize size;
    if (!g_file_get_contents(path, &contents, &size, &error)) {
        add_unreadable(walk, path, g_strdup(error->message));
        return;
    }
    IrSlice text = {contents, size};
    const char *encoding = ir_take_encoding(&text);
    if (!g_str_equal(encoding, "UTF-8")) {
        add_unreadable(walk, path,
                       g_strdup_printf("it is in %s, which neither lit nor MLIR reads", encoding));
        return;
    }
    LitTest *test = g_new0(LitTest, 1);
    test->path = g_strdup(path);
    test->lines = run_lines_parse(path, (IrSlice){contents, size}, walk->substitutions);
    test->conditions = lit_conditions_read(text, walk->substitutions);
    for (guint i = 0; i < test->lines->len; i++) {
        RunLine *line = test->lines->pdata[i];
        if (!line->problem)
            line->problem = find_missing_tool(line);
    }
    g_ptr_array_add(walk->tests, test);
}

static int compare_names(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static void visit(Walk *walk, const char *path, bool is_named);

static void add_folder(Walk *walk, const char *path) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) folder = g_dir_open(path, 0, &error);
    if (!folder) {
        add_unreadable(walk, path, g_strdup(error->message));
        return;
    }
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (*name != '.' && !g_str_equal(name, "Inputs") && !g_str_equal(name, "Output"))
            g_ptr_array_add(paths, g_build_filename(path, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    for (guint i = 0; i < paths->len; i++)
        visit(walk, paths->pdata[i], false);
}

static void visit(Walk *walk, const char *path, bool is_named) {
    bool is_test = is_named || g_str_has_suffix(path, ".mlir");
    struct stat status;
    if (stat(path, &status) != 0) {
        if (is_test)
            add_unreadable(walk, path, g_strdup(g_strerror(errno)));
        return;
    }
    if ((!is_test && !S_ISDIR(status.st_mode)) ||
        !g_hash_table_add(walk->seen, g_strdup_printf("%ju:%ju", (uintmax_t)status.st_dev,
                                                      (uintmax_t)status.st_ino)))
        return;
    if (S_ISDIR(status.st_mode))
        add_folder(walk, path);
    else if (S_ISREG(status.st_mode))
        add_file(walk, path);
    else
        add_unreadable(walk, path, g_strdup("it is not a regular file"));
}

GPtrArray *lit_folder_read(char *const *paths, char *const *substitutions, GError **error) {
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tests = g_ptr_array_new_with_free_func(free_test);
    Walk walk = {substitutions, seen, tests};
    for (; *paths; paths++) {
        struct stat status;
        if (stat(*paths, &status) != 0) {
            error_set(error, ERROR_FILE, "%s: %s", *paths, g_strerror(errno));
            return NULL;
        }
        /* A compiler would take a name that starts with a dash for a flag. */
        g_autofree char *path = g_strconcat(**paths == '-' ? "./" : "", *paths, NULL);
        visit(&walk, path, true);
    }
    return g_steal_pointer(&tests);
}
