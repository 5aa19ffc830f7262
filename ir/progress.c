#include "ir/progress.h"

enum { MAX_TEXT_BYTES = 256, STEPS_A_REPORT = 32 };

bool progress_report(Progress progress, const char *format, ...) {
    if (!progress.show)
        return true;
    char text[MAX_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return progress.show(progress.context, text);
}

bool progress_goes_on(Progress progress) {
    return !progress.show || progress.show(progress.context, NULL);
}

bool progress_at_step(Progress progress, int64_t step) {
    return step % STEPS_A_REPORT ||
           progress_report(progress, "reading step %" G_GINT64_FORMAT, step);
}
