/* What came of one call of a function. */
#ifndef DEBUGGER_EXECUTE_OUTCOME_H
#define DEBUGGER_EXECUTE_OUTCOME_H

#include "debugger/execute/function.h"

typedef struct {
    const Function *callee; /* it has no body */
    GPtrArray *arguments;   /* Value *. The public globals may follow */
} OutcomeCall;

typedef struct {
    RuntimeEnding ending;
    int signal;
    int64_t microseconds;
    char *printed;
    bool made_poison;   /* an op did, and was given a wrong result for it */
    bool was_reordered; /* a parallel loop was not run forwards */
    /* The rest holds if it returned. */
    GPtrArray *values;   /* Value *: each memref argument as the call left it, then the results */
    GPtrArray *globals;  /* Value *, as the call left them; none if the executor cannot tell */
    GArray *calls;       /* OutcomeCall */
    bool lacks_calls;    /* there were too many, and those are the first */
    bool passes_garbage; /* a buffer in one of those was not initialized */
    bool leaves_garbage; /* some elements of shaped values were never set, and may be anything */
    uint64_t shared_results; /* a bit for each position among its types: that is no new buffer */
    int64_t leaked_buffers;  /* -1 if the executor cannot tell */
} Outcome;

Outcome *outcome_new(void);
void outcome_free(void *data);

/* Returns the array for its arguments. */
GPtrArray *outcome_add_call(Outcome *outcome, const Function *callee);

/* Whether what the function has at `position` among its types is part of an outcome. */
bool outcome_includes(const Function *function, guint position);

/* For a call that did not return: a word for programs, and a sentence, which the caller frees. */
const char *outcome_ending_word(const Outcome *outcome);
char *outcome_describe_ending(const Outcome *outcome);

/* Whether it returned, or failed an assertion of its own. */
static inline bool outcome_is_defined(const Outcome *outcome) {
    return outcome->ending == RUNTIME_RETURNED || outcome->ending == RUNTIME_ASSERTED;
}

/* Why the original's outcome is no standard for others, or NULL. The caller frees it. */
char *outcome_flaw(const Function *function, const Outcome *outcome);

/* Whether the call was made, is stable, and was not cut short by a limit that says nothing of the
 * program. */
bool outcome_is_telling(const Outcome *outcome);

#endif
