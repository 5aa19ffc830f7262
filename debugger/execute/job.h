/* The calls of one function that an executor is to make, and what came of them. */
#ifndef DEBUGGER_EXECUTE_JOB_H
#define DEBUGGER_EXECUTE_JOB_H

#include "debugger/execute/outcome.h"

typedef struct {
    /* Value *. What the public globals start with may follow, if the function has_runtime. */
    const GPtrArray *arguments;
    int64_t microseconds; /* of the processor's time, after which it counts as a hang */
    unsigned order;       /* of parallel loops, as in RuntimeCall; it may be ignored */
    uint32_t seed;        /* the same */
    uint32_t rounding;    /* the same */
    Outcome *outcome;     /* the job's own; RUNTIME_NOT_CALLED until an executor fills it */
} JobCall;

typedef struct {
    const Function *function;
    GArray *calls; /* JobCall */
    char *failure; /* why no call could be made, as in "it does not lower: ..."; or NULL */
    /* What the comparison cannot judge, as when the original shares it with the compile; or NULL.
     */
    const char *unchecked;
    /* If not NULL, an executor that lowers with MLIR adds the rules that it applied to the
     * function, as debugger/execute/rules.h names them. It then avoids the compile's folds. The set
     * is the job's own. */
    GHashTable *rules;
} Job;

Job *job_new(const Function *function);
void job_free(void *data);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Job, job_free)

/* Its arguments must outlive the job. It gets an outcome of its own. */
void job_add_call(Job *job, JobCall call);

/* Whether the function is called twice, to show what the first call leaves for the second. */
static inline bool job_call_is_second(const Function *function, const JobCall *call) {
    return function->has_private_state && call->seed % 2;
}

static inline JobCall *job_call(const Job *job, guint position) {
    return &g_array_index(job->calls, JobCall, position);
}

#endif
