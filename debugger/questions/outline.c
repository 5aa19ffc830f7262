#include "debugger/questions/answer.h"

static bool answer_outline(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    AnswerOp top;
    if (!answer_find_op(scope, NULL, answer_step(scope, arguments), answer, &top, error))
        return false;
    const IrOp *selected = scope->selection ? ir_op(top.ir, scope->selection->target.op) : NULL;
    for (const IrOp *op = top.op; op;) {
        const char *name = op->form->symbol;
        if (*name) {
            int depth = 0;
            for (const IrOp *outer = ir_op_parent(op); outer; outer = ir_op_parent(outer))
                depth += *outer->form->symbol != '\0';
            if (selected && ir_op_contains(op, selected))
                DATA_ADD(answer->about, FIELD("selected", op->node.id));
            answer_row(answer, DATA_ADD(data_of_op(top.ir, op), FIELD("name", name),
                                        FIELD("depth", depth)));
        }
        op = *name && op != top.op && !ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)
                 ? ir_op_walk_over(top.op, op)
                 : ir_op_walk(top.op, op);
    }
    return true;
}

const Question question_outline = {"outline", "List the symbols", answer_outline,
                                   .parameters = {QUESTION_STEP_OPTION}};
