#include "history/ask/remarks.h"

#include "history/ask/words.h"

HistoryRemarks history_remarks(History *history) {
    HistoryRemarks remarks = {history_diagnostics(history, HISTORY_NONE, G_MAXINT64),
                              g_array_new(FALSE, FALSE, sizeof(HistoryRemark))};
    HistoryRemark *last = NULL;
    for (guint i = 0; i < remarks.diagnostics->len; i++) {
        const HistoryDiagnostic *each = &g_array_index(remarks.diagnostics, HistoryDiagnostic, i);
        if (each->parent && last) {
            last->note_count++;
        } else if (each->parent || each->from_verifier || each->severity == WIRE_ERROR) {
            last = NULL;
        } else {
            g_array_append_vals(remarks.list, &(HistoryRemark){each, 0}, 1);
            last = &g_array_index(remarks.list, HistoryRemark, remarks.list->len - 1);
        }
    }
    return remarks;
}

void history_remarks_clear(HistoryRemarks *remarks) {
    g_clear_pointer(&remarks->diagnostics, g_array_unref);
    g_clear_pointer(&remarks->list, g_array_unref);
}

static char *spell(HistoryLocation location) {
    return g_strdup_printf("%u:%u:%s", location.line, location.column, location.file);
}

void history_remarks_keep_at(HistoryRemarks *remarks, HistoryLocation place) {
    guint kept = 0;
    for (guint i = 0; i < remarks->list->len; i++) {
        HistoryRemark remark = g_array_index(remarks->list, HistoryRemark, i);
        HistoryLocation at = remark.diagnostic->location;
        if (*at.file && at.line == place.line && (!place.column || at.column == place.column) &&
            history_is_same_file(place.file, at.file))
            g_array_index(remarks->list, HistoryRemark, kept++) = remark;
    }
    g_array_set_size(remarks->list, kept);
}

void history_remarks_keep_near(HistoryRemarks *remarks, HistoryCursor *cursor,
                               const HistoryTarget *targets, guint count) {
    g_autoptr(GHashTable) places = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) ops = g_hash_table_new(NULL, NULL);
    for (guint i = 0; remarks->list->len && i < count; i++) {
        const Ir *ir = history_seek(cursor, targets[i].step);
        const IrOp *op = ir ? ir_op(ir, targets[i].op) : NULL;
        for (const IrOp *each = op; each; each = ir_op_walk(op, each)) {
            g_hash_table_add(ops, GUINT_TO_POINTER(each->node.id));
            if (each->location.line)
                g_hash_table_add(places, spell(history_op_location(ir_terms(ir), each->location)));
        }
    }
    guint kept = 0;
    for (guint i = 0; i < remarks->list->len; i++) {
        HistoryRemark remark = g_array_index(remarks->list, HistoryRemark, i);
        g_autofree char *place = spell(remark.diagnostic->location);
        if (g_hash_table_contains(ops, GUINT_TO_POINTER(remark.diagnostic->op)) ||
            g_hash_table_contains(places, place))
            g_array_index(remarks->list, HistoryRemark, kept++) = remark;
    }
    g_array_set_size(remarks->list, kept);
}
