/* Changes a copy of one of IREE's snapshots, so that something other than the rest of its compile
 * can run it. */
#ifndef DEBUGGER_EXECUTE_EXECUTORS_IREE_SNAPSHOTS_H
#define DEBUGGER_EXECUTE_EXECUTORS_IREE_SNAPSHOTS_H

#include "debugger/execute/emit.h"

/* Puts MLIR's own ops in place of IREE's functions, entry points, dispatch regions and barriers. */
void iree_use_upstream_ops(Emitter *emitter, const IrOp *root);

/* Makes each device the local one, with the vmvx back end. */
void iree_use_vmvx(IrBuilder *builder, const IrOp *root);

/* Gives each dispatch the CPU's default pipeline, which neither tiles nor vectorizes. `pipeline` is
 * from iree_plain_pipeline. With `adds`, that goes for one that has no pipeline too. */
void iree_use_pipeline(IrBuilder *builder, const IrOp *root, const char *pipeline, bool adds);

/* The next two read a snapshot whose dispatches are configured. The first tells how this version
 * spells that pipeline, or NULL if the target is not llvm-cpu. */
const char *iree_plain_pipeline(const Ir *ir, const IrOp *root);
/* The runtime's driver for its first device. The caller frees it. */
char *iree_driver(const Ir *ir, const IrOp *root);

bool iree_targets_vmvx(const Ir *ir, const IrOp *root);

#define IREE_LOCAL_DRIVER "local-sync"

#endif
