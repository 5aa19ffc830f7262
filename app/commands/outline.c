#include "app/commands/questions.h"
#include "history/change.h"
#include "ir/print/print.h"

static bool answer(QuestionCall *call, GError **error) {
    /* The cursor may be on an erased row, which is of the step before. */
    bool is_at_hand = call->selected_ir && call->selected.step == call->step;
    const Ir *ir = is_at_hand ? call->selected_ir : history_seek(call->cursor, call->step);
    const IrOp *root = history_root(call->history, ir, call->step);
    if (!root)
        return history_check(call->history, error) &&
               error_fail(error, "there is no IR to outline");
    const IrOp *cursor = ir_op(ir, call->selected.op);
    guint lines = 0;
    for (const IrOp *op = root; op;) {
        int depth = 0;
        for (const IrOp *outer = ir_op_parent(op); outer; outer = ir_op_parent(outer))
            depth += *outer->form->symbol != '\0';
        if (*op->form->symbol) {
            if (cursor && ir_op_contains(op, cursor))
                call->focus = lines;
            g_autofree char *text = ir_print_op_summary(ir, op);
            answer_line(call, HISTORY_NONE, op->node.id, "%*s%s", 2 * depth, "", text);
            lines++;
        }
        op = *op->form->symbol && op != root && !ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)
                 ? ir_op_walk_over(root, op)
                 : ir_op_walk(root, op);
    }
    if (lines == 0)
        answer_line(call, HISTORY_NONE, 0, "this IR has no symbol");
    return true;
}

const Question question_outline = {.name = "outline",
                                   .operands = "",
                                   .summary = "List the symbols",
                                   .answer = answer,
                                   .options = {QUESTION_STEP_OPTION},
                                   .flags = QUESTION_WIDE};
