#include "debugger/trials/usage.h"

#include "debugger/live/processes.h"

#include <signal.h>
#include <unistd.h>

/* Fields of /proc/PID/stat, counted from the one after the name. */
enum { FIRST_TIME_FIELD = 11, TIME_FIELDS = 4 };

static guint64 field(GStrv fields, guint index) {
    return index < g_strv_length(fields) ? g_ascii_strtoull(fields[index], NULL, 10) : 0;
}

static guint64 bytes_of(GPid pid) {
    g_auto(GStrv) pages = process_fields(pid, "statm");
    return (field(pages, 1) - field(pages, 2)) * (guint64)getpagesize();
}

Usage usage_of_tree(GPid root) {
    Usage usage = {0};
    g_autoptr(GArray) tree = processes_of_tree(root);
    for (guint i = 0; i < tree->len; i++) {
        g_auto(GStrv) status = process_fields(g_array_index(tree, GPid, i), "stat");
        for (guint k = FIRST_TIME_FIELD; k < FIRST_TIME_FIELD + TIME_FIELDS; k++)
            usage.seconds += (double)field(status, k) / (double)sysconf(_SC_CLK_TCK);
        usage.bytes += bytes_of(g_array_index(tree, GPid, i));
    }
    return usage;
}

void usage_kill_larger(guint64 bytes) {
    g_autoptr(GArray) tree = processes_of_tree(getpid());
    for (guint i = 1; i < tree->len; i++)
        if (bytes_of(g_array_index(tree, GPid, i)) > bytes)
            kill(g_array_index(tree, GPid, i), SIGKILL);
}
