/* All that a recording knows of one op at one step. */
#ifndef HISTORY_ASK_DETAILS_H
#define HISTORY_ASK_DETAILS_H

#include "history/report.h"
#include "ir/model.h"

/* Types, attributes, traits, location, users and dominance. `op` is in `ir`, the mirror after
 * `step`. Finding the users walks the nearest isolated op around it. */
HistoryReport *history_details_report(History *history, const Ir *ir, int64_t step, const IrOp *op);

#endif
