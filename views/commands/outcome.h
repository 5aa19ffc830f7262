/* Tells how a new run of the compiler differs from the one before. `before` is that one's
 * recording, and the debugger has the new one. */
#ifndef VIEWS_COMMANDS_OUTCOME_H
#define VIEWS_COMMANDS_OUTCOME_H

#include "history/ask/compare.h"
#include "views/commands/context.h"

/* Lets the compiler go on until `step` exists or it ends, but not for much longer than the steps of
 * `model` took: it may hang. */
void view_run_on(ViewContext *context, int64_t step, History *model);

/* Says which findings are gone, which stay and which are new. Those of `before` that blame a step
 * before `first_step` do not count. `confirmed` is for view_retest. */
void view_say_findings(ViewContext *context, History *before, int64_t first_step, bool confirmed);

/* False if the user interrupts it. */
bool view_compare_runs(ViewContext *context, History *before, HistoryComparison *comparison);

#endif
