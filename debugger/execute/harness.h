/* Joins a lowered program to the runtime. It calls functions as MLIR's lowering to LLVM has them,
 * so the same calls suit a snapshot from any stage: on tensors, on memrefs, or already lowered. */
#ifndef DEBUGGER_EXECUTE_HARNESS_H
#define DEBUGGER_EXECUTE_HARNESS_H

#include "debugger/execute/job.h"
#include "ir/error.h"

#define HARNESS_ENTRY "irstep.main"

/* Adds HARNESS_ENTRY to a module in the LLVM dialect. */
bool harness_attach(GString *lowered, Job *const *jobs, guint count, GError **error);

/* The contents of RUNTIME_CALLS_FILE. */
GString *harness_write_calls(Job *const *jobs, guint count, bool is_guarded);

/* Gives each call its outcome, from the contents of RUNTIME_RESULTS_FILE. */
void harness_read_results(Job *const *jobs, guint count, IrSlice results);

#endif
