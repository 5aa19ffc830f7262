/* Joins a lowered program to the runtime. It calls functions as MLIR's lowering to LLVM has them,
 * so the same calls suit a snapshot from any stage: on tensors, on memrefs, or already lowered. */
#ifndef DEBUGGER_EXECUTE_HARNESS_H
#define DEBUGGER_EXECUTE_HARNESS_H

#include "debugger/execute/outcome.h"
#include "ir/error.h"

#define HARNESS_ENTRY "irstep.main"

typedef struct {
    const GPtrArray *arguments; /* Value * */
    int64_t microseconds;       /* of the processor's time */
    Outcome *outcome;           /* set by a run that does not fail */
} HarnessCall;

/* The calls of one function. */
typedef struct {
    const Function *function;
    GArray *calls; /* HarnessCall */
    char *failure; /* why the run failed, or NULL */
} HarnessJob;

HarnessJob *harness_job_new(const Function *function);
void harness_job_free(void *data);

static inline HarnessCall *harness_call(const HarnessJob *job, guint position) {
    return &g_array_index(job->calls, HarnessCall, position);
}

/* Adds HARNESS_ENTRY to a module in the LLVM dialect. */
bool harness_attach(GString *lowered, HarnessJob *const *jobs, guint count, GError **error);

/* The contents of RUNTIME_CALLS_FILE. */
GString *harness_write_calls(HarnessJob *const *jobs, guint count, bool is_guarded);

/* Gives each call its outcome, from the contents of RUNTIME_RESULTS_FILE. */
void harness_read_results(HarnessJob *const *jobs, guint count, IrSlice results);

#endif
