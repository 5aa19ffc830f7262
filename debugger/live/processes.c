#include "debugger/live/processes.h"

GArray *processes_of_tree(GPid root) {
    GArray *tree = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof root), &root, 1);
    for (guint i = 0; i < tree->len; i++) {
        g_autofree char *folder = g_strdup_printf("/proc/%d/task", g_array_index(tree, GPid, i));
        g_autoptr(GDir) threads = g_dir_open(folder, 0, NULL);
        for (const char *thread; threads && (thread = g_dir_read_name(threads));) {
            g_autofree char *path = g_build_filename(folder, thread, "children", NULL);
            g_autofree char *children = NULL;
            g_file_get_contents(path, &children, NULL, NULL);
            char *rest = children;
            for (GPid child; rest && (child = (GPid)g_ascii_strtoll(rest, &rest, 10));)
                g_array_append_val(tree, child);
        }
    }
    return tree;
}

GStrv process_fields(GPid pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *text = NULL;
    const char *start = g_file_get_contents(path, &text, NULL, NULL) ? text : "";
    const char *name_end = g_strrstr(start, ") ");
    return g_strsplit(name_end ? name_end + strlen(") ") : start, " ", -1);
}

GStrv process_command(GPid pid) {
    g_autofree char *path = g_strdup_printf("/proc/%d/cmdline", pid);
    g_autofree char *text = NULL;
    gsize size = 0;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_file_get_contents(path, &text, &size, NULL);
    for (gsize at = 0; at < size; at += strlen(text + at) + 1)
        g_strv_builder_add(words, text + at);
    return g_strv_builder_end(words);
}
