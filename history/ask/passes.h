/* What each pass of a pipeline did to the IR. */
#ifndef HISTORY_ASK_PASSES_H
#define HISTORY_ASK_PASSES_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

/* One pass of the pipeline, with the passes that it ran itself. If it changed the IR only through
 * those, they get rows, and its own row follows with the time that is left. A pass that is nested
 * on functions is one row for them all, and its counts are as if the rows had run in their order.
 */
typedef struct {
    const char *name;
    const char *options; /* the pass as --pass-pipeline takes it, where it first ran */
    uint32_t run;
    const char *run_symbol; /* of the run's top op, or "" */
    /* Where ops got different pipelines: the symbols (const char *) of those that got this one.
     * The rows of one pipeline share the array. Otherwise NULL. */
    GPtrArray *only_on;
    int64_t first_step;   /* its first */
    int64_t first_change; /* the first step of the first op that it changed, or HISTORY_NONE */
    int64_t last_step;
    int64_t times;        /* the ops that it ran on */
    int64_t nanoseconds;  /* all that the compiler spent in it; 0 if nothing was timed */
    bool is_partly_timed; /* only its steps were: it still runs, or the recording is older */
    bool is_slow;         /* enough to be worth showing even if it changed nothing */
    int64_t steps, errors, warnings;
    int64_t ops_before, ops_after;
    bool failed;
    GArray *changing_frames; /* uint32_t: its frames in which the IR changed */
    GHashTable *dialects;    /* the count of ops after it (GINT_TO_POINTER), by interned dialect */
} HistoryPass;

/* HistoryPass *, in order. `findings` are HistoryFinding *. It moves `cursor`, and gives NULL if a
 * seek gave up. */
GPtrArray *history_pipeline(History *history, HistoryCursor *cursor, const GPtrArray *findings);

/* The same from the runs of pass_tree_read. `branches` may give a number to some symbols, by name.
 * Ops with different numbers then get rows of their own, as if their pipelines differed. */
GPtrArray *history_pipeline_of(History *history, const GPtrArray *runs, const GPtrArray *findings,
                               GHashTable *branches);

/* Whether the recording has at least that many different passes. It reads no IR. */
bool history_has_passes(History *history, guint count);

/* Whether the IR differs after `step`. `cursor` does not move. */
bool history_step_has_changes(HistoryCursor *cursor, int64_t step);

/* Whether `step` is all of a pass that ended well and changed nothing. `cursor` does not move. */
bool history_step_is_idle(HistoryCursor *cursor, const HistoryStep *step);

/* The dialects of such a table that have a count, the largest first. */
GPtrArray *history_dialects_by_count(GHashTable *counts);

static inline int history_dialect_count(GHashTable *counts, const char *dialect) {
    return GPOINTER_TO_INT(g_hash_table_lookup(counts, dialect));
}

static inline void history_dialect_add(GHashTable *counts, const char *dialect, int count) {
    g_hash_table_insert(counts, (void *)dialect,
                        GINT_TO_POINTER(history_dialect_count(counts, dialect) + count));
}

#endif
