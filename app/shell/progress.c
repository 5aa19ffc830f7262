#include "app/shell/progress.h"

#include "history/store/steps.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_MICROSECONDS = 500000, NEXT_MICROSECONDS = 200000 };

Progress progress_start(void) {
    return (Progress){.due = g_get_monotonic_time() + FIRST_MICROSECONDS};
}

void progress_show(Progress *progress, History *history) {
    struct winsize size;
    HistoryStep step;
    int64_t steps = history_step_count(history);
    if (g_get_monotonic_time() < progress->due || steps == progress->steps ||
        tcgetpgrp(STDERR_FILENO) != getpgrp() || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 ||
        !history_step(history, steps - 1, &step))
        return;
    g_autoptr(GPtrArray) passes = history_passes(history, step.frame.id);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "irstep: recording step %" G_GINT64_FORMAT, step.number);
    for (guint i = 0; i < passes->len; i++)
        g_string_append_printf(line, "%s%s", i ? " > " : " in ", (const char *)passes->pdata[i]);
    if (*step.symbol)
        g_string_append_printf(line, " @%s", step.symbol);
    /* In ASCII, a byte is a column. */
    for (char *at = line->str; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
    /* The compiler shares the terminal. After a full line, what it prints starts on the next. */
    fprintf(stderr, "\r%-*.*s", size.ws_col, size.ws_col, line->str);
    *progress = (Progress){g_get_monotonic_time() + NEXT_MICROSECONDS, steps, size.ws_col};
}

void progress_clear(Progress *progress) {
    if (progress->columns)
        fprintf(stderr, "\r%*s\r", progress->columns, "");
    progress->columns = 0;
}
