#include "history/ask/blame.h"
#include "app/shell/asking.h"
#include "app/shell/command.h"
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
    json_object_set_new(row, "name", asking_json_name(&step.rule));
    json_object_set_new(row, "passes", reading_json_passes(history, step.frame.id));
    json_object_set_new(row, "result", json_string(history_result_word(step.result)));
}

static void print_events(History *history, const GArray *events, const char *subject) {
    for (guint i = 0; i < events->len; i++) {
        const HistoryBlameEvent *event = &g_array_index(events, HistoryBlameEvent, i);
        json_t *row =
            json_pack("{s:s, s:s}", "subject", subject, "event", history_blame_word(event->kind));
        add_step_fields(row, history, event->step);
        json_object_set_new(row, "cause", reading_json_step(event->cause));
        json_object_set_new(row, "op", reading_json_text(event->op_name));
        json_object_set_new(row, "op_id", json_integer(event->op));
        json_object_set_new(row, "text", reading_json_text(event->text));
        json_object_set_new(row, "detail", reading_json_text(event->detail));
        json_object_set_new(row, "location", reading_json_location(event->location));
        reading_print_json(row);
    }
}

static void print_blame(const Asking *asking, int operand, bool json, GError **error) {
    History *history = asking->history;
    g_autoptr(HistoryBlame) blame =
        history_blame(history, asking->cursor, asking->target, operand, error);
    if (blame && json) {
        print_events(history, blame->events, operand >= 0 ? "operand" : "op");
        print_events(history, blame->definition, "value");
    } else if (blame) {
        asking_print(history, history_blame_report(history, blame), error);
    }
}

static void print_ops(const Asking *asking) {
    for (const IrOp *op = asking->op; op; op = ir_op_walk(asking->op, op)) {
        g_autofree char *text = ir_print_op_summary(asking->ir, op);
        json_t *row = json_object();
        add_step_fields(row, asking->history, op->stamp.touched);
        json_object_set_new(row, "created", json_integer(op->stamp.born));
        json_object_set_new(row, "op", reading_json_text(op->form->name));
        json_object_set_new(row, "op_id", json_integer(op->node.id));
        json_object_set_new(row, "text", reading_json_text(text));
        json_object_set_new(
            row, "location",
            reading_json_location(history_op_location(ir_terms(asking->ir), op->location)));
        reading_print_json(row);
    }
}

/* The gutter is ASCII, so that bytes are columns. */
static void append_gutter(History *history, const IrOp *op, int digits, GString *line) {
    HistoryStep step;
    if (!op || !history_step(history, op->stamp.touched, &step)) {
        g_string_append_printf(line, "%*s | ", digits + 1 + NAME_COLUMNS, "");
        return;
    }
    g_autofree char *name = history_words_short(&step.rule);
    g_autofree char *safe = ir_escape(name);
    g_autofree char *plain = g_str_to_ascii(safe, "C");
    g_string_append_printf(line, "%*u %-*.*s | ", digits, op->stamp.touched, NAME_COLUMNS,
                           NAME_COLUMNS, plain);
}

static void print_gutter(const Asking *asking) {
    int digits = snprintf(NULL, 0, "%" G_GINT64_FORMAT, asking->target.step);
    g_autoptr(IrRows) rows = ir_rows_new();
    g_autoptr(GString) line = g_string_new("");
    IrStyle style = {.term_limit = TERM_LIMIT};
    IrPlace place = {.op = asking->op};
    do {
        ir_rows_clear(rows);
        ir_print_place(asking->ir, &style, place, rows);
        for (guint i = 0; i < rows->rows->len; i++) {
            append_gutter(asking->history, i == 0 && place.piece == 0 ? place.op : NULL, digits,
                          g_string_truncate(line, 0));
            ir_row_append_line(rows, ir_row(rows, i), line);
            fputs(line->str, stdout);
        }
    } while (ir_place_next(&style, &place));
}

static int run(const Command *command, char **words, GError **error) {
    gboolean json = FALSE;
    g_autofree char *step = NULL;
    int operand = G_MININT;
    const GOptionEntry entries[] = {ASKING_JSON_OPTION(&json),
                                    ASKING_STEP_OPTION(&step),
                                    {"operand", 0, 0, G_OPTION_ARG_INT, &operand,
                                     "Follow operand N of OP, counted from 0", "N"},
                                    G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 2, error);
    if (operands && operand != G_MININT && (operand < 0 || !operands[1])) {
        error_set(error, ERROR_USAGE, "--operand needs a number from 0, and an OP");
        return 0;
    }
    g_auto(Asking) asking = {0};
    if (!operands || !asking_open(&asking, operands[0], step, operands[1], error))
        return 0;
    if (operands[1])
        print_blame(&asking, MAX(operand, -1), json, error);
    else
        (json ? print_ops : print_gutter)(&asking);
    if (!*error)
        history_check(asking.history, error);
    return 0;
}

const Command command_blame = {
    "blame", "[--json] [--step STEP] REC [OP [--operand N]]",
    "Show the steps that made an op or an operand, or each line's last step.", run,
    APP_EXIT_TROUBLE};
