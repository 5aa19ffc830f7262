#include "debugger/trials/usage.h"

#include <signal.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { FIRST_TIME_FIELD = 11, TIME_FIELDS = 4 };

/* `root` comes first. */
static GArray *list_tree(GPid root) {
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

/* None if the process has ended. */
static GStrv read_fields(GPid pid, const char *name) {
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, name);
    g_autofree char *text = NULL;
    const char *start = g_file_get_contents(path, &text, NULL, NULL) ? text : "";
    const char *name_end = g_strrstr(start, ") ");
    return g_strsplit(name_end ? name_end + strlen(") ") : start, " ", -1);
}

static guint64 field(GStrv fields, guint index) {
    return index < g_strv_length(fields) ? g_ascii_strtoull(fields[index], NULL, 10) : 0;
}

static guint64 bytes_of(GPid pid) {
    g_auto(GStrv) pages = read_fields(pid, "statm");
    return (field(pages, 1) - field(pages, 2)) * (guint64)getpagesize();
}

Usage usage_of_tree(GPid root) {
    Usage usage = {0};
    g_autoptr(GArray) tree = list_tree(root);
    for (guint i = 0; i < tree->len; i++) {
        g_auto(GStrv) status = read_fields(g_array_index(tree, GPid, i), "stat");
        for (guint k = FIRST_TIME_FIELD; k < FIRST_TIME_FIELD + TIME_FIELDS; k++)
            usage.seconds += (double)field(status, k) / (double)sysconf(_SC_CLK_TCK);
        usage.bytes += bytes_of(g_array_index(tree, GPid, i));
    }
    return usage;
}

void usage_kill_larger(guint64 bytes) {
    g_autoptr(GArray) tree = list_tree(getpid());
    for (guint i = 1; i < tree->len; i++)
        if (bytes_of(g_array_index(tree, GPid, i)) > bytes)
            kill(g_array_index(tree, GPid, i), SIGKILL);
}
