/* A region's control-flow graph and dominator tree, drawn. */
#ifndef HISTORY_ASK_FLOW_H
#define HISTORY_ASK_FLOW_H

#include "history/report.h"
#include "ir/model.h"

/* The region that a user on `op` most likely means: the nearest with several blocks, among its own
 * and those around it, or else the nearest of all. NULL if there is none with a block. */
const IrRegion *history_flow_region(const IrOp *op);

/* In ASCII. `region` is in `ir`, the mirror after `step`. */
HistoryReport *history_cfg_report(const Ir *ir, int64_t step, const IrRegion *region);
HistoryReport *history_dominators_report(const Ir *ir, int64_t step, const IrRegion *region);

/* Appends a Graphviz graph of every region in `top` but those of symbol tables, with the text of
 * each block. A dotted line joins a nested region to the block that holds its op. */
void history_flow_dot(const Ir *ir, const IrOp *top, GString *out);

#endif
