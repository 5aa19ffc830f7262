/* The passes of a recording as they nest: a pipeline on an op runs passes on that op, and between
 * them pipelines on the ops inside it. A pass may run a pipeline of its own. */
#ifndef HISTORY_ASK_PASS_TREE_H
#define HISTORY_ASK_PASS_TREE_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

typedef struct {
    const char *dialect; /* interned */
    int count;
} DialectCount;

typedef struct PassPipeline PassPipeline;

/* One pass on one op. */
typedef struct {
    uint32_t frame;
    const char *name;
    int64_t last_step;
    bool has_edits;
    /* If it made no edit itself: the passes that it ran, or NULL for none. */
    PassPipeline *inner;
    /* If it has no `inner`: whether its op ended up different, and the DialectCounts that it added
     * or took, or NULL for none. */
    bool has_changed;
    GArray *shift;
} PassCall;

struct PassPipeline {
    uint32_t op;
    const char *symbol; /* at or around the op, or "" */
    const PassPipeline *outer;
    guint position;    /* how many calls of `outer` came before it */
    GPtrArray *calls;  /* PassCall * */
    GPtrArray *nested; /* PassPipeline *, by position */
    GArray *initial;   /* of a run's pipeline: the DialectCounts before its first pass */
};

/* A PassPipeline * for each top-level run that has a pass. It moves `cursor`, and gives NULL if a
 * seek gave up. */
GPtrArray *pass_tree_read(History *history, HistoryCursor *cursor);

/* Whether it is a pass that ran on the user's IR. */
bool pass_tree_holds(History *history, const HistoryFrame *frame);

#endif
