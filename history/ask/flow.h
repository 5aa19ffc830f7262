/* The control flow in and around an op. */
#ifndef HISTORY_ASK_FLOW_H
#define HISTORY_ASK_FLOW_H

#include "ir/model.h"

/* The region that a user on `op` most likely means: the nearest with several blocks, among its own
 * and those around it, or else the nearest of all. NULL if there is none with a block. */
const IrRegion *history_flow_region(const IrOp *op);

/* Appends a Graphviz graph of every region in `top` but those of symbol tables, with the text of
 * each block. A dotted line joins a nested region to the block that holds its op. */
void history_flow_dot(const Ir *ir, const IrOp *top, GString *out);

#endif
