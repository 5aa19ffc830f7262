/* The remarks and warnings that the compiler emitted. Its errors are findings. */
#ifndef HISTORY_ASK_REMARKS_H
#define HISTORY_ASK_REMARKS_H

#include "history/ask/resolve.h"
#include "history/store/evidence.h"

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

/* Keeps those that are about a target or an op inside it, or that stand at the location of one, as
 * do those about the ops that it came from and became. `cursor` moves to each target's step. */
void history_remarks_keep_near(HistoryRemarks *remarks, HistoryCursor *cursor,
                               const HistoryTarget *targets, guint count);

/* `place` is from history_parse_place. */
void history_remarks_keep_at(HistoryRemarks *remarks, HistoryLocation place);

#endif
