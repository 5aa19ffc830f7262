#include "history/ask/handles.h"

#include "history/ask/words.h"
#include "ir/print/print.h"

enum { MAX_SHOWN = 20 };

char *history_handle_label(History *history, const HistoryHandle *handle) {
    HistoryTransform transform;
    if (*handle->name || !history_transform(history, handle->frame, &transform))
        return g_strdup(handle->name);
    return g_strdup_printf("%s #%u at line %u",
                           handle->role == WIRE_HANDLE_MADE ? "result" : "operand",
                           handle->position, transform.location.line);
}

const IrOp *history_payload_op(const Ir *ir, uint32_t node) {
    const IrValue *value = ir_value(ir, node);
    return value ? ir_value_owner(value) : ir_op(ir, node);
}

typedef struct {
    const HistoryHandle *first, *latest; /* the latest that says what it holds */
    const HistoryHandle *consumption;
} Life;

static void add_transform(HistoryReport *report, History *history, const char *lead,
                          uint32_t frame) {
    HistoryTransform transform;
    if (history_transform(history, frame, &transform))
        history_report_add(
            report, transform.frame.first_step, 0, "%s%s at line %u, from step %" G_GINT64_FORMAT,
            lead, transform.frame.name, transform.location.line, transform.frame.first_step);
}

/* The first step in (known, last] that lacks the node. */
static int64_t find_end(HistoryCursor *cursor, uint32_t node, int64_t known, int64_t last) {
    while (known + 1 < last) {
        int64_t middle = (known + last) / 2;
        const Ir *ir = history_seek(cursor, middle);
        *(ir && history_payload_op(ir, node) ? &known : &last) = middle;
    }
    return last;
}

static void add_payload(HistoryReport *report, History *history, HistoryCursor *cursor,
                        int64_t step, const HistoryHandle *handle) {
    HistoryFrame frame = {0};
    history_frame(history, handle->frame, &frame);
    for (guint i = 0; i < MIN(handle->nodes->len, MAX_SHOWN); i++) {
        uint32_t node = g_array_index(handle->nodes, uint32_t, i);
        const Ir *ir = history_seek(cursor, step);
        const IrOp *op = ir ? history_payload_op(ir, node) : NULL;
        g_autofree char *text = op ? ir_print_op_summary(ir, op) : NULL;
        int64_t known =
            handle->role == WIRE_HANDLE_MADE ? frame.end_step - 1 : frame.first_step - 1;
        HistoryStep end;
        if (op)
            history_report_add(report, step, op->node.id, "  %s", text);
        else if (node && history_step(history, find_end(cursor, node, known, step), &end) &&
                 end.frame.id) {
            history_report_add(report, end.number, 0,
                               "  an op that step %" G_GINT64_FORMAT " erased or replaced",
                               end.number);
            add_transform(report, history, "    in ", end.frame.id);
        } else
            history_report_add(report, HISTORY_NONE, 0, "  an op that is not in the IR");
    }
    if (handle->count > MAX_SHOWN)
        history_report_add(report, HISTORY_NONE, 0, "  and %u more", handle->count - MAX_SHOWN);
}

static void add_life(HistoryReport *report, History *history, HistoryCursor *cursor, int64_t step,
                     const Life *life) {
    g_autofree char *label = history_handle_label(history, life->first);
    const HistoryHandle *latest = life->latest;
    if (life->consumption) {
        g_autofree char *lead = g_strconcat(label, " is stale: it was consumed by ", NULL);
        add_transform(report, history, lead, life->consumption->frame);
    } else if (*latest->text) {
        history_report_add(report, HISTORY_NONE, 0, "%s holds %s", label, latest->text);
    } else {
        history_report_add(report, HISTORY_NONE, 0, "%s holds %u%s", label, latest->count,
                           latest->count ? ":" : "");
        add_payload(report, history, cursor, step, latest);
    }
}

/* In the order in which they were first met. */
static GArray *find_lives(History *history, const GArray *handles, int64_t step) {
    GArray *lives = g_array_new(FALSE, TRUE, sizeof(Life));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < handles->len; i++) {
        const HistoryHandle *handle = &g_array_index(handles, HistoryHandle, i);
        HistoryFrame frame;
        if (!history_frame(history, handle->frame, &frame) || frame.first_step > step)
            break;
        /* A live compiler pauses after an op's last step, before its frame ends. */
        bool is_done = frame.end_step == HISTORY_NONE ? step == history_step_count(history) - 1 &&
                                                            handle->role == WIRE_HANDLE_MADE
                                                      : frame.end_step <= step + 1;
        if (handle->role == WIRE_HANDLE_MADE && !is_done)
            continue;
        void *key = GUINT_TO_POINTER(handle->handle);
        if (!g_hash_table_contains(places, key))
            g_hash_table_insert(
                places, key,
                GUINT_TO_POINTER(g_array_append_vals(lives, &(Life){.first = handle}, 1)->len - 1));
        Life *life =
            &g_array_index(lives, Life, GPOINTER_TO_UINT(g_hash_table_lookup(places, key)));
        if (handle->role == WIRE_HANDLE_MADE || handle->count || *handle->text)
            life->consumption = NULL;
        if (!life->consumption)
            life->latest = handle;
        if (handle->role == WIRE_HANDLE_CONSUMED && !life->consumption)
            life->consumption = handle;
    }
    return lives;
}

HistoryReport *history_handles_report(History *history, HistoryCursor *cursor, int64_t step,
                                      GError **error) {
    HistoryStep row;
    HistoryFrame pass;
    g_autoptr(GArray) handles =
        history_step(history, step, &row) &&
                history_enclosing(history, row.frame.id, WIRE_FRAME_PASS, &pass)
            ? history_handles(history, pass.id, UINT32_MAX)
            : NULL;
    g_autoptr(GArray) lives = handles ? find_lives(history, handles, step) : NULL;
    if (!lives || lives->len == 0) {
        error_fail(error, "no transform script has a handle at step %" G_GINT64_FORMAT, step);
        return NULL;
    }
    HistoryReport *report = history_report_new();
    add_transform(report, history, "In ", row.frame.id);
    for (guint i = 0; i < lives->len; i++)
        add_life(report, history, cursor, step, &g_array_index(lives, Life, i));
    return report;
}
