/* What changed from one step of a recording to another: two cursors and their difference. */
#ifndef HISTORY_CHANGE_H
#define HISTORY_CHANGE_H

#include "history/store/cursor.h"
#include "ir/print/diff.h"

typedef struct {
    History *history;
    HistoryCursor *before, *after;

    /* Set by history_change_seek. */
    IrDiff diff;
    IrDiffSummary summary;
    const IrOp *root; /* in diff.after: the top of the IR that step `to` worked on */
    GArray *nodes;    /* uint32_t: the ops and blocks that the edits in between name */
} HistoryChange;

HistoryChange *history_change_new(History *history);
void history_change_free(HistoryChange *change);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryChange, history_change_free)

/* Either step may be the earlier. `style` is as for ir_diff_summarize. False after a failure. */
bool history_change_seek(HistoryChange *change, int64_t from, int64_t to, const IrStyle *style);

/* What `step` changed. A load changes nothing: it is compared with itself. */
bool history_change_seek_step(HistoryChange *change, int64_t step, const IrStyle *style);

/* The top of the IR that `step` worked on, in the mirror of that step. NULL after a failure. */
const IrOp *history_root(History *history, const Ir *ir, int64_t step);

#endif
