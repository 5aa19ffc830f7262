/* The debugger's state in words: the bars above and below the panes, and two phrases. */
#ifndef VIEWS_PANES_STATUS_H
#define VIEWS_PANES_STATUS_H

#include "debugger/debugger.h"
#include "views/term/line.h"

/* The input, the passes, the verdict and the compiler's state. `invalid_since` is a step, or
 * HISTORY_NONE. */
void view_status_bar(Debugger *debugger, int64_t invalid_since, ViewLine *line, int columns);

/* What a step is and did, in just `columns`, or whole if that is 0. */
void view_status_step(const HistoryStep *step, ViewLine *line, int columns);

/* How the run ended; NULL if it has not. The caller frees it. */
char *view_status_ending(const Debugger *debugger);

/* "running NAME on OP" if a live compiler is inside a pattern or fold, else NULL. Raw; the caller
 * frees it. */
char *view_status_activity(const Debugger *debugger);

#endif
