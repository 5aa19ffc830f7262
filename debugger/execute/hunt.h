/* One bisection under way: what the two ways to judge a step share. For this folder alone. */
#ifndef DEBUGGER_EXECUTE_HUNT_H
#define DEBUGGER_EXECUTE_HUNT_H

#include "debugger/execute/bisect.h"
#include "debugger/execute/source.h"

#include <inttypes.h>

enum { HUNT_TEST_SECONDS = 60 };

typedef struct {
    History *history;
    const BisectPlan *plan;
    BisectResult *result;
    Source *source;
    Rerun *rerun; /* the source's, or NULL */
    Progress pulse;
    GString *progress;
    GError *error; /* it ends the hunt */
} Hunt;

/* Each searches one program's steps (int64_t). */
void hunt_by_test(Hunt *hunt, const GArray *steps);
void hunt_by_running(Hunt *hunt, const GArray *steps);

void hunt_remark(Hunt *hunt, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* source_fetch, with progress. After SEARCH_UNTOLD, `cause` is set, and the caller frees it. */
SearchVerdict hunt_fetch(Hunt *hunt, int64_t step, SearchRange range, SourceResult *fetched,
                         char **cause);

/* Sets the error, and returns SEARCH_STOP. */
SearchVerdict hunt_interrupt(Hunt *hunt);

/* search_steps. If that is stopped, the result says how far it had come. */
bool hunt_search(Hunt *hunt, const GArray *steps, SearchJudge judge, void *context,
                 SearchRange *range);

/* Adds the finding for `range`, unless there is one. `effect` follows the culprit's name in its
 * message, and each of `evidence` is a note. */
void hunt_report(Hunt *hunt, SearchRange range, const char *effect, const char *const *evidence);

static inline double hunt_test_seconds(const Hunt *hunt) {
    return hunt->plan->seconds > 0 ? hunt->plan->seconds : HUNT_TEST_SECONDS;
}

static inline SearchRange hunt_ends(const GArray *steps) {
    return (SearchRange){g_array_index(steps, int64_t, 0),
                         g_array_index(steps, int64_t, steps->len - 1)};
}

#endif
