/* Guards on indices and sizes, for ops that MLIR's runtime verification does not cover. */
#ifndef DEBUGGER_EXECUTE_BOUNDS_H
#define DEBUGGER_EXECUTE_BOUNDS_H

#include "debugger/execute/guarded_op.h"

void bounds_guard_position(GuardedOp *guarded); /* vector.extract, vector.insert */
void bounds_guard_access(GuardedOp *guarded);   /* a vector's way from or to a buffer */
void bounds_guard_linearize(GuardedOp *guarded);
void bounds_guard_delinearize(GuardedOp *guarded);
void bounds_guard_tiles(GuardedOp *guarded);     /* linalg.pack, linalg.unpack */
void bounds_guard_expansion(GuardedOp *guarded); /* expand_shape */
void bounds_guard_reshape(GuardedOp *guarded);
void bounds_guard_padding(GuardedOp *guarded);

#endif
