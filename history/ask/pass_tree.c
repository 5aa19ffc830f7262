#include "history/ask/pass_tree.h"

#include "history/ask/passes.h"

/* A run, or a pass that runs a pipeline. */
typedef struct {
    uint32_t frame;
    PassPipeline *pipeline;
} Scope;

typedef struct {
    History *history;
    HistoryCursor *cursor;
    GArray *scopes;          /* the open ones, outermost first */
    GHashTable *pipeline_on; /* the last PassPipeline * that was nested on each op */
    GHashTable *dialect_of;  /* by IrForm * */
    GHashTable *counts;      /* by dialect; empty between uses */
} Reader;

static void free_pipeline(void *element) {
    PassPipeline *pipeline = element;
    g_ptr_array_unref(pipeline->calls);
    g_ptr_array_unref(pipeline->nested);
    g_clear_pointer(&pipeline->initial, g_array_unref);
    g_free(pipeline);
}

static void free_call(void *element) {
    PassCall *call = element;
    g_clear_pointer(&call->inner, free_pipeline);
    g_clear_pointer(&call->shift, g_array_unref);
    g_free(call);
}

static PassPipeline *new_pipeline(uint32_t op, const char *symbol) {
    PassPipeline *pipeline = g_new(PassPipeline, 1);
    *pipeline = (PassPipeline){.op = op,
                               .symbol = symbol,
                               .calls = g_ptr_array_new_with_free_func(free_call),
                               .nested = g_ptr_array_new_with_free_func(free_pipeline)};
    return pipeline;
}

static const char *dialect_of(Reader *reader, const IrForm *form) {
    const char *dialect = g_hash_table_lookup(reader->dialect_of, form);
    if (!dialect) {
        g_autofree char *prefix = g_strndup(form->name, strcspn(form->name, "."));
        /* An imported log has an op's name only as it was printed, which may lack the dialect. */
        dialect = g_intern_string(strchr(form->name, '.') ? prefix : "unknown");
        g_hash_table_insert(reader->dialect_of, (void *)form, (void *)dialect);
    }
    return dialect;
}

/* FNV-1a, a number at a time. */
static void mix(uint64_t *print, uint32_t number) {
    *print = (*print ^ number) * UINT64_C(0x100000001B3);
}

static void mix_op(uint64_t *print, const IrOp *op) {
    const uint32_t fields[] = {op->node.id,
                               op->form->term,
                               op->location.file,
                               op->location.line,
                               op->location.column,
                               op->location.text,
                               op->block ? op->block->node.id : 0};
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
        mix(print, fields[i]);
    for (uint32_t i = 0; i < op->form->operand_count + op->form->successor_count; i++)
        mix(print, op->refs[i]);
    for (uint32_t region = 0; region < op->form->region_count; region++) {
        for (const IrBlock *block = op->regions[region].first; block; block = block->next) {
            mix(print, block->node.id);
            for (uint32_t i = 0; i < block->argument_count; i++)
                mix(print, block->arguments[i]->type);
        }
    }
}

/* Adds `sign` to the reader's counts for each op in `top`, which may be NULL. Returns a fingerprint
 * of them, which tells a change from one that was rolled back. */
static uint64_t count_ops(Reader *reader, const IrOp *top, int sign) {
    uint64_t print = 1;
    for (const IrOp *op = top; op; op = ir_op_walk(top, op)) {
        history_dialect_add(reader->counts, dialect_of(reader, op->form), sign);
        mix_op(&print, op);
    }
    return print;
}

/* Empties the reader's counts. NULL if all were 0. */
static GArray *take_counts(Reader *reader) {
    GArray *counts = NULL;
    GHashTableIter each;
    g_hash_table_iter_init(&each, reader->counts);
    for (void *dialect, *count; g_hash_table_iter_next(&each, &dialect, &count);) {
        if (!count)
            continue;
        counts = counts ? counts : g_array_new(FALSE, FALSE, sizeof(DialectCount));
        g_array_append_vals(counts, &(DialectCount){dialect, GPOINTER_TO_INT(count)}, 1);
    }
    g_hash_table_remove_all(reader->counts);
    return counts;
}

/* A pass changes only the op that it runs on, so only that is counted. */
static bool measure(Reader *reader, const HistoryFrame *frame, PassCall *call) {
    const Ir *ir = history_seek(reader->cursor, frame->first_step - 1);
    if (!ir)
        return false;
    uint32_t top = ir_op(ir, frame->op) ? frame->op : frame->root;
    uint64_t before = count_ops(reader, ir_op(ir, top), -1);
    if (!(ir = history_seek(reader->cursor, call->last_step)))
        return false;
    call->has_changed = count_ops(reader, ir_op(ir, top), 1) != before;
    call->shift = take_counts(reader);
    return true;
}

