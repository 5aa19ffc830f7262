/* The remarks and warnings that the compiler emitted. Its errors are findings. */
#ifndef HISTORY_ASK_REMARKS_H
#define HISTORY_ASK_REMARKS_H

#include "history/store/evidence.h"
#include "ir/model.h"

typedef struct {
    const HistoryDiagnostic *diagnostic; /* its notes follow it */
    guint note_count;
} HistoryRemark;

typedef struct {
    GArray *diagnostics;
    GArray *list; /* HistoryRemark, in the order of their steps */
} HistoryRemarks;

HistoryRemarks history_remarks(History *history);
void history_remarks_clear(HistoryRemarks *remarks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HistoryRemarks, history_remarks_clear)

/* Keeps those that are about `op` or an op inside it, or that stand at the location of one, as do
 * those about the ops that it came from and became. */
void history_remarks_keep_near(HistoryRemarks *remarks, const Ir *ir, const IrOp *op);

#endif
