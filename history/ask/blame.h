/* Where an op or an operand comes from: the steps that made it so, back to the source line. */
#ifndef HISTORY_ASK_BLAME_H
#define HISTORY_ASK_BLAME_H

#include "history/ask/lineage.h"

typedef enum {
    HISTORY_BLAME_LOADED,
    HISTORY_BLAME_CREATED,
    HISTORY_BLAME_CHANGED,
    HISTORY_BLAME_MOVED,
    HISTORY_BLAME_REPLACED,
    HISTORY_BLAME_ERASED,
    HISTORY_BLAME_INCOMING, /* to an op that may pass a block argument its value */
} HistoryBlameKind;

typedef struct {
    HistoryBlameKind kind;
    int64_t step;
    int64_t cause; /* where `step` commits a conversion: the step that asked for this change */
    uint32_t op;   /* the one asked about, or an ancestor */
    const char *op_name;
    char *text;   /* the op after the step, or before it if the step removed it */
    char *detail; /* what changed, or what a new op came from; "" for nothing more. Raw */
    HistoryLocation location;
    uint32_t ancestor;      /* of an op that was created; otherwise, or if it has none, 0 */
    HistoryKinship kinship; /* to that ancestor */
    bool is_guess;          /* that ancestor is one, or `op` was reached through one */
} HistoryBlameEvent;

typedef struct {
    uint32_t op;
    int32_t operand; /* -1 for the whole op */
    int64_t step;
    char *title;
    GArray *events;     /* HistoryBlameEvent, newest first */
    char *value;        /* the name of the operand or argument asked about, or NULL */
    GArray *definition; /* the events of that value's op or block, up to `step` */
} HistoryBlame;

/* With `operand` -1, the op's whole life, later steps too; otherwise the steps up to target.step
 * that set that operand. It moves `cursor`, which should not be one whose mirror is on show. NULL
 * if there is no such op or operand, or after a failure. */
HistoryBlame *history_blame(History *history, HistoryCursor *cursor, HistoryTarget target,
                            int32_t operand, GError **error);
void history_blame_free(HistoryBlame *blame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HistoryBlame, history_blame_free)

const char *history_blame_word(HistoryBlameKind kind);

#endif
