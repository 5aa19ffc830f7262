/* What a test is to show, and the compiler that it is for. */
#ifndef DEBUGGER_REDUCE_GOAL_H
#define DEBUGGER_REDUCE_GOAL_H

#include "debugger/reduce/repro.h"
#include "debugger/trials/tool.h"
#include "debugger/trials/trial.h"

typedef struct {
    History *history;
    const ReproOptions *options;
    Tool tool;
    double seconds;          /* the limit of a run on IR that is not cut yet */
    HistoryFinding *finding; /* with none, the test is to repeat the step's rewrite */
    int64_t step;            /* or HISTORY_NONE */
    GStrv test;              /* the user's, with TOOL_INPUT, in place of both; or NULL */
    GStrv output_test;       /* the one that found the miscompile, with TOOL_OUTPUT; or NULL */
    char *subject;           /* it in a phrase */
} Goal;

/* Takes the finding of options->step, or with HISTORY_NONE that of goal_first_finding. `history`
 * and `options` must outlive the goal. Clear it even after a failure. */
bool goal_init(Goal *goal, History *history, const ReproOptions *options, GError **error);
/* The same for a test of the user's, in which "{}" stands for the IR. */
bool goal_init_for_test(Goal *goal, History *history, const ReproOptions *options,
                        char *const *test, GError **error);
void goal_clear(Goal *goal);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Goal, goal_clear)

/* Moves the finding, the step and the subject into `result`. */
void goal_hand_over(Goal *goal, ReproResult *result);

static inline bool goal_is_miscompile(const Goal *goal) {
    return goal->finding && goal->finding->kind == HISTORY_FINDING_MISCOMPILE;
}

/* Whether it is a miscompile that only the recorded command can show, and no pass alone. */
bool goal_needs_whole_compile(const Goal *goal);

/* Asks the user. `fallback` may be NULL. */
bool goal_may_run(const Goal *goal, char *const *command, char *const *fallback);

/* Tells the user that a test is running. */
Progress goal_progress(const Goal *goal);

/* The finding that matters most: the first error, or else the first warning. NULL for none. */
const HistoryFinding *goal_first_finding(const GPtrArray *findings);

/* "crash by MyPattern on my.op". The caller frees it. */
char *goal_describe_finding(History *history, const HistoryFinding *finding);

#endif
