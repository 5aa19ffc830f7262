/* A pass owes valid IR when it ends, and not between two of its drivers or rewrites. */
#ifndef HISTORY_EXPLAIN_MID_PASS_H
#define HISTORY_EXPLAIN_MID_PASS_H

#include "history/store/evidence.h"
#include "history/store/findings.h"

/* Whether `step` is a pass's own work or a conversion's, which may leave the IR invalid for the
 * rest of the pass to mend. It then sets `pass`. */
bool mid_pass_allows_invalid(History *history, const HistoryStep *step, HistoryFrame *pass);

/* Whether the IR after `step` is invalid only because its pass has not finished. `findings` are
 * all those of the recording. */
bool mid_pass_at(History *history, const GPtrArray *findings, const HistoryStep *step);

/* The same for one diagnostic that holds at `step`. A step with no verdict, as in a conversion,
 * still has the faults of the last that had one. */
bool mid_pass_explains(History *history, const GPtrArray *findings, const HistoryStep *step,
                       const HistoryDiagnostic *fault);

#endif
