/* The `miscompile` finding for what a search has narrowed down. */
#ifndef DEBUGGER_BISECT_CULPRIT_H
#define DEBUGGER_BISECT_CULPRIT_H

#include "history/store/findings.h"

/* It blames a step only if `suspects` (int64_t, not empty) has just one. See bisection_report. */
HistoryFinding *culprit_finding(History *history, const GArray *suspects, const char *effect,
                                const char *const *evidence);

#endif
