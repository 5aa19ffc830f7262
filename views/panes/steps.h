/* The pane that lists the steps as a tree: pass, driver, step, nested step. */
#ifndef VIEWS_PANES_STEPS_H
#define VIEWS_PANES_STEPS_H

#include "debugger/debugger.h"
#include "views/panes/options.h"
#include "views/panes/pane.h"
#include "views/term/progress.h"

typedef struct ViewSteps ViewSteps;

/* Selecting a step moves the debugger there. */
ViewPane *view_steps_new(Debugger *debugger, const ViewOptions *options, ViewProgress *progress);

/* Selects the step on show. */
void view_steps_select_current(ViewSteps *steps);

/* Folds or unfolds the selected item, or with `all` every pass. */
bool view_steps_fold(ViewSteps *steps, bool all, GError **error);

/* Adds a condition, which it takes, and returns how many steps meet them all. NULL drops them. */
int64_t view_steps_filter(ViewSteps *steps, Condition *condition);

#endif
