#include "app/shell/progress.h"

#include "history/store/steps.h"
#include "ir/escape.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_MICROSECONDS = 500000, NEXT_MICROSECONDS = 200000 };

ProgressLine progress_line_start(void) {
    return (ProgressLine){.due = g_get_monotonic_time() + FIRST_MICROSECONDS};
}

static bool is_due(ProgressLine *progress) {
    gint64 now = g_get_monotonic_time();
    if (now >= progress->due && tcgetpgrp(STDERR_FILENO) != getpgrp())
        progress->due = now + NEXT_MICROSECONDS;
    return now >= progress->due;
}

void progress_line_show_text(ProgressLine *progress, const char *text) {
    struct winsize size;
    if (!text || !is_due(progress) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return;
    g_autofree char *line = g_strconcat("irstep: ", text, NULL);
    /* In ASCII, a byte is a column. */
    for (char *at = line; *at; at++)
        *at = g_ascii_isprint(*at) ? *at : '?';
    /* The compiler shares the terminal. After a full line, what it prints starts on the next. */
    fprintf(stderr, "\r%-*.*s", size.ws_col, size.ws_col, line);
    progress->due = g_get_monotonic_time() + NEXT_MICROSECONDS;
    progress->columns = size.ws_col;
}

void progress_line_show(ProgressLine *progress, History *history) {
    HistoryStep step;
    int64_t steps = history_step_count(history);
    if (steps == progress->steps || !is_due(progress) || !history_step(history, steps - 1, &step))
        return;
    g_autoptr(GPtrArray) passes = history_passes(history, step.frame.id);
    g_autoptr(GString) line = g_string_new("");
    g_string_printf(line, "recording step %" G_GINT64_FORMAT, step.number);
    for (guint i = 0; i < passes->len; i++)
        g_string_append_printf(line, "%s%s", i ? " > " : " in ", (const char *)passes->pdata[i]);
    if (*step.symbol)
        g_string_append_printf(line, " @%s", step.symbol);
    progress_line_show_text(progress, line->str);
    progress->steps = steps;
}

void progress_line_show_build(ProgressLine *progress, const char *library) {
    gint64 now = g_get_monotonic_time();
    if ((library != NULL) != (progress->build_start != 0))
        progress_line_clear(progress);
    if (!library) {
        progress->build_start = 0;
        return;
    }
    if (!progress->build_start) {
        g_autofree char *shown = ir_escape(library);
        fprintf(stderr, "irstep: building the probe for %s, once\n", shown);
        progress->build_start = now;
    }
    g_autofree char *text = g_strdup_printf("%d s so far; it takes about a minute",
                                            (int)((now - progress->build_start) / G_USEC_PER_SEC));
    progress_line_show_text(progress, text);
}

void progress_line_clear(ProgressLine *progress) {
    if (progress->columns)
        fprintf(stderr, "\r%*s\r", progress->columns, "");
    progress->columns = 0;
}
