#include "history/ask/passes.h"

#include "history/ask/pass_tree.h"
#include "history/store/findings.h"

/* A pass is slow if it takes that long, and that share of all passes' time. */
enum { SLOW_NANOSECONDS = 100000000, SLOW_PERCENT = 5 };

typedef struct {
    History *history;
    const GPtrArray *findings;
    GHashTable *branches;
    GPtrArray *passes;
    const char *run_symbol;
    GHashTable *totals; /* by dialect, after the last row */
    int64_t ops;        /* their sum */
} Table;

static void free_pass(void *element) {
    HistoryPass *pass = element;
    g_hash_table_unref(pass->dialects);
    g_array_unref(pass->changing_frames);
    g_clear_pointer(&pass->only_on, g_ptr_array_unref);
    g_free(pass);
}

static void add_counts(Table *table, const GArray *counts) {
    for (guint i = 0; counts && i < counts->len; i++) {
        DialectCount one = g_array_index(counts, DialectCount, i);
        history_dialect_add(table->totals, one.dialect, one.count);
        table->ops += one.count;
    }
}

static void add_time(int64_t *sum, int64_t nanoseconds) {
    *sum += CLAMP(nanoseconds, 0, INT64_MAX - *sum);
}

static void count_findings(const Table *table, const HistoryFrame *frame, HistoryPass *pass) {
    for (guint i = 0; i < table->findings->len; i++) {
        const HistoryFinding *finding = table->findings->pdata[i];
        int64_t anchor = history_finding_anchor(finding);
        if (finding->step == HISTORY_NONE && finding->frame
                ? history_frame_holds(table->history, frame->id, finding->frame)
                : anchor >= frame->first_step && anchor <= pass->last_step)
            ++*(finding->is_error ? &pass->errors : &pass->warnings);
    }
}

static void add_call(Table *table, const PassCall *call, const HistoryFrame *frame,
                     HistoryPass *pass) {
    pass->failed |= frame->outcome == WIRE_OUTCOME_FAILURE;
    if (call->has_changed)
        g_array_append_val(pass->changing_frames, frame->id);
    if (call->has_changed && pass->first_change == HISTORY_NONE)
        pass->first_change = frame->first_step;
    add_time(&pass->nanoseconds, frame->nanoseconds);
    HistoryStep step;
    for (int64_t number = frame->first_step;
         number <= call->last_step && history_step(table->history, number, &step); number++) {
        pass->steps += !step.frame.auxiliary;
        if (frame->nanoseconds == HISTORY_NONE)
            add_time(&pass->nanoseconds, step.nanoseconds);
    }
    count_findings(table, frame, pass);
    add_counts(table, call->shift);
}

/* Adds the time of the pipeline's passes. Returns whether one of them failed. */
static bool sum_pipeline(History *history, const PassPipeline *pipeline, int64_t *nanoseconds) {
    bool has_failed = false;
    HistoryFrame frame;
    for (guint i = 0; i < pipeline->calls->len; i++) {
        if (!history_frame(history, ((const PassCall *)pipeline->calls->pdata[i])->frame, &frame))
            continue;
        add_time(nanoseconds, frame.nanoseconds);
        has_failed |= frame.outcome == WIRE_OUTCOME_FAILURE;
    }
    for (guint i = 0; i < pipeline->nested->len; i++)
        has_failed |= sum_pipeline(history, pipeline->nested->pdata[i], nanoseconds);
    return has_failed;
}

/* What is left of a call whose inner passes have rows of their own. */
static void add_rest_of_call(Table *table, const PassCall *call, const HistoryFrame *frame,
                             HistoryPass *pass) {
    int64_t inner_nanoseconds = 0;
    bool has_inner_failure = sum_pipeline(table->history, call->inner, &inner_nanoseconds);
    pass->failed |= frame->outcome == WIRE_OUTCOME_FAILURE && !has_inner_failure;
    add_time(&pass->nanoseconds, MAX(frame->nanoseconds, 0) - inner_nanoseconds);
}

