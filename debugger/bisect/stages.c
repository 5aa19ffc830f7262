#include "debugger/bisect/stages.h"

#include "history/ask/passes.h"

#include <inttypes.h>

typedef struct {
    HistoryFrame frame;
    const HistoryFrame *first; /* of its name, which may be `frame` */
} Stage;

struct Stages {
    History *history;
    unsigned details;
    GPtrArray *in_order;  /* Stage *; it owns them */
    GHashTable *by_name;  /* the first HistoryFrame of each */
    GHashTable *by_title; /* the first of each, so that most other stages need no hash */
};

void stages_free(Stages *stages) {
    if (!stages)
        return;
    g_hash_table_unref(stages->by_name);
    g_hash_table_unref(stages->by_title);
    g_ptr_array_unref(stages->in_order);
    g_free(stages);
}

typedef struct {
    int64_t count;
    guint sum;
} Attempts;

/* The stage's first `most` patterns and folds up to step `last`. Their order does not count, as a
 * compiler may take it from addresses. */
static Attempts sum_attempts(History *history, const HistoryFrame *stage, int64_t last,
                             int64_t most) {
    Attempts attempts = {0};
    HistoryStep step;
    for (int64_t number = stage->first_step;
         number <= last && number != stage->end_step && attempts.count < most &&
         history_step(history, number, &step);
         number++) {
        if (!history_step_kind(step.rule.kind)->is_attempt)
            continue;
        attempts.count++;
        attempts.sum += g_str_hash(step.rule.name) ^ g_str_hash(step.rule.op_name);
    }
    return attempts;
}

static bool repeats(const Stages *stages, const HistoryFrame *model, int64_t last, History *history,
                    const HistoryFrame *stage) {
    Attempts wanted = sum_attempts(stages->history, model, last, G_MAXINT64);
    Attempts found = sum_attempts(history, stage, G_MAXINT64, wanted.count);
    return found.count == wanted.count && found.sum == wanted.sum;
}

/* False if the name is too coarse to tell it from another that does something else. */
static bool add_stage(Stages *stages, HistoryCursor *cursor, const HistoryFrame *stage) {
    g_autofree char *name = stage_name(stages->history, cursor, stage, stages->details);
    const HistoryFrame *first = g_hash_table_lookup(stages->by_name, name);
    Stage *added = g_new(Stage, 1);
    *added = (Stage){*stage, first ? first : &added->frame};
    g_ptr_array_add(stages->in_order, added);
    if (first)
        return (stages->details & STAGE_BY_ATTRIBUTES) ||
               (repeats(stages, first, G_MAXINT64, stages->history, stage) &&
                repeats(stages, stage, G_MAXINT64, stages->history, first));
    g_hash_table_insert(stages->by_name, g_steal_pointer(&name), &added->frame);
    g_autofree char *title = stage_title(stage);
    if (!g_hash_table_contains(stages->by_title, title))
        g_hash_table_insert(stages->by_title, g_steal_pointer(&title), &added->frame);
    return true;
}

static Stages *name_stages(History *history, int64_t last, unsigned details, Progress progress) {
    g_autoptr(Stages) stages = g_new(Stages, 1);
    *stages = (Stages){history, details, g_ptr_array_new_with_free_func(g_free),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                       g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(HistoryCursor) cursor = history_cursor_new(history);
    uint32_t added = 0;
    HistoryStep step;
    HistoryFrame stage;
    for (int64_t number = 0; number <= last && history_step(history, number, &step); number++) {
        if (!stage_around(history, step.frame.id, &stage) || stage.id == added ||
            !(history_step_kind(step.rule.kind)->is_attempt ||
              (stage.parent && history_step_has_changes(cursor, number))))
            continue;
        added = stage.id;
        if (!progress_at_step(progress, number) || !add_stage(stages, cursor, &stage))
            return NULL;
    }
    return g_steal_pointer(&stages);
}

Stages *stages_new(History *history, int64_t last, History *rerun, Progress progress,
                   GError **error) {
    static const unsigned choices[] = {STAGE_BY_ATTRIBUTES | STAGE_BY_FILE, STAGE_BY_ATTRIBUTES,
                                       STAGE_BY_FILE, 0};
    g_autoptr(GError) cause = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(choices) && progress_goes_on(progress); i++) {
        g_autoptr(Stages) stages = name_stages(history, last, choices[i], progress);
        if (!stages)
            continue;
        g_clear_error(&cause);
        if (stages_check(stages, rerun, last, &cause))
            return g_steal_pointer(&stages);
    }
    if (cause && progress_goes_on(progress))
        error_fail(error, "%s\nIf the compiler or its input has changed, record the compile again",
                   cause->message);
    else
        error_fail(error, "interrupted");
    return NULL;
}

const HistoryFrame *stages_find(const Stages *stages, History *rerun, HistoryCursor *cursor,
                                const HistoryFrame *stage, int64_t last) {
    g_autofree char *title = stage_title(stage);
    const HistoryFrame *found = g_hash_table_lookup(stages->by_title, title);
    if (!found || found->first_step > last)
        return NULL;
    g_autofree char *name = stage_name(rerun, cursor, stage, stages->details);
    found = g_hash_table_lookup(stages->by_name, name);
    return found && found->first_step <= last ? found : NULL;
}

static int add_to_count(GHashTable *counts, const HistoryFrame *model, int more) {
    int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, model)) + more;
    g_hash_table_insert(counts, (void *)model, GINT_TO_POINTER(count));
    return count;
}

bool stages_check(const Stages *stages, History *rerun, int64_t last, GError **error) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(rerun);
    g_autoptr(GHashTable) repeated = g_hash_table_new(NULL, NULL);
    HistoryFrame stage;
    for (uint32_t id = 1; stage_around(rerun, id, &stage); id++) {
        const HistoryFrame *model =
            stage.id == id ? stages_find(stages, rerun, cursor, &stage, last) : NULL;
        if (model && repeats(stages, model, last, rerun, &stage))
            add_to_count(repeated, model, 1);
    }
    for (guint i = 0; i < stages->in_order->len; i++) {
        const Stage *wanted = stages->in_order->pdata[i];
        const HistoryFrame *model = &wanted->frame;
        if (model->first_step > last || add_to_count(repeated, wanted->first, -1) >= 0)
            continue;
        g_autofree char *title = stage_title(model);
        return error_fail(error,
                          "the rerun does not match the recording: it does not repeat %s, which "
                          "begins at step %" PRId64,
                          title, model->first_step);
    }
    return true;
}
