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

/* Whether a survey stopped it for leaving a buffer, or for shapes that do not match. */
bool outcome_is_out_of_bounds(const Outcome *outcome);

/* Whether the call was made, and not cut short by a limit that says nothing of the program. */
bool outcome_is_telling(const Outcome *outcome);

#define OUTCOME_ENDS_DIFFERENTLY "the call ends differently"

/* NULL if they are the same, within the function's tolerance. Else lines that give the first
 * difference, before and after, which the caller frees. `before` has no flaw. */
char *outcome_difference(const Function *function, const Outcome *before, const Outcome *after);

#endif