static void add_row(Table *table, const GPtrArray *calls, bool lists_inner, GPtrArray *only_on) {
    HistoryPass *pass = g_new(HistoryPass, 1);
    *pass = (HistoryPass){.run_symbol = table->run_symbol,
                          .only_on = only_on ? g_ptr_array_ref(only_on) : NULL,
                          .first_change = HISTORY_NONE,
                          .times = calls->len,
                          .ops_before = table->ops,
                          .changing_frames = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                          .dialects = g_hash_table_new(NULL, NULL)};
    g_ptr_array_add(table->passes, pass);
    for (guint i = 0; i < calls->len; i++) {
        const PassCall *call = calls->pdata[i];
        HistoryFrame frame = {0};
        history_frame(table->history, call->frame, &frame);
        bool is_rest = lists_inner && call->inner;
        if (i == 0) {
            pass->first_step = is_rest ? call->last_step : frame.first_step;
            pass->options = frame.detail ? frame.detail : "";
        }
        pass->name = call->name;
        pass->run = frame.run;
        pass->last_step = call->last_step;
        pass->is_partly_timed |= frame.nanoseconds == HISTORY_NONE;
        (is_rest ? add_rest_of_call : add_call)(table, call, &frame, pass);
    }
    pass->ops_after = table->ops;
    GHashTableIter each;
    g_hash_table_iter_init(&each, table->totals);
    for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);)
        g_hash_table_insert(pass->dialects, dialect, count);
}

static void list_pipelines(Table *table, const GPtrArray *pipelines, GPtrArray *only_on);

/* `calls` are one pass on several ops. */
static void list_calls(Table *table, const GPtrArray *calls, GPtrArray *only_on) {
    g_autoptr(GPtrArray) inner = g_ptr_array_new();
    bool has_inner_edits = false;
    for (guint i = 0; i < calls->len; i++) {
        const PassCall *call = calls->pdata[i];
        if (call->inner)
            g_ptr_array_add(inner, call->inner);
        has_inner_edits |= call->inner && call->has_edits;
    }
    if (has_inner_edits)
        list_pipelines(table, inner, only_on);
    add_row(table, calls, has_inner_edits, only_on);
}

/* Pipelines that run the same passes, though some may stop early. */
typedef struct {
    const PassPipeline *longest;
    GPtrArray *members;
} Group;

static void clear_group(void *group) {
    g_ptr_array_unref(((Group *)group)->members);
}

/* With `branches`, the symbol of the first op inside that is one of those. Two releases may nest
 * the passes on a kernel differently, and both then list each kernel's passes together. */
static const char *symbol_of(const Table *table, const PassPipeline *pipeline) {
    if (!table->branches)
        return pipeline->symbol;
    for (guint i = 0; i < pipeline->nested->len + pipeline->calls->len; i++) {
        const PassPipeline *inner =
            i < pipeline->nested->len
                ? pipeline->nested->pdata[i]
                : ((const PassCall *)pipeline->calls->pdata[i - pipeline->nested->len])->inner;
        const char *symbol = inner ? symbol_of(table, inner) : NULL;
        if (symbol && g_hash_table_contains(table->branches, symbol))
            return symbol;
    }
    return pipeline->symbol;
}

static bool start_alike(const Table *table, const PassPipeline *one, const PassPipeline *other) {
    if (table->branches && g_hash_table_lookup(table->branches, symbol_of(table, one)) !=
                               g_hash_table_lookup(table->branches, symbol_of(table, other)))
        return false;
    for (guint i = 0; i < MIN(one->calls->len, other->calls->len); i++)
        if (!g_str_equal(((const PassCall *)one->calls->pdata[i])->name,
                         ((const PassCall *)other->calls->pdata[i])->name))
            return false;
    return true;
}

static void join_group(const Table *table, GArray *groups, const PassPipeline *pipeline) {
    guint index = 0;
    while (index < groups->len &&
           !start_alike(table, g_array_index(groups, Group, index).longest, pipeline))
        index++;
    if (index == groups->len)
        g_array_append_vals(groups, &(Group){pipeline, g_ptr_array_new()}, 1);
    Group *group = &g_array_index(groups, Group, index);
    g_ptr_array_add(group->members, (void *)pipeline);
    if (pipeline->calls->len > group->longest->calls->len)
        group->longest = pipeline;
}

static void list_group(Table *table, const Group *group, GPtrArray *only_on) {
    g_autofree guint *listed = g_new0(guint, group->members->len); /* of each one's `nested` */
    for (guint position = 0; position <= group->longest->calls->len; position++) {
        g_autoptr(GPtrArray) nested = g_ptr_array_new();
        g_autoptr(GPtrArray) calls = g_ptr_array_new();
        for (guint i = 0; i < group->members->len; i++) {
            const PassPipeline *member = group->members->pdata[i];
            while (listed[i] < member->nested->len &&
                   ((const PassPipeline *)member->nested->pdata[listed[i]])->position == position)
                g_ptr_array_add(nested, member->nested->pdata[listed[i]++]);
            if (position < member->calls->len)
                g_ptr_array_add(calls, member->calls->pdata[position]);
        }
        list_pipelines(table, nested, only_on);
        if (calls->len)
            list_calls(table, calls, only_on);
    }
}

