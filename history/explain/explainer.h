/* Works out a recording's findings, and keeps the stored ones up to date while it grows. */
#ifndef HISTORY_EXPLAIN_EXPLAINER_H
#define HISTORY_EXPLAIN_EXPLAINER_H

#include "history/store/backtraces.h"
#include "history/store/findings.h"
#include "ir/model.h"

typedef struct Explainer Explainer;

Explainer *explainer_new(History *history);
void explainer_free(Explainer *explainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explainer, explainer_free)

/* Steps that repeat with no progress; history/explain/loop_watch.h finds them. */
typedef struct {
    uint32_t frame; /* a driver's, or that of a pass which calls one again and again */
    int64_t last_step;
    uint32_t period;  /* steps in one cycle; 0 for no loop */
    int64_t growth;   /* the ops that one cycle adds */
    bool is_drifting; /* types or attributes differ from cycle to cycle */
} ExplainerLoop;

/* The next update reports it. It is withdrawn if its frame ends after all. */
void explainer_add_loop(Explainer *explainer, ExplainerLoop loop);

/* One of the command's compilers has exited with a failure, whatever the command's own status. */
void explainer_note_failed_process(Explainer *explainer);

/* Call it after a commit. While nothing is wrong it costs a few queries, and reads no IR. */
void explainer_update(Explainer *explainer);

/* The last update, which also makes the severities final. `exit_status` is for HISTORY_FINISHED. */
void explainer_finish(Explainer *explainer, HistoryState state, int exit_status);

/* Like history_findings, but works them out afresh if the recording is not whole. */
GPtrArray *explainer_findings(History *history);

/* What is invalid about `op` in `ir`, the IR after `step`, and with `nested` about the ops inside
 * it too, as the notes of a finding. It is the explainer's, as the next is. */
const HistoryFinding *explainer_faults(Explainer *explainer, const Ir *ir, const HistoryStep *step,
                                       const IrOp *op, bool nested);
/* Where a live compiler is now. */
const HistoryFinding *explainer_whereabouts(Explainer *explainer, const Backtrace *backtrace);

/* Formats 1 and 2 store no facts. This works them out for each of `findings` that the recording
 * alone is enough to explain again. */
void explainer_recover_facts(History *history, const GPtrArray *findings);

#endif
