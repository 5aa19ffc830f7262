/* Joins a lowered program to the runtime. It calls functions as MLIR's lowering to LLVM has them,
 * so the same calls suit a snapshot from any stage: on tensors, on memrefs, or already lowered. */
#ifndef DEBUGGER_EXECUTE_HARNESS_H
#define DEBUGGER_EXECUTE_HARNESS_H

#include "debugger/execute/executor.h"
#include "debugger/execute/program.h"
#include "ir/error.h"

#define HARNESS_ENTRY "irstep.main"

/* A function of the program, and the calls of a job that go to it. */
typedef struct {
    Job *job;
    guint first, count;
    const char *symbol;
    bool is_bound; /* it has the arguments in it */
} HarnessEntry;

typedef struct {
    Program *program;
    GArray *entries;      /* HarnessEntry */
    GPtrArray *externals; /* Function *: those of all the jobs, each once */
    ExecutorRole role;
} Harness;

/* It adds the entries to the program. As EXECUTOR_FOLDED, a job whose arguments can be no constants
 * gets its failure and no entry. */
Harness *harness_new(Program *program, Job *const *jobs, guint count, ExecutorRole role);
void harness_free(Harness *harness);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Harness, harness_free)

static inline const HarnessEntry *harness_entry(const Harness *harness, guint position) {
    return &g_array_index(harness->entries, HarnessEntry, position);
}

/* Adds HARNESS_ENTRY to the text of the program, once that is in the LLVM dialect. */
bool harness_attach(const Harness *harness, GString *lowered, GError **error);

/* The contents of RUNTIME_CALLS_FILE. */
GString *harness_write_calls(const Harness *harness);

/* Fills the outcomes, from the contents of RUNTIME_RESULTS_FILE. `counts_leaks` says that the
 * lowering added no buffers of its own. */
void harness_read_results(const Harness *harness, IrSlice results, bool counts_leaks);

#endif
