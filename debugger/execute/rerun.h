/* Runs a recording's command again, with the patterns and folds after some step switched off. */
#ifndef DEBUGGER_EXECUTE_RERUN_H
#define DEBUGGER_EXECUTE_RERUN_H

#include "debugger/execute/search.h"
#include "debugger/trials/trial.h"

typedef struct Rerun Rerun;

/* `recorded` says how `history` was made, and must outlive the result. It runs nothing. */
Rerun *rerun_new(History *history, const Launch *recorded, double seconds, TrialPulse pulse,
                 GError **error);
void rerun_free(Rerun *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rerun, rerun_free)

/* Some passes lower with a greedy driver, so that the compile fails without their patterns. This
 * finds those, by reruns from `step` on, and leaves them on from now. It returns their names, or
 * NULL after a failure. */
GStrv rerun_find_required_passes(Rerun *rerun, int64_t step, GError **error);

bool rerun_can_switch_off(const Rerun *rerun, const HistoryStep *step);

/* SEARCH_GOOD if the compile ended as the recorded one did, or better. Else SEARCH_UNTOLD or
 * SEARCH_STOP, with the cause in `error`, which is not NULL. */
SearchVerdict rerun_until(Rerun *rerun, int64_t step, GError **error);

/* What the last one left: its recording, and the file with its standard output. */
History *rerun_history(const Rerun *rerun);
const char *rerun_output(const Rerun *rerun);

#endif
