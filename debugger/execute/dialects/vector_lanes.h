/* Ops of the vector dialect, said lane by lane with loops and buffers. MLIR has one lowering for
 * most of them, and this gives it another that has none of those patterns. */
#ifndef DEBUGGER_EXECUTE_DIALECTS_VECTOR_LANES_H
#define DEBUGGER_EXECUTE_DIALECTS_VECTOR_LANES_H

#include "debugger/execute/guards.h"

enum { LANES_MASK_SEGMENT = 3 }; /* among a transfer's operands */

/* Whether the functions below can take the op. Each replaces it, and a vector.mask around it. */
bool lanes_suit(const Ir *ir, const IrOp *op);

/* As a linalg.generic: a broadcast, a transpose, a mask, a reduction or a product. */
void lanes_restate_as_generic(Guard *guard);
/* As a loop of scalar loads or stores. */
void lanes_restate_transfer(Guard *guard);
/* An extract or an insert, through a buffer. */
void lanes_respell_position(Guard *guard);

#endif
