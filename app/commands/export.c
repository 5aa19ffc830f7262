#include "app/shell/asking.h"
#include "app/shell/command.h"
#include "history/ask/flow.h"
#include "history/ask/trace.h"

static void export_trace(const char *path, const char *output, GError **error) {
    g_autoptr(History) history = reading_open(path, error);
    if (history && asking_redirect(output, error) && !history_write_trace(history, stdout))
        history_check(history, error);
}

/* The function that the step worked in, or else the whole IR. */
static const IrOp *step_scope(const Asking *asking) {
    HistoryStep step;
    if (!history_step(asking->history, asking->target.step, &step) || !*step.symbol)
        return asking->op;
    for (const IrOp *op = ir_op(asking->ir, step.op); op; op = ir_op_parent(op))
        if (g_str_equal(op->form->symbol, step.symbol))
            return op;
    for (const IrOp *op = asking->op; op; op = ir_op_walk(asking->op, op))
        if (g_str_equal(op->form->symbol, step.symbol))
            return op;
    return asking->op;
}

static void export_graph(char **operands, const char *output, GError **error) {
    g_auto(Asking) asking = {0};
    if (!asking_open(&asking, operands[0], operands[1], operands[2], error))
        return;
    const IrOp *top = operands[2] ? asking.op : step_scope(&asking);
    if (!top->form->region_count && top->block)
        top = history_flow_region(top)->op;
    g_autoptr(GString) text = g_string_new("");
    history_flow_dot(asking.ir, top, text);
    if (history_check(asking.history, error) && asking_redirect(output, error))
        fputs(text->str, stdout);
}

static int run(const Command *command, char **words, GError **error) {
    g_autofree char *output = NULL;
    const GOptionEntry entries[] = {ASKING_OUTPUT_OPTION(&output), G_OPTION_ENTRY_NULL};
    g_auto(GStrv) operands = command_parse(command, entries, words, 1, 4, error);
    guint count = operands ? g_strv_length(operands) : 0;
    if (count == 2 && g_str_equal(operands[0], "trace"))
        export_trace(operands[1], output, error);
    else if (count >= 3 && g_str_equal(operands[0], "cfg"))
        export_graph(operands + 1, output, error);
    else if (operands)
        error_set(error, ERROR_USAGE, "export takes 'trace REC' or 'cfg REC STEP'");
    return 0;
}

const Command command_export = {
    "export", "[-o FILE] (trace REC | cfg REC STEP [OP])",
    "Write the steps as a Chrome trace, or a step's control flow for Graphviz.", run,
    APP_EXIT_TROUBLE};