static GPtrArray *symbols_of(const Table *table, const Group *group) {
    GPtrArray *symbols = g_ptr_array_new();
    for (guint i = 0; i < group->members->len; i++)
        g_ptr_array_add(symbols, (void *)symbol_of(table, group->members->pdata[i]));
    return symbols;
}

/* `pipelines` stand at the same place, on different ops. Those that run the same passes share
 * their rows, and the others follow them. */
static void list_pipelines(Table *table, const GPtrArray *pipelines, GPtrArray *only_on) {
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    g_array_set_clear_func(groups, clear_group);
    for (guint i = 0; i < pipelines->len; i++)
        join_group(table, groups, pipelines->pdata[i]);
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        g_autoptr(GPtrArray) symbols = groups->len > 1 ? symbols_of(table, group) : NULL;
        list_group(table, group, symbols ? symbols : only_on);
    }
}

static void mark_slow_passes(const GPtrArray *passes) {
    int64_t total = 0;
    for (guint i = 0; i < passes->len; i++)
        add_time(&total, ((const HistoryPass *)passes->pdata[i])->nanoseconds);
    for (guint i = 0; i < passes->len; i++) {
        HistoryPass *pass = passes->pdata[i];
        pass->is_slow = pass->nanoseconds >= MAX(SLOW_NANOSECONDS, total / 100 * SLOW_PERCENT);
    }
}

GPtrArray *history_pipeline(History *history, HistoryCursor *cursor, const GPtrArray *findings) {
    g_autoptr(GPtrArray) runs = pass_tree_read(history, cursor);
    return runs ? history_pipeline_of(history, runs, findings, NULL) : NULL;
}

GPtrArray *history_pipeline_of(History *history, const GPtrArray *runs, const GPtrArray *findings,
                               GHashTable *branches) {
    GPtrArray *passes = g_ptr_array_new_with_free_func(free_pass);
    for (guint i = 0; i < runs->len; i++) {
        const PassPipeline *run = runs->pdata[i];
        g_autoptr(GHashTable) totals = g_hash_table_new(NULL, NULL);
        g_autoptr(GPtrArray) alone = g_ptr_array_new();
        Table table = {history, findings, branches, passes, run->symbol, totals, 0};
        add_counts(&table, run->initial);
        g_ptr_array_add(alone, (void *)run);
        list_pipelines(&table, alone, NULL);
    }
    mark_slow_passes(passes);
    return passes;
}

bool history_has_passes(History *history, guint count) {
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    HistoryFrame frame;
    for (uint32_t id = 1; g_hash_table_size(names) < count && history_frame(history, id, &frame);
         id++)
        if (pass_tree_holds(history, &frame))
            g_hash_table_add(names, (void *)frame.name);
    return g_hash_table_size(names) >= count;
}

static bool find_change(void *found, G_GNUC_UNUSED int64_t step, const IrEdit *edit) {
    *(bool *)found = ir_edit_is_change(edit->kind);
    return !*(bool *)found;
}

bool history_step_has_changes(HistoryCursor *cursor, int64_t step) {
    bool has_edits = false;
    return !history_scan_edits(cursor, step, step, find_change, &has_edits) || has_edits;
}

bool history_step_is_idle(HistoryCursor *cursor, const HistoryStep *step) {
    return step->rule.kind == WIRE_STEP_PASS && step->frame.first_step == step->number &&
           step->frame.outcome == WIRE_OUTCOME_SUCCESS && step->verdict != WIRE_INVALID &&
           !history_step_has_changes(cursor, step->number);
}

static int compare_counts(const void *left, const void *right, void *counts) {
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    int more = history_dialect_count(counts, b) - history_dialect_count(counts, a);
    return more ? more : strcmp(a, b);
}

GPtrArray *history_dialects_by_count(GHashTable *counts) {
    GPtrArray *dialects = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, counts);
    for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);)
        if (count)
            g_ptr_array_add(dialects, dialect);
    g_ptr_array_sort_with_data(dialects, compare_counts, counts);
    return dialects;
}
