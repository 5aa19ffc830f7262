/* The stages of a recording that changed its IR, by name: see debugger/step_name.h. Stages that
 * have one name do the same, so the first stands for all. */
#ifndef DEBUGGER_BISECT_STAGES_H
#define DEBUGGER_BISECT_STAGES_H

#include "debugger/step_name.h"
#include "ir/progress.h"

typedef struct Stages Stages;

/* Those of `history` that begin by step `last`, under the most exact names that hold in `rerun`,
 * which was not altered. It fails if that did other things. */
Stages *stages_new(History *history, int64_t last, History *rerun, Progress progress,
                   GError **error);
void stages_free(Stages *stages);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Stages, stages_free)

/* The recorded stage that a rerun's `stage` repeats, if it begins by step `last`; or NULL. */
const HistoryFrame *stages_find(const Stages *stages, History *rerun, HistoryCursor *cursor,
                                const HistoryFrame *stage, int64_t last);

/* Fails unless `rerun` has the recording's patterns and folds up to step `last`. */
bool stages_check(const Stages *stages, History *rerun, int64_t last, GError **error);

#endif