/* Sets `has_edits`, and returns whether it ran other passes and made no edit besides. */
static bool only_runs_passes(Reader *reader, const HistoryFrame *frame, PassCall *call) {
    bool has_inner_pass = false;
    HistoryStep step;
    HistoryFrame pass;
    for (int64_t number = frame->first_step;
         number <= call->last_step && history_step(reader->history, number, &step); number++) {
        if (step.frame.auxiliary ||
            !history_enclosing(reader->history, step.frame.id, WIRE_FRAME_PASS, &pass))
            continue;
        bool is_own = pass.id == frame->id;
        has_inner_pass |= !is_own;
        if ((is_own || !call->has_edits) && history_step_has_changes(reader->cursor, number)) {
            call->has_edits = true;
            if (is_own)
                return false;
        }
    }
    return has_inner_pass;
}

/* Passes on several ops may take turns, as they do in a log from several threads. */
static PassPipeline *nested_on(Reader *reader, PassPipeline *outer, uint32_t op,
                               const char *symbol) {
    PassPipeline *pipeline = g_hash_table_lookup(reader->pipeline_on, GUINT_TO_POINTER(op));
    if (pipeline && pipeline->outer == outer && pipeline->position == outer->calls->len)
        return pipeline;
    pipeline = new_pipeline(op, symbol);
    pipeline->outer = outer;
    pipeline->position = outer->calls->len;
    g_ptr_array_add(outer->nested, pipeline);
    g_hash_table_insert(reader->pipeline_on, GUINT_TO_POINTER(op), pipeline);
    return pipeline;
}

/* The pipeline on the frame's op, inside one for each op between that and `top`'s. */
static PassPipeline *pipeline_of(Reader *reader, PassPipeline *top, const HistoryFrame *frame) {
    enum { MOST_LEVELS = 16 };
    if (frame->op == top->op)
        return top;
    const Ir *ir = history_seek(reader->cursor, frame->first_step - 1);
    if (!ir)
        return NULL;
    uint32_t between[MOST_LEVELS];
    guint count = 0;
    const IrOp *op = ir_op(ir, frame->op);
    while (op && (op = ir_op_parent(op)) && op->node.id != top->op && count < MOST_LEVELS)
        between[count++] = op->node.id;
    while (op && count)
        top = nested_on(reader, top, between[--count], frame->symbol);
    return nested_on(reader, top, frame->op, frame->symbol);
}

static const Scope *innermost(const Reader *reader) {
    return &g_array_index(reader->scopes, Scope, reader->scopes->len - 1);
}

static PassCall *add_call(Reader *reader, const HistoryFrame *frame) {
    while (reader->scopes->len > 1 &&
           !history_frame_holds(reader->history, innermost(reader)->frame, frame->id))
        g_array_set_size(reader->scopes, reader->scopes->len - 1);
    PassPipeline *pipeline = pipeline_of(reader, innermost(reader)->pipeline, frame);
    if (!pipeline)
        return NULL;
    int64_t end = history_step_count(reader->history);
    end = frame->end_step == HISTORY_NONE ? end : MIN(frame->end_step, end);
    PassCall *call = g_new(PassCall, 1);
    *call = (PassCall){.frame = frame->id, .name = frame->name, .last_step = end - 1};
    g_ptr_array_add(pipeline->calls, call);
    if (only_runs_passes(reader, frame, call)) {
        call->inner = new_pipeline(frame->op, frame->symbol);
        g_array_append_vals(reader->scopes, &(Scope){frame->id, call->inner}, 1);
    }
    return call->inner || !call->has_edits || measure(reader, frame, call) ? call : NULL;
}

static bool begin_run(Reader *reader, const HistoryFrame *first_pass, GPtrArray *runs) {
    const Ir *ir = history_seek(reader->cursor, first_pass->first_step - 1);
    if (!ir)
        return false;
    HistoryFrame run;
    bool has_run = history_enclosing(reader->history, first_pass->id, WIRE_FRAME_RUN, &run);
    PassPipeline *pipeline = new_pipeline(first_pass->root, has_run ? run.symbol : "");
    g_ptr_array_add(runs, pipeline);
    count_ops(reader, ir_op(ir, first_pass->root), 1);
    pipeline->initial = take_counts(reader);
    g_array_append_vals(g_array_set_size(reader->scopes, 0), &(Scope){0, pipeline}, 1);
    return true;
}

bool pass_tree_holds(History *history, const HistoryFrame *frame) {
    return frame->kind == WIRE_FRAME_PASS && !frame->auxiliary && frame->first_step >= 0 &&
           frame->first_step <= history_step_count(history);
}

GPtrArray *pass_tree_read(History *history, HistoryCursor *cursor) {
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func(free_pipeline);
    g_autoptr(GArray) scopes = g_array_new(FALSE, FALSE, sizeof(Scope));
    g_autoptr(GHashTable) pipeline_on = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) dialects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    Reader reader = {history, cursor, scopes, pipeline_on, dialects, counts};
    int64_t run = -1;
    const PassCall *last = NULL;
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(history, id, &frame); id++) {
        if (!pass_tree_holds(history, &frame) ||
            (last && !last->inner && history_frame_holds(history, last->frame, id)))
            continue;
        if ((frame.run != run && !begin_run(&reader, &frame, runs)) ||
            !(last = add_call(&reader, &frame)))
            return NULL;
        run = frame.run;
    }
    return g_steal_pointer(&runs);
}
