/* Shows that long work is going on, and lets the user interrupt it. */
#ifndef VIEWS_TERM_PROGRESS_H
#define VIEWS_TERM_PROGRESS_H

#include "ir/progress.h"
#include "views/term/signals.h"

typedef struct {
    ViewSignals *signals;
    void (*draw)(void *context); /* draws the screen; NULL if there is none */
    void *context;
    char *text; /* raw; NULL except while it is being drawn */
    bool printed;
    gint64 due;
} ViewProgress;

/* Long work calls this often. It shows the text now and then, and is false once the user has
 * interrupted the command. */
bool view_progress(ViewProgress *progress, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The same for work that knows nothing of the screen. */
bool view_progress_show(void *progress, const char *text);
static inline Progress view_as_progress(ViewProgress *progress) {
    return (Progress){view_progress_show, progress};
}

/* Call it when long work has ended, before anything is printed. */
void view_progress_end(ViewProgress *progress);

static inline bool view_is_interrupted(const ViewProgress *progress) {
    return progress->signals->interrupted;
}

#endif
