#include "history/ask/blame.h"
#include "debugger/questions/answer.h"
#include "history/ask/words.h"
#include "ir/print/print.h"

enum { TERM_LIMIT = 120 };

/* These rows call the step's kind `step_kind`, and their `op` is not the step's. */
static json_t *step_fields(History *history, int64_t number) {
    HistoryStep step;
    if (!history_step(history, number, &step))
        return json_object();
    json_t *fields = data_of_step(history, &step);
    DATA_ADD(fields, FIELD("step_kind", json_incref(data_get(fields, "kind"))));
    json_object_del(fields, "kind");
    return fields;
}

static void add_events(History *history, Answer *answer, const GArray *events,
                       const char *subject) {
    for (guint i = 0; i < events->len; i++) {
        const HistoryBlameEvent *event = &g_array_index(events, HistoryBlameEvent, i);
        answer_row(answer,
                   DATA_ADD(step_fields(history, event->step), FIELD("subject", subject),
                            FIELD("event", history_blame_word(event->kind)),
                            FIELD("cxx", data_of_cxx(history, event->step, event->op)),
                            FIELD("reasons", data_of_reasons(history, event->step)),
                            FIELD("cause", event->cause),
                            FIELD("cause_step", data_of_step_number(history, event->cause)),
                            FIELD("op", event->op_name), FIELD("op_id", event->op),
                            FIELD("ancestor", data_of_id(event->ancestor)),
                            FIELD("kinship",
                                  event->ancestor ? history_kinship_word(event->kinship) : NULL),
                            FIELD("guess", event->is_guess), FIELD("text", event->text),
                            FIELD("detail", event->detail),
                            FIELD("location", data_of_location(event->location)),
                            FIELD("source", data_of_source(history, event->location))));
    }
}

static bool blame_op(const QuestionScope *scope, HistoryTarget target, int32_t operand,
                     Answer *answer, GError **error) {
    g_autoptr(HistoryBlame) blame =
        history_blame(scope->history, scope->cursor, target, operand, error);
    if (!blame)
        return false;
    DATA_ADD(answer->about, FIELD("title", blame->title), FIELD("step", blame->step),
             FIELD("op_id", blame->op), FIELD("operand", blame->operand),
             FIELD("value", blame->value));
    add_events(scope->history, answer, blame->events, operand >= 0 ? "operand" : "op");
    add_events(scope->history, answer, blame->definition, "value");
    return true;
}

static void add_op(History *history, const Ir *ir, const IrOp *op, const char *lines,
                   Answer *answer) {
    json_t *row = step_fields(history, ir_op_stamp(op).touched);
    json_object_update_new(row, data_of_op(ir, op));
    answer_row(answer, DATA_ADD(row, FIELD("created", op->stamp.born), FIELD("lines", lines)));
}

/* The ops that the custom syntax of `holder` does not show. */
static void add_hidden_ops(History *history, const Ir *ir, const IrStyle *style, const IrOp *holder,
                           Answer *answer) {
    for (uint32_t i = 0; i < holder->form->region_count; i++) {
        const IrRegion *region = &holder->regions[i];
        const IrBlock *block = ir_style_region_piece(style, region) < 0 ? region->first : NULL;
        for (; block; block = block->next)
            for (const IrOp *outer = block->first; outer; outer = outer->next)
                for (const IrOp *op = outer; op; op = ir_op_walk(outer, op))
                    add_op(history, ir, op, "", answer);
    }
}

/* A row for each op. Its `lines` are the IR's from where it starts up to the next op. */
static void blame_all(History *history, const AnswerOp *top, Answer *answer) {
    DATA_ADD(answer->about, FIELD("step", top->target.step));
    g_autoptr(IrRows) rows = ir_rows_new();
    g_autoptr(GString) lines = g_string_new("");
    IrStyle style = {.term_limit = TERM_LIMIT};
    IrPlace place = {.op = top->op};
    for (bool has_more = true; has_more;) {
        const IrOp *op = place.op;
        ir_rows_clear(rows);
        do
            ir_print_place(top->ir, &style, place, rows);
        while ((has_more = ir_place_next(&style, &place)) && (place.piece || !place.op));
        g_string_truncate(lines, 0);
        for (guint i = 0; i < rows->rows->len; i++)
            ir_row_append_line(rows, ir_row(rows, i), lines);
        add_op(history, top->ir, op, lines->str, answer);
        add_hidden_ops(history, top->ir, &style, op, answer);
    }
}

static bool answer_blame(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         GError **error) {
    bool is_named = data_get(arguments, "op");
    int32_t operand = (int32_t)data_number(arguments, "operand");
    if (!is_named && !scope->selection && operand >= 0)
        return error_set(error, ERROR_USAGE, "--operand needs an OP");
    if (!is_named && scope->selection && operand < 0)
        operand = scope->selection->operand;
    AnswerOp found;
    if (!answer_op(scope, arguments, answer, &found, error))
        return false;
    if (is_named || scope->selection)
        return blame_op(scope, found.target, operand, answer, error);
    blame_all(scope->history, &found, answer);
    return true;
}

const Question question_blame = {
    "blame", "Trace an op or operand back to the source", answer_blame,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_OPERAND),
                   QUESTION_STEP_OPTION,
                   {"operand", QUESTION_NUMBER, "N", "Follow operand N of OP, counted from 0",
                    .use = QUESTION_ALSO_OPTION}}};
