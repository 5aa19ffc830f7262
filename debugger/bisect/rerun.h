/* Runs a recording's command again, with the patterns and folds after some step switched off, or
 * with one pass left out after it. Each rerun is an experiment (debugger/live/experiment.h), whose
 * files stay until the next. */
#ifndef DEBUGGER_BISECT_RERUN_H
#define DEBUGGER_BISECT_RERUN_H

#include "debugger/bisect/search.h"
#include "debugger/trials/trial.h"

typedef struct Rerun Rerun;

/* `recorded` says how `history` was made, and must outlive the result. It runs nothing. */
Rerun *rerun_new(History *history, const Launch *recorded, double seconds, Progress progress,
                 GError **error);
void rerun_free(Rerun *rerun);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Rerun, rerun_free)

/* Puts back the files that the last rerun changed. rerun_free does too, but cannot fail. */
bool rerun_undo(Rerun *rerun, GError **error);

/* Call this first. It fails unless an unaltered rerun repeats the recording up to step `last`. */
bool rerun_check(Rerun *rerun, int64_t last, GError **error);

/* Some passes lower with a greedy driver, so that the compile fails without their patterns. This
 * finds those, by reruns from `step` on, and leaves them on from now. It returns their names, or
 * NULL after a failure. */
GStrv rerun_find_required_passes(Rerun *rerun, int64_t step, GError **error);

/* The passes (const char *, the history's) that change the IR within `limits`, which are steps, in
 * ways that cannot be switched off one by one. The last to run comes first. */
GPtrArray *rerun_list_whole_passes(const Rerun *rerun, SearchRange limits);

/* From now on every pattern and fold runs, and a rerun leaves out the later runs of this pass.
 * `name` must outlive `rerun`. */
void rerun_omit_pass(Rerun *rerun, const char *name);

bool rerun_can_switch_off(const Rerun *rerun, const HistoryStep *step);

/* Whether a rerun can have all up to `step`, and nothing after it that can be switched off. */
bool rerun_can_end_at(const Rerun *rerun, const HistoryStep *step);

/* SEARCH_GOOD if the compile repeated the recording up to `step`, and ended as well as that or
 * better. Else SEARCH_UNTOLD or SEARCH_STOP, with the cause in `error`, which is not NULL. */
SearchVerdict rerun_until(Rerun *rerun, int64_t step, GError **error);

/* What the last one left: its recording, and the file with its standard output. */
History *rerun_history(const Rerun *rerun);
const char *rerun_output(const Rerun *rerun);
/* For a test of those. */
char *const *rerun_test_environment(const Rerun *rerun);

#endif
