/* A copy of one op that outlasts a seek, and how two copies of it differ. For blame. */
#ifndef HISTORY_ASK_SNAPSHOT_H
#define HISTORY_ASK_SNAPSHOT_H

#include "ir/model.h"

typedef struct {
    uint32_t id, block, flags;
    const IrForm *form;
    const char *parent_name;
    IrLocation location;
    IrStamp stamp;
    uint32_t *refs;
    GPtrArray *names; /* of `refs` */
    char *text;
    char *replacements; /* "%a, %b" while a conversion has marked it; else "" */
} HistorySnapshot;

/* NULL if `ir` is NULL or lacks the op. */
HistorySnapshot *history_snapshot(const Ir *ir, uint32_t id);
void history_snapshot_free(HistorySnapshot *snapshot);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistorySnapshot, history_snapshot_free)

/* One line for each operand, successor, type and attribute that differs; "" if none does. */
char *history_snapshot_changes(IrTerms *terms, const HistorySnapshot *before,
                               const HistorySnapshot *after);

/* Where `value` is among the operands, at `preferred` if it is there; -1 if it is not. */
int32_t history_snapshot_find(const HistorySnapshot *snapshot, uint32_t value, int32_t preferred);

#endif
