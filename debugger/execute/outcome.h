/* What came of one call of a function, and whether two such outcomes are the same. */
#ifndef DEBUGGER_EXECUTE_OUTCOME_H
#define DEBUGGER_EXECUTE_OUTCOME_H

#include "debugger/execute/function.h"

typedef struct {
    RuntimeEnding ending;
    int signal;
    int64_t microseconds;
    char *printed;
    /* Value *, if it returned: each memref argument as the call left it, then the results. */
    GPtrArray *values;
} Outcome;

Outcome *outcome_new(void);
void outcome_free(void *data);

/* Whether what the function has at `position` among its types is part of an outcome. */
bool outcome_includes(const Function *function, guint position);

/* Why the original's outcome is no standard for others, or NULL. The caller frees it. */
char *outcome_flaw(const Function *function, const Outcome *outcome);

/* Whether a guard stopped it for leaving a buffer, or for shapes that do not match. */
bool outcome_is_out_of_bounds(const Outcome *outcome);

/* Whether the call was made, and not cut short by a limit that says nothing of the program. */
bool outcome_is_telling(const Outcome *outcome);

typedef struct {
    const char *part;   /* "result", "argument", "output", or "ending" if the call did not return */
    unsigned position;  /* of that result or argument, or that line of the output */
    const char *ending; /* "returns", "aborts", "overruns", "crashes" or "hangs" */
    char *summary;      /* for people */
    char *before, *after;
} OutcomeDifference;

/* The first, or NULL if they are the same within the function's tolerance. `before` has no flaw. */
OutcomeDifference *outcome_difference(const Function *function, const Outcome *before,
                                      const Outcome *after);
void outcome_difference_free(OutcomeDifference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OutcomeDifference, outcome_difference_free)

#endif
