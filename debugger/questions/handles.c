/* What the handles of a transform script hold at one step. */
#include "history/ask/handles.h"
#include "debugger/questions/answer.h"

enum { MAX_LISTED = 20 };

typedef struct {
    const HistoryHandle *first, *latest; /* the latest that says what it holds */
    const HistoryHandle *consumption;
} Life;

/* The first step in (known, last] that lacks the node. */
static int64_t find_end(HistoryCursor *cursor, uint32_t node, int64_t known, int64_t last) {
    while (known + 1 < last) {
        int64_t middle = (known + last) / 2;
        const Ir *ir = history_seek(cursor, middle);
        *(ir && history_payload_op(ir, node) ? &known : &last) = middle;
    }
    return last;
}

static json_t *describe_payload(const QuestionScope *scope, int64_t step,
                                const HistoryHandle *handle) {
    HistoryFrame frame = {0};
    history_frame(scope->history, handle->frame, &frame);
    int64_t known = (handle->role == WIRE_HANDLE_MADE ? frame.end_step : frame.first_step) - 1;
    json_t *payload = json_array();
    for (guint i = 0; i < MIN(handle->nodes->len, MAX_LISTED); i++) {
        uint32_t node = g_array_index(handle->nodes, uint32_t, i);
        const Ir *ir = history_seek(scope->cursor, step);
        const IrOp *op = ir ? history_payload_op(ir, node) : NULL;
        json_t *item = op ? data_of_op(ir, op) : json_object();
        HistoryStep end;
        if (!op && node &&
            history_step(scope->history, find_end(scope->cursor, node, known, step), &end))
            DATA_ADD(item, FIELD("erased_at", end.number),
                     FIELD("erased_in", data_of_transform(scope->history, end.frame.id)));
        json_array_append_new(payload, item);
    }
    return payload;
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

static bool answer_handles(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    History *history = scope->history;
    int64_t step = answer_step(scope, arguments);
    HistoryStep row;
    HistoryFrame pass;
    g_autoptr(GArray) handles =
        history_step(history, step, &row) &&
                history_enclosing(history, row.frame.id, WIRE_FRAME_PASS, &pass)
            ? history_handles(history, pass.id, UINT32_MAX)
            : NULL;
    g_autoptr(GArray) lives = handles ? find_lives(history, handles, step) : NULL;
    if (!lives || lives->len == 0)
        return error_fail(error, "no transform script has a handle at step %" G_GINT64_FORMAT,
                          step);
    DATA_ADD(answer->about, FIELD("step", step),
             FIELD("transform", data_of_transform(history, row.frame.id)));
    for (guint i = 0; i < lives->len; i++) {
        const Life *life = &g_array_index(lives, Life, i);
        const HistoryHandle *end = life->consumption;
        answer_row(answer,
                   DATA(FIELD("name", data_take_text(history_handle_label(history, life->first))),
                        FIELD("consumed_by", end ? data_of_transform(history, end->frame) : NULL),
                        FIELD("parameter", data_of_name(life->latest->text)),
                        FIELD("count", life->latest->count),
                        FIELD("payload",
                              end ? json_array() : describe_payload(scope, step, life->latest))));
    }
    return true;
}

const Question question_handles = {"handles", "Show what a transform script's handles hold",
                                   answer_handles, .parameters = {QUESTION_STEP_OPTION}};
