/* Findings and the verifier's diagnostics as text. */
#ifndef HISTORY_EXPLAIN_WHY_H
#define HISTORY_EXPLAIN_WHY_H

#include "history/report.h"
#include "history/store/backtraces.h"
#include "history/store/cursor.h"
#include "history/store/findings.h"

/* Appends a finding: its message, its culprit, and each note with its source line. */
void why_report_finding(HistoryReport *report, History *history, const HistoryFinding *finding);
/* The same for each of `findings`, with an empty line between them. */
void why_report_findings(HistoryReport *report, History *history, const GPtrArray *findings);

/* The op that a note stands under, as one line of its step's IR, or NULL. It moves `cursor`. */
char *why_note_op(HistoryCursor *cursor, History *history, const HistoryNote *note);

/* Appends what is invalid about `op` in `ir`, the IR after `step`, and with `nested` about the ops
 * inside it too, after one line that gives the verdict. */
void why_report_validity(HistoryReport *report, History *history, const Ir *ir, int64_t step,
                         const IrOp *op, bool nested);

/* Where a live compiler is now. */
void why_report_backtrace(HistoryReport *report, History *history, const Backtrace *backtrace);

#endif
