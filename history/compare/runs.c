#include "history/compare/runs.h"

#include "history/ask/pass_tree.h"
#include "history/compare/options.h"

/* What two runs pair by, the surest first. An autotuner compiles one symbol many times. */
typedef enum { BY_RESULT, BY_INPUT, BY_SYMBOL, BY_ORDER, PAIRINGS } Pairing;

/* One side's run. */
typedef struct {
    uint32_t number;
    int64_t first_step, last_step;
    const char *symbol; /* interned */
    GPtrArray *passes;  /* const HistoryPass * */
    GArray *translated; /* CompareTranslated */
    uint64_t keys[PAIRINGS];
    uint64_t start, end; /* its first and last IR, with their lines */
    bool is_paired;
} Run;

static void clear_run(void *run) {
    g_ptr_array_unref(((Run *)run)->passes);
    g_array_unref(((Run *)run)->translated);
}

static const char *first_symbol(const IrOp *root) {
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (*op->form->symbol)
            return op->form->symbol;
    return "";
}

static uint64_t key_of_ir(const ComparePipelines *pipelines, int side, int64_t step,
                          uint64_t *with_lines) {
    const Ir *ir;
    const IrOp *root = compare_root(pipelines, side, step, &ir);
    uint64_t key = (uintptr_t)g_intern_string(first_symbol(root));
    uint64_t lines = 0;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        key = vocabulary_mix(key, vocabulary_op(pipelines->vocabulary, side, op->form)->key.detail);
        lines = vocabulary_mix(lines, vocabulary_line(pipelines->vocabulary, side, op));
    }
    *with_lines = vocabulary_mix(key, lines);
    return key;
}

/* Compiles take turns, so one with several pass managers may lie in several runs, cut wherever
 * another thread or process came between. Each part starts with the IR that the one before left. */
static GArray *join_parts(const GArray *parts) {
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_array_set_clear_func(runs, clear_run);
    g_autoptr(GHashTable) open = /* indices in `runs`, by Run.end */
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < parts->len; i++) {
        Run *part = &g_array_index(parts, Run, i);
        GQueue *earlier = g_hash_table_lookup(open, &part->start);
        guint at =
            earlier && earlier->length ? GPOINTER_TO_UINT(g_queue_pop_head(earlier)) : runs->len;
        if (at == runs->len) {
            g_array_append_val(runs, *part);
        } else {
            Run *run = &g_array_index(runs, Run, at);
            run->last_step = part->last_step;
            run->keys[BY_RESULT] = part->keys[BY_RESULT];
            g_ptr_array_extend(run->passes, part->passes, NULL, NULL);
            g_array_append_vals(run->translated, part->translated->data, part->translated->len);
            clear_run(part);
        }
        /* A run that has changed nothing may be followed by another compile of the same input. */
        if (part->end == g_array_index(runs, Run, at).start)
            continue;
        if (!g_hash_table_contains(open, &part->end))
            g_hash_table_insert(open, &part->end, g_queue_new());
        g_queue_push_tail(g_hash_table_lookup(open, &part->end), GUINT_TO_POINTER(at));
    }
    return runs;
}

/* `places` has the index of each run, plus 1, by its number. */
static void read_translated(const ComparePipelines *pipelines, int side, GArray *runs,
                            GHashTable *places) {
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(pipelines->histories[side], id, &frame); id++) {
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(frame.run)));
        if (frame.kind != WIRE_FRAME_TRANSLATION || !place || frame.first_step == 0)
            continue;
        const Run *run = &g_array_index(runs, Run, place - 1);
        const Ir *ir;
        if (compare_root(pipelines, side, run->last_step, &ir) && !ir_op(ir, frame.op))
            g_array_append_vals(run->translated,
                                &(CompareTranslated){frame.op, frame.first_step - 1}, 1);
    }
}

