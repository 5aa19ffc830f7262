/* Findings and the verifier's diagnostics as text. */
#ifndef HISTORY_EXPLAIN_WHY_H
#define HISTORY_EXPLAIN_WHY_H

#include "history/findings.h"
#include "history/report.h"
#include "ir/model.h"

/* Appends a finding: its message, its culprit, and each note with its source line. */
void why_report_finding(HistoryReport *report, History *history, const HistoryFinding *finding);

/* Appends what is invalid about `op` in `ir`, the IR after `step`, and with `nested` about the ops
 * inside it too; or else one line which says that nothing is. */
void why_report_validity(HistoryReport *report, History *history, const Ir *ir, int64_t step,
                         const IrOp *op, bool nested);

#endif
