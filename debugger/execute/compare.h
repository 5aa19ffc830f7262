/* Whether two calls came to the same. Numbers are judged one by one, and must be equal unless the
 * function has an op that rounds freely. */
#ifndef DEBUGGER_EXECUTE_COMPARE_H
#define DEBUGGER_EXECUTE_COMPARE_H

#include "debugger/execute/outcome.h"

/* What others are held against. */
typedef struct {
    const Function *function;
    const GPtrArray *arguments;
    const Outcome *outcome; /* outcome_is_defined holds */
    /* Outcomes (Outcome *) for arguments that are a rounding error away, or NULL. A reordered sum
     * is the true sum of such terms, so they show how far each number may soundly move, even after
     * a cancellation or a comparison. */
    const GPtrArray *nearby;
    bool is_for_repeat; /* the other is the same call, with RUNTIME_OTHER_GARBAGE in memory */
} Standard;

#define COMPARE_CALL "call"
#define COMPARE_LEAK "leak"

typedef struct {
    /* "result", "argument", "global", "output", one of the above, or "ending" if it did not return
     */
    const char *part;
    unsigned position;  /* of that result, argument, global or call, or that line of the output */
    const char *ending; /* as outcome_ending_word gives it */
    char *summary;      /* for people */
    char *before, *after;
} Difference;

/* The first, or NULL. A leak comes last. */
Difference *compare_outcomes(const Standard *standard, const Outcome *after);
void difference_free(Difference *difference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Difference, difference_free)

static inline bool difference_is_leak(const Difference *difference) {
    return g_str_equal(difference->part, COMPARE_LEAK);
}

#endif