static GArray *read_runs(const ComparePipelines *pipelines, int side) {
    History *history = pipelines->histories[side];
    g_autoptr(GArray) runs = g_array_new(FALSE, FALSE, sizeof(Run));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL); /* index + 1, by number */
    HistoryStep step;
    for (int64_t number = 0; history_step(history, number, &step); number++) {
        void *key = GUINT_TO_POINTER(step.frame.run);
        if (step.frame.auxiliary)
            continue;
        if (!g_hash_table_contains(places, key)) {
            const Ir *ir;
            Run run = {.number = step.frame.run,
                       .first_step = number,
                       .passes = g_ptr_array_new(),
                       .translated = g_array_new(FALSE, FALSE, sizeof(CompareTranslated))};
            run.symbol = g_intern_string(first_symbol(compare_root(pipelines, side, number, &ir)));
            g_hash_table_insert(places, key, GUINT_TO_POINTER(g_array_append_val(runs, run)->len));
        }
        g_array_index(runs, Run, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)) - 1).last_step =
            number;
    }
    for (guint i = 0; i < pipelines->tables[side]->len; i++) {
        HistoryPass *pass = pipelines->tables[side]->pdata[i];
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, GUINT_TO_POINTER(pass->run)));
        if (place)
            g_ptr_array_add(g_array_index(runs, Run, place - 1).passes, pass);
    }
    for (guint i = 0; i < runs->len; i++) {
        Run *run = &g_array_index(runs, Run, i);
        run->keys[BY_INPUT] = key_of_ir(pipelines, side, run->first_step, &run->start);
        run->keys[BY_RESULT] = key_of_ir(pipelines, side, run->last_step, &run->end);
        run->keys[BY_SYMBOL] = (uintptr_t)run->symbol;
    }
    read_translated(pipelines, side, runs, places);
    return join_parts(runs);
}

static void free_lines(void *element) {
    CompareLine *line = element;
    for (int level = 0; level < LEVEL_COUNT; level++) {
        for (CompareSpan *span; (span = line->spans[level]); g_free(span)) {
            line->spans[level] = span->earlier;
            g_slist_free(span->others);
        }
    }
    g_free(line);
}

static void free_run(void *element) {
    CompareRun *run = element;
    g_ptr_array_unref(run->passes);
    g_hash_table_unref(run->lines);
    g_array_unref(run->translated[0]);
    g_array_unref(run->translated[1]);
    g_free(run);
}

static GArray *pass_keys(const Run *run) {
    GArray *keys = g_array_new(FALSE, FALSE, sizeof(AlignKey));
    for (guint i = 0; run && i < run->passes->len; i++) {
        const HistoryPass *pass = run->passes->pdata[i];
        guint branch = pass->only_on ? g_str_hash(pass->only_on->pdata[0]) : 0;
        g_array_append_vals(keys,
                            &(AlignKey){(uintptr_t)g_intern_string(pass->name),
                                        vocabulary_mix(g_str_hash(pass->options), branch)},
                            1);
    }
    return keys;
}

static ComparePass *add_pass(CompareRun *run, const char *name, const int64_t steps[2]) {
    ComparePass *pass = g_new(ComparePass, 1);
    *pass = (ComparePass){.name = name, .run = run, .steps = {steps[0], steps[1]}};
    g_ptr_array_add(run->passes, pass);
    return pass;
}

static CompareChange change_of(const HistoryPass *const sides[2]) {
    if (!sides[0] || !sides[1])
        return sides[0] ? COMPARE_REMOVED : COMPARE_ADDED;
    g_autoptr(GArray) options = compare_options(sides[0]->options, sides[1]->options);
    return options->len ? COMPARE_OPTIONS : COMPARE_SAME;
}

/* A compile that ended early has not dropped the passes that it never came to. */
static void note_unreached(const ComparePipelines *pipelines, CompareRun *run, int side) {
    History *history = pipelines->histories[side];
    if (compare_ending(history) == COMPARE_ENDED_WELL ||
        (run->last_steps[side] != HISTORY_NONE &&
         run->last_steps[side] < history_last_step(history)))
        return;
    for (guint i = run->passes->len - 1; i > 0; i--) {
        ComparePass *pass = run->passes->pdata[i];
        if (pass->sides[side])
            return;
        pass->change = COMPARE_UNREACHED;
    }
}

/* Either side may be NULL. */
static void add_run(ComparePipelines *pipelines, const Run *const sides[2]) {
    CompareRun *run = g_new(CompareRun, 1);
    *run = (CompareRun){.symbol = sides[sides[1] != NULL]->symbol,
                        .passes = g_ptr_array_new_with_free_func(g_free),
                        .lines = g_hash_table_new_full(NULL, NULL, NULL, free_lines)};
    g_ptr_array_add(pipelines->runs, run);
    for (int side = 0; side < 2; side++) {
        run->numbers[side] = sides[side] ? (int64_t)sides[side]->number : HISTORY_NONE;
        run->first_steps[side] = sides[side] ? sides[side]->first_step : HISTORY_NONE;
        run->last_steps[side] = sides[side] ? sides[side]->last_step : HISTORY_NONE;
        run->translated[side] = sides[side] ? g_array_ref(sides[side]->translated)
                                            : g_array_new(FALSE, FALSE, sizeof(CompareTranslated));
    }
    ComparePass *pass = add_pass(run, "the input", run->first_steps);
    g_autoptr(GArray) first = pass_keys(sides[0]);
    g_autoptr(GArray) second = pass_keys(sides[1]);
    g_autoptr(GArray) pairs = align_lists(first, second);
    for (guint i = 0; i < pairs->len; i++) {
        pass = add_pass(run, NULL, pass->steps);
        for (int side = 0; side < 2; side++) {
            int32_t at = g_array_index(pairs, AlignPair, i).at[side];
            if (at < 0 || !sides[side])
                continue;
            pass->sides[side] = sides[side]->passes->pdata[at];
            pass->name = pass->sides[side]->name;
            pass->steps[side] = pass->sides[side]->last_step;
        }
        pass->change = change_of(pass->sides);
    }
    note_unreached(pipelines, run, 0);
    note_unreached(pipelines, run, 1);
    add_pass(run, "outside a pass", run->last_steps);
}

