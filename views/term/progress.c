#include "views/term/progress.h"

#include "ir/escape.h"

#include <stdio.h>
#include <unistd.h>

enum { INTERVAL_MICROSECONDS = 100000 };

/* On one line of a terminal that has no screen on it. Spaces work on any terminal. */
static void print_text(ViewProgress *progress) {
    enum { COLUMNS = 72 };
    g_autofree char *safe = ir_escape(progress->text);
    g_autofree char *text = progress->text ? g_str_to_ascii(safe, "C") : NULL;
    if (text)
        fprintf(stderr, "irstep: %-*.*s\r", COLUMNS - 8, COLUMNS - 8, text);
    else
        fprintf(stderr, "%*s\r", COLUMNS, "");
    progress->printed = text != NULL;
}

void view_progress_end(ViewProgress *progress) {
    if (progress->printed)
        print_text(progress);
    progress->due = 0;
}

bool view_progress(ViewProgress *progress, const char *format, ...) {
    gint64 now = g_get_monotonic_time();
    if (!progress->due)
        progress->due = now + INTERVAL_MICROSECONDS;
    if (now < progress->due)
        return !view_is_interrupted(progress);
    progress->due = now + INTERVAL_MICROSECONDS;
    view_signals_take(progress->signals);
    va_list arguments;
    va_start(arguments, format);
    progress->text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (progress->draw)
        progress->draw(progress->context);
    else if (isatty(STDERR_FILENO))
        print_text(progress);
    g_clear_pointer(&progress->text, g_free);
    return !view_is_interrupted(progress);
}

bool view_progress_show(void *progress, const char *text) {
    if (text)
        return view_progress(progress, "%s", text);
    view_signals_take(((ViewProgress *)progress)->signals);
    return !view_is_interrupted(progress);
}
