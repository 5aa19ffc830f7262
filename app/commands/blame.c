#include "history/ask/blame.h"
#include "app/commands/questions.h"
#include "app/shell/reading.h"
#include "history/ask/words.h"
#include "ir/escape.h"
#include "ir/print/print.h"

enum { NAME_COLUMNS = 24, TERM_LIMIT = 120 };

static void add_step_fields(json_t *row, History *history, int64_t number) {
    HistoryStep step;
    if (!history_step(history, number, &step))
        return;
    json_object_set_new(row, "step", json_integer(number));
    json_object_set_new(row, "step_kind", json_string(history_kind_word(step.rule.kind)));
    json_object_set_new(row, "name", reading_json_name(&step.rule));
    json_object_set_new(row, "passes", reading_json_passes(history, step.frame.id));
    json_object_set_new(row, "result", json_string(history_result_word(step.result)));
}

static void print_events(QuestionCall *call, const GArray *events, const char *subject) {
    for (guint i = 0; i < events->len; i++) {
        const HistoryBlameEvent *event = &g_array_index(events, HistoryBlameEvent, i);
        json_t *row =
            json_pack("{s:s, s:s}", "subject", subject, "event", history_blame_word(event->kind));
        add_step_fields(row, call->history, event->step);
        json_object_set_new(row, "cxx", reading_json_cxx(call->history, event->step, event->op));
        json_object_set_new(row, "cause", reading_json_step(event->cause));
        json_object_set_new(row, "op", reading_json_text(event->op_name));
        json_object_set_new(row, "op_id", json_integer(event->op));
        json_object_set_new(row, "ancestor",
                            event->ancestor ? json_integer(event->ancestor) : json_null());
        json_object_set_new(row, "kinship",
                            event->ancestor ? json_string(history_kinship_word(event->kinship))
                                            : json_null());
        json_object_set_new(row, "guess", json_boolean(event->is_guess));
        json_object_set_new(row, "text", reading_json_text(event->text));
        json_object_set_new(row, "detail", reading_json_text(event->detail));
        json_object_set_new(row, "location", reading_json_location(event->location));
        reading_write_json(call->out, row);
    }
}

static bool print_blame(QuestionCall *call, HistoryTarget target, int operand, GError **error) {
    g_autoptr(HistoryBlame) blame =
        history_blame(call->history, call->cursor, target, operand, error);
    if (blame && question_has(call, "json")) {
        print_events(call, blame->events, operand >= 0 ? "operand" : "op");
        print_events(call, blame->definition, "value");
    } else if (blame) {
        answer_report(call, history_blame_report(call->history, blame));
    }
    return blame != NULL;
}

static void print_ops(QuestionCall *call, const AnswerOp *top) {
    for (const IrOp *op = top->op; op; op = ir_op_walk(top->op, op)) {
        g_autofree char *text = ir_print_op_summary(top->ir, op);
        json_t *row = json_object();
        add_step_fields(row, call->history, ir_op_stamp(op).touched);
        json_object_set_new(row, "created", json_integer(op->stamp.born));
        json_object_set_new(row, "op", reading_json_text(op->form->name));
        json_object_set_new(row, "op_id", json_integer(op->node.id));
        json_object_set_new(row, "text", reading_json_text(text));
        json_object_set_new(
            row, "location",
            reading_json_location(history_op_location(ir_terms(top->ir), op->location)));
        reading_write_json(call->out, row);
    }
}

/* The gutter is ASCII, so that bytes are columns. */
static void append_gutter(History *history, const IrOp *op, int digits, GString *line) {
    HistoryStep step;
    if (!op || !history_step(history, ir_op_stamp(op).touched, &step)) {
        g_string_append_printf(line, "%*s | ", digits + 1 + NAME_COLUMNS, "");
        return;
    }
    g_autofree char *name = history_words_short(&step.rule);
    g_autofree char *safe = ir_escape(name);
    g_autofree char *plain = g_str_to_ascii(safe, "C");
    g_string_append_printf(line, "%*u %-*.*s | ", digits, ir_op_stamp(op).touched, NAME_COLUMNS,
                           NAME_COLUMNS, plain);
}

static void print_gutter(QuestionCall *call, const AnswerOp *top) {
    int digits = snprintf(NULL, 0, "%" G_GINT64_FORMAT, top->target.step);
    g_autoptr(IrRows) rows = ir_rows_new();
    g_autoptr(GString) line = g_string_new("");
    IrStyle style = {.term_limit = TERM_LIMIT};
    IrPlace place = {.op = top->op};
    do {
        ir_rows_clear(rows);
        ir_print_place(top->ir, &style, place, rows);
        for (guint i = 0; i < rows->rows->len; i++) {
            append_gutter(call->history, i == 0 && place.piece == 0 ? place.op : NULL, digits,
                          g_string_truncate(line, 0));
            ir_row_append_line(rows, ir_row(rows, i), line);
            fputs(line->str, call->out);
        }
    } while (ir_place_next(&style, &place));
}

static bool answer(QuestionCall *call, GError **error) {
    const char *op = call->operands[0];
    const char *number = call->operands[1] ? call->operands[1] : question_value(call, "operand");
    bool has_op = op || call->selected.op;
    int operand = op ? -1 : call->selected_operand;
    if (number && !has_op)
        return error_set(error, ERROR_USAGE, "--operand needs an OP");
    AnswerOp found;
    if (!answer_number(number, "the operand", &operand, error) ||
        !answer_find_op(call, op, &found, error))
        return false;
    if (has_op)
        return print_blame(call, found.target, operand, error);
    (question_has(call, "json") ? print_ops : print_gutter)(call, &found);
    return true;
}

const Question question_blame = {
    .name = "blame",
    .operands = "[OP [OPERAND]]",
    .summary = "Trace an op or operand back to the source",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION,
                QUESTION_STEP_OPTION,
                {"operand", 0, "N", "Follow operand N of OP, counted from 0"}}};
