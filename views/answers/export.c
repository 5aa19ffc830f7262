#include "debugger/questions/answer.h"
#include "history/ask/flow.h"
#include "history/ask/trace.h"
#include "views/answers/renderers.h"
#include "views/html/page.h"

#include <errno.h>

/* The function that the step worked in, or else the whole IR. */
static const IrOp *step_scope(History *history, const AnswerOp *root) {
    HistoryStep step;
    if (!history_step(history, root->target.step, &step) || !*step.symbol)
        return root->op;
    for (const IrOp *op = ir_op(root->ir, step.op); op; op = ir_op_parent(op))
        if (g_str_equal(op->form->symbol, step.symbol))
            return op;
    for (const IrOp *op = root->op; op; op = ir_op_walk(root->op, op))
        if (g_str_equal(op->form->symbol, step.symbol))
            return op;
    return root->op;
}

static bool write_graph(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                        FILE *out, GError **error) {
    const char *op = data_given(arguments, "op");
    AnswerOp found;
    if (!answer_find_op(scope, op, answer_step(scope, arguments), answer, &found, error))
        return false;
    const IrOp *top = op ? found.op : step_scope(scope->history, &found);
    if (!top->form->region_count && top->block)
        top = history_flow_region(top)->op;
    g_autoptr(GString) text = g_string_new("");
    history_flow_dot(found.ir, top, text);
    fputs(text->str, out);
    return true;
}

static bool write_page(const QuestionScope *scope, Answer *answer, FILE *out, GError **error) {
    int64_t left_out;
    g_autoptr(GString) page = html_page(scope, &left_out, error);
    if (!page)
        return false;
    if (left_out)
        answer_say(answer,
                   "to stay small, the page leaves out %" G_GINT64_FORMAT " of %" G_GINT64_FORMAT
                   " steps",
                   left_out, history_step_count(scope->history));
    fputs(page->str, out);
    return true;
}

static bool write_format(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                         FILE *out, GError **error) {
    if (data_is(arguments, "format", "cfg"))
        return write_graph(scope, arguments, answer, out, error);
    if (data_get(arguments, "step"))
        return error_set(error, ERROR_USAGE, "only cfg takes a STEP");
    if (data_is(arguments, "format", "html"))
        return write_page(scope, answer, out, error);
    return history_write_trace(scope->history, out);
}

/* The text is made whole first, so that a failure leaves the file as it was. */
static bool answer_export(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    const char *path;
    if (!answer_output(scope, arguments, &path, error))
        return false;
    g_autofree char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    bool is_made = out && write_format(scope, arguments, answer, out, error);
    if (!out || fclose(out) != 0)
        return error_fail(error, "cannot keep the text: %s", g_strerror(errno));
    if (!is_made || !history_check(scope->history, error) ||
        (path && !answer_write(path, text, size, error)))
        return false;
    answer_row(answer, DATA(FIELD("format", data_text(arguments, "format")), FIELD("bytes", size),
                            FIELD("file", path), FIELD("text", path ? NULL : text)));
    return true;
}

const Question question_export = {
    "export", "Write a web page, a Chrome trace or a Graphviz graph", answer_export,
    .parameters = {
        {"format", QUESTION_CHOICE, "html|trace|cfg", "What to write",
         .use = QUESTION_BEFORE_RECORDING},
        {"step", QUESTION_STEP, "STEP", "For cfg: draw the IR after STEP", .use = QUESTION_OPERAND},
        QUESTION_OP_OPERAND(QUESTION_OPERAND),
        QUESTION_OUTPUT_OPTION,
        {"yes", QUESTION_SWITCH, .help = "At the prompt, overwrite FILE without asking",
         .letter = 'y'}}};
