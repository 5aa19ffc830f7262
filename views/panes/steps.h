/* The pane that lists the steps as a tree: pass, driver, step, nested step. */
#ifndef VIEWS_PANES_STEPS_H
#define VIEWS_PANES_STEPS_H

#include "views/match.h"
#include "views/panes/pane.h"

typedef struct ViewSteps ViewSteps;

ViewSteps *view_steps_new(void);
void view_steps_free(ViewSteps *pane);

/* For a new recording: it keeps only the filter. */
void view_steps_reset(ViewSteps *pane);

/* Selects the step on show. */
void view_steps_follow(ViewSession *session);

/* Folds or unfolds the selected item, or with `all` every pass. */
bool view_steps_fold(ViewSession *session, bool all, GError **error);

/* Adds a condition, which it takes, and returns how many steps meet them all. NULL drops them. */
int64_t view_steps_filter(ViewSession *session, ViewMatch *match);

#endif
