/* Shows that long work is going on, and lets the user interrupt it. */
#ifndef VIEWS_TERM_PROGRESS_H
#define VIEWS_TERM_PROGRESS_H

#include "views/term/signals.h"

#include <glib.h>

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

/* Call it when long work has ended, before anything is printed. */
void view_progress_end(ViewProgress *progress);

static inline bool view_is_interrupted(const ViewProgress *progress) {
    return progress->signals->interrupted;
}

#endif
