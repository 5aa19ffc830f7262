#include "history/change.h"

#include "history/store/steps.h"

HistoryChange *history_change_new(History *history) {
    HistoryChange *change = g_new0(HistoryChange, 1);
    change->history = history;
    change->before = history_cursor_new(history);
    change->after = history_cursor_new(history);
    change->nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    return change;
}

void history_change_free(HistoryChange *change) {
    if (!change)
        return;
    history_cursor_free(change->before);
    history_cursor_free(change->after);
    g_array_unref(change->nodes);
    g_free(change);
}

const IrOp *history_root(History *history, const Ir *ir, int64_t step) {
    HistoryStep row;
    if (!ir || !history_step(history, step, &row))
        return NULL;
    const IrOp *root = ir_op(ir, row.frame.root);
    if (root && !root->block)
        return root;
    history_fail(history, ERROR_DAMAGED, "step %" G_GINT64_FORMAT " has no IR", step);
    return NULL;
}

typedef struct {
    GArray *nodes;
    GHashTable *seen;
} Collector;

static bool collect_node(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    Collector *collector = context;
    if (ir_edit_is_change(edit->kind) &&
        g_hash_table_add(collector->seen, GUINT_TO_POINTER(edit->node)))
        g_array_append_val(collector->nodes, edit->node);
    return true;
}

bool history_change_seek(HistoryChange *change, int64_t from, int64_t to, const IrStyle *style) {
    change->diff.after = history_seek(change->after, to);
    change->diff.before = from == to ? change->diff.after : history_seek(change->before, from);
    change->root = history_root(change->history, change->diff.after, to);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Collector collector = {g_array_set_size(change->nodes, 0), seen};
    if (!change->root || !change->diff.before ||
        !history_scan_edits(change->after, MIN(from, to) + 1, MAX(from, to), collect_node,
                            &collector))
        return false;
    change->summary = ir_diff_summarize(&change->diff, style, change->nodes);
    return true;
}

bool history_change_seek_step(HistoryChange *change, int64_t step, const IrStyle *style) {
    HistoryStep row;
    return history_step(change->history, step, &row) &&
           history_change_seek(change, row.rule.kind == WIRE_STEP_LOAD ? step : step - 1, step,
                               style);
}
