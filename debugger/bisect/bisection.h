/* One bisection under way: what the two ways to judge a step share. For this folder alone. */
#ifndef DEBUGGER_BISECT_BISECTION_H
#define DEBUGGER_BISECT_BISECTION_H

#include "debugger/bisect/bisect.h"
#include "debugger/bisect/omissions.h"
#include "debugger/bisect/source.h"

#include <inttypes.h>

enum { BISECTION_TEST_SECONDS = 60 };

typedef struct {
    History *history;
    const BisectPlan *plan;
    BisectResult *result;
    Source *source;
    Rerun *rerun;        /* the source's, or NULL */
    GHashTable *changed; /* the names of the functions that differ in some program */
    Omissions *omissions;
    GError *error; /* it ends the bisection */
} Bisection;

/* Each searches one program's steps (int64_t). */
void bisection_by_test(Bisection *bisection, const GArray *steps);
void bisection_by_running(Bisection *bisection, const GArray *steps);

void bisection_remark(Bisection *bisection, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* source_fetch, with progress. After SEARCH_UNTOLD, `cause` is set, and the caller frees it. */
SearchVerdict bisection_fetch(Bisection *bisection, int64_t step, SearchRange range,
                              SourceResult *fetched, char **cause);

/* Sets the error, and returns SEARCH_STOP. */
SearchVerdict bisection_interrupt(Bisection *bisection);

/* search_steps. If that is stopped, the result says how far it had come. */
bool bisection_search(Bisection *bisection, const GArray *steps, SearchJudge judge, void *context,
                      SearchRange *range);

/* The finding that there is for `range`, or NULL. */
HistoryFinding *bisection_finding_at(const Bisection *bisection, SearchRange range);

/* Adds one, and returns it for its facts; NULL if no step is suspect. `effect` follows the
 * culprit's name in its message, and each of `evidence` is a note. */
HistoryFinding *bisection_report(Bisection *bisection, SearchRange range, const char *effect,
                                 const char *const *evidence);

static inline double bisection_test_seconds(const Bisection *bisection) {
    return bisection->plan->seconds > 0 ? bisection->plan->seconds : BISECTION_TEST_SECONDS;
}

static inline SearchRange bisection_ends(const GArray *steps) {
    return (SearchRange){g_array_index(steps, int64_t, 0),
                         g_array_index(steps, int64_t, steps->len - 1)};
}

#endif
