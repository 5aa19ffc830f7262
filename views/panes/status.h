/* The bars above and below the panes. */
#ifndef VIEWS_PANES_STATUS_H
#define VIEWS_PANES_STATUS_H

#include "views/session.h"

/* The input, the passes, the verdict and the compiler's state. */
void view_status_bar(ViewSession *session, ViewLine *line);

/* What the step on show is and did, in just `columns`, or whole if that is 0. */
void view_status_step(ViewSession *session, ViewLine *line, int columns);

/* The keys that are most use in the focused pane. */
void view_status_hints(ViewSession *session, ViewLine *line);

/* How the run ended, as a phrase; NULL if it has not. The caller frees it. */
char *view_status_ending(ViewSession *session);

#endif
