#include "app/commands/questions.h"
#include "history/ask/flow.h"
#include "history/ask/trace.h"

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

static bool export_graph(QuestionCall *call, GError **error) {
    const char *op = call->operands[2];
    AnswerOp found;
    call->selected.op = 0;
    if (!answer_choose_step(call, call->operands[1], error) ||
        !answer_find_op(call, op, &found, error))
        return false;
    const IrOp *top = op ? found.op : step_scope(call->history, &found);
    if (!top->form->region_count && top->block)
        top = history_flow_region(top)->op;
    g_autoptr(GString) text = g_string_new("");
    history_flow_dot(found.ir, top, text);
    if (!history_check(call->history, error) || !answer_redirect(call, error))
        return false;
    fputs(text->str, call->out);
    return true;
}

static bool answer(QuestionCall *call, GError **error) {
    if (g_str_equal(call->operands[0], "cfg"))
        return export_graph(call, error);
    if (call->operands[1])
        return error_set(error, ERROR_USAGE, "a trace has every step, so it takes no STEP");
    return answer_redirect(call, error) &&
           (history_write_trace(call->history, call->out) || history_check(call->history, error));
}

const Question question_export = {
    .name = "export",
    .verbs = "trace|cfg",
    .operands = "[STEP [OP]]",
    .summary = "Write a Chrome trace, or control flow for Graphviz",
    .answer = answer,
    .options = {QUESTION_OUTPUT_OPTION,
                {"yes", 'y', NULL, "At the prompt, overwrite FILE without asking"}},
    .flags = QUESTION_WIDE};