/* Runs that have no partner yet pair in their order, if they have the same key. */
static void pair_by(Pairing pairing, const GArray *first, GArray *second, GPtrArray *partners) {
    g_autoptr(GHashTable) waiting =
        g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, (GDestroyNotify)g_queue_free);
    for (guint i = 0; i < second->len; i++) {
        Run *run = &g_array_index(second, Run, i);
        if (!g_hash_table_contains(waiting, &run->keys[pairing]))
            g_hash_table_insert(waiting, &run->keys[pairing], g_queue_new());
        if (!run->is_paired)
            g_queue_push_tail(g_hash_table_lookup(waiting, &run->keys[pairing]), run);
    }
    for (guint i = 0; i < first->len; i++) {
        GQueue *alike = g_hash_table_lookup(waiting, &g_array_index(first, Run, i).keys[pairing]);
        Run *partner = alike && !partners->pdata[i] ? g_queue_pop_head(alike) : NULL;
        if (partner) {
            partners->pdata[i] = partner;
            partner->is_paired = true;
        }
    }
}

/* Notes, for each symbol with a pipeline of its own, which one that is. */
static void note_branches(const GPtrArray *table, int side, GHashTable *branches) {
    const GPtrArray *last = NULL;
    for (guint i = 0; i < table->len; i++) {
        const GPtrArray *symbols = ((const HistoryPass *)table->pdata[i])->only_on;
        for (guint k = 0; symbols && symbols != last && k < symbols->len; k++) {
            guint known = GPOINTER_TO_UINT(g_hash_table_lookup(branches, symbols->pdata[k]));
            g_hash_table_insert(branches, symbols->pdata[k],
                                GUINT_TO_POINTER((guint)vocabulary_mix(known, (2 * i) + side + 1)));
        }
        last = symbols;
    }
}

/* Ops share a row only if they got the same pipeline on both sides. */
static bool read_tables(ComparePipelines *pipelines) {
    g_autoptr(GHashTable) branches = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) no_findings = g_ptr_array_new();
    g_autoptr(GPtrArray) trees = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (int side = 0; side < 2; side++) {
        GPtrArray *tree = pass_tree_read(pipelines->histories[side], pipelines->cursors[side]);
        if (!tree)
            return false;
        g_ptr_array_add(trees, tree);
        g_autoptr(GPtrArray) table =
            history_pipeline_of(pipelines->histories[side], tree, no_findings, NULL);
        note_branches(table, side, branches);
    }
    for (int side = 0; side < 2; side++)
        pipelines->tables[side] = history_pipeline_of(pipelines->histories[side],
                                                      trees->pdata[side], no_findings, branches);
    return true;
}

bool compare_pair_runs(ComparePipelines *pipelines) {
    pipelines->runs = g_ptr_array_new_with_free_func(free_run);
    if (!read_tables(pipelines))
        return false;
    g_autoptr(GArray) first = read_runs(pipelines, 0);
    g_autoptr(GArray) second = read_runs(pipelines, 1);
    g_autoptr(GPtrArray) partners = g_ptr_array_new();
    g_ptr_array_set_size(partners, (gint)first->len);
    for (Pairing pairing = 0; pairing < PAIRINGS; pairing++)
        pair_by(pairing, first, second, partners);
    for (guint i = 0; i < first->len; i++)
        add_run(pipelines, (const Run *[]){&g_array_index(first, Run, i), partners->pdata[i]});
    for (guint i = 0; i < second->len; i++)
        if (!g_array_index(second, Run, i).is_paired)
            add_run(pipelines, (const Run *[]){NULL, &g_array_index(second, Run, i)});
    return true;
}
