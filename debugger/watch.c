#include "debugger/watch.h"

/* What is the same of an op in every run that makes it. */
typedef struct {
    char *step;    /* see describe_step */
    char *op;      /* see describe_op */
    guint ordinal; /* how many ops that fit both were made before it */
} Origin;

struct Watch {
    uint32_t op, result_count;
    int64_t born;
    GHashTable *around; /* the ops and blocks that held it, whose erasure is its own */
    Origin origin;      /* set by the first watch_leave */
    int64_t searched;   /* the steps that watch_find has seen */
    guint passed;       /* the ops among them that fit the origin */
};

static void note_ancestors(Watch *watch, const IrOp *op) {
    for (; op && op->block; op = ir_op_parent(op)) {
        g_hash_table_add(watch->around, GUINT_TO_POINTER(op->block->node.id));
        g_hash_table_add(watch->around, GUINT_TO_POINTER(ir_op_parent(op)->node.id));
    }
}

static void attach(Watch *watch, const IrOp *op) {
    watch->op = op->node.id;
    watch->result_count = op->form->result_count;
    watch->born = op->stamp.born;
    note_ancestors(watch, op);
}

Watch *watch_new(const IrOp *op) {
    Watch *watch = g_new0(Watch, 1);
    watch->around = g_hash_table_new(NULL, NULL);
    attach(watch, op);
    return watch;
}

void watch_free(Watch *watch) {
    g_hash_table_unref(watch->around);
    g_free(watch->origin.step);
    g_free(watch->origin.op);
    g_free(watch);
}

uint32_t watch_op(const Watch *watch) {
    return watch->op;
}

typedef struct {
    const Watch *watch;
    bool named, maybe_erased;
} EditScan;

static bool scan_edit(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    EditScan *scan = context;
    const Watch *watch = scan->watch;
    scan->named = edit->node >= watch->op && edit->node - watch->op <= watch->result_count &&
                  (edit->node == watch->op || edit->kind == WIRE_EDIT_REPLACE);
    if (edit->kind == WIRE_EDIT_OP_ERASE || edit->kind == WIRE_EDIT_BLOCK_ERASE)
        scan->maybe_erased |= g_hash_table_contains(watch->around, GUINT_TO_POINTER(edit->node));
    return !scan->named;
}

static const IrOp *op_after(HistoryCursor *cursor, int64_t step, uint32_t op) {
    const Ir *ir = history_seek(cursor, step);
    return ir ? ir_op(ir, op) : NULL;
}

bool watch_is_hit(Watch *watch, HistoryCursor *cursor, int64_t step) {
    if (!watch->op)
        return false;
    EditScan scan = {.watch = watch};
    history_scan_edits(cursor, step, step, scan_edit, &scan);
    if (scan.named)
        note_ancestors(watch, op_after(cursor, step, watch->op));
    return scan.named || (scan.maybe_erased && op_after(cursor, step - 1, watch->op) &&
                          !op_after(cursor, step, watch->op));
}

/* A load is named for its input, whose path may change from run to run. */
static char *describe_step(const HistoryStep *step) {
    const HistoryRule *rule = &step->rule;
    if (rule->kind == WIRE_STEP_LOAD)
        return g_strdup("");
    return g_strjoin("\n", history_kind_word(rule->kind), rule->name, rule->cxx_symbol,
                     rule->op_name, NULL);
}

/* An op of the input goes by its result's name, which outlasts an edit of the file. One that was
 * made goes by its place in the source, since its name depends on all that was made before. */
static char *describe_op(const HistoryStep *step, const IrOp *op) {
    const IrOp *function = op;
    while (function->block && !*function->form->symbol)
        function = ir_op_parent(function);
    if (step->rule.kind != WIRE_STEP_LOAD)
        return g_strdup_printf("%s\n%s\n%u:%u", function->form->symbol, op->form->name,
                               op->location.line, op->location.column);
    return g_strjoin("\n", function->form->symbol, op->form->name,
                     op->form->result_count ? op->results[0].name : "", NULL);
}

static bool note_insertion(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    if (edit->kind == WIRE_EDIT_OP_INSERT)
        g_array_append_val((GArray *)context, edit->node);
    return true;
}

/* The ops (const IrOp *) that step `number` made and that fit `origin`, until the next seek. */
static GPtrArray *ops_that_fit(const Origin *origin, History *history, HistoryCursor *cursor,
                               int64_t number) {
    GPtrArray *ops = g_ptr_array_new();
    HistoryStep step;
    g_autofree char *maker = history_step(history, number, &step) ? describe_step(&step) : NULL;
    if (g_strcmp0(maker, origin->step) != 0)
        return ops;
    g_autoptr(GArray) inserted = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    history_scan_edits(cursor, number, number, note_insertion, inserted);
    for (guint i = 0; i < inserted->len; i++) {
        const IrOp *op = op_after(cursor, number, g_array_index(inserted, uint32_t, i));
        g_autofree char *text = op ? describe_op(&step, op) : NULL;
        if (g_strcmp0(text, origin->op) == 0)
            g_ptr_array_add(ops, (void *)op);
    }
    return ops;
}

static void trace_origin(Watch *watch, History *history, HistoryCursor *cursor) {
    HistoryStep step;
    const IrOp *op = op_after(cursor, watch->born, watch->op);
    if (!op || !history_step(history, watch->born, &step))
        return;
    watch->origin = (Origin){describe_step(&step), describe_op(&step, op), 0};
    for (int64_t number = 0; number <= watch->born; number++) {
        g_autoptr(GPtrArray) ops = ops_that_fit(&watch->origin, history, cursor, number);
        for (guint i = 0; i < ops->len && ((const IrOp *)ops->pdata[i])->node.id != watch->op; i++)
            watch->origin.ordinal++;
    }
}

void watch_leave(Watch *watch, History *history, HistoryCursor *cursor) {
    if (watch->op && !watch->origin.op)
        trace_origin(watch, history, cursor);
    watch->op = watch->passed = 0;
    watch->searched = 0;
    g_hash_table_remove_all(watch->around);
}

void watch_find(Watch *watch, History *history, HistoryCursor *cursor) {
    while (!watch->op && watch->origin.op && watch->searched < history_step_count(history)) {
        g_autoptr(GPtrArray) ops = ops_that_fit(&watch->origin, history, cursor, watch->searched++);
        if (watch->origin.ordinal - watch->passed < ops->len)
            attach(watch, ops->pdata[watch->origin.ordinal - watch->passed]);
        watch->passed += ops->len;
    }
}
