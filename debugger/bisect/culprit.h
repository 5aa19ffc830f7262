/* The `miscompile` finding for what a search has narrowed down. */
#ifndef DEBUGGER_BISECT_CULPRIT_H
#define DEBUGGER_BISECT_CULPRIT_H

#include "history/store/findings.h"

/* The one to blame among `suspects` (int64_t), if they are one change, or all the work of one
 * pattern. */
bool culprit_step(History *history, const GArray *suspects, HistoryStep *culprit);

/* `suspects` is not empty. See bisection_report. */
HistoryFinding *culprit_finding(History *history, const GArray *suspects, const char *effect,
                                const char *const *evidence);

#endif
