/* Finds nondeterminism. It runs a compile again with the heap laid out in other ways, so that an
 * order by address shows in a few runs. A race between threads does not show, since the probe runs
 * passes on one thread. */
#ifndef DEBUGGER_REPEAT_REPEAT_H
#define DEBUGGER_REPEAT_REPEAT_H

#include "debugger/trials/trial.h"
#include "history/store/findings.h"

typedef struct {
    HistoryFinding *finding; /* of the first recording, and not stored in it; or NULL */
    unsigned reruns;         /* that were made */
    bool has_own_malloc;     /* some program of the command has, so its heap was not varied */
} RepeatResult;

void repeat_result_clear(RepeatResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RepeatResult, repeat_result_clear)

/* `history` is what trial_run made of `plan` and `ir`. This runs that up to `reruns` times more,
 * until one ends differently, and then until a second confirms that. It fails if it cannot tell, or
 * `progress` interrupts. Several threads may call it at once, each with a `history` of its own. */
bool repeat_trial(History *history, const TrialPlan *plan, IrSlice ir, unsigned reruns,
                  Progress progress, RepeatResult *result, GError **error);

/* The same for the command that `launch` recorded. Each rerun is an experiment. */
bool repeat_command(History *history, const Launch *launch, unsigned reruns, Progress progress,
                    RepeatResult *result, GError **error);

/* Fails unless the user may ask for so many. */
bool repeat_check_count(int64_t reruns, GError **error);

/* Stores the finding in a recording that has ended, in place of an earlier one of its kind. */
bool repeat_store(History *history, const RepeatResult *result, GError **error);

/* What was looked at and what was not, for people. The caller frees it. */
char *repeat_summary(const RepeatResult *result);

#endif
