/* `cfg` and `dominators`, which draw the same blocks in two ways. */
#include "history/ask/flow.h"
#include "debugger/questions/answer.h"
#include "ir/analysis/dominance.h"

static json_t *block_names(const GPtrArray *nodes) {
    json_t *names = json_array();
    for (guint i = 0; i < nodes->len; i++)
        json_array_append_new(
            names, history_json_text(((const IrFlowNode *)nodes->pdata[i])->block->name));
    return names;
}

static bool answer_blocks(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    AnswerOp found;
    if (!answer_op(scope, arguments, answer, &found, error))
        return false;
    const IrRegion *region = history_flow_region(found.op);
    if (!region)
        return error_fail(error, "%s has no block, and lies in none", found.op->form->name);
    const IrOp *owner = region->op;
    DATA_ADD(answer->about, FIELD("step", found.target.step), FIELD("op", owner->form->name),
             FIELD("op_id", owner->node.id), FIELD("symbol", owner->form->symbol),
             FIELD("region", region - owner->regions));
    g_autoptr(IrDominance) dominance = ir_dominance_new(found.ir);
    for (const IrBlock *block = region->first; block; block = block->next) {
        const IrFlowNode *node = ir_flow_node(dominance, block);
        answer_row(answer,
                   DATA(FIELD("block", block->name),
                        FIELD("ops", block->last ? ir_op_position(dominance, block->last) + 1 : 0),
                        FIELD("first_op_id", data_of_id(block->first ? block->first->node.id : 0)),
                        FIELD("last_op", data_of_op(found.ir, block->last)),
                        FIELD("predecessors", block_names(node->predecessors)),
                        FIELD("successors", block_names(node->successors)),
                        FIELD("reachable", node->reachable),
                        FIELD("dominator", node->dominator ? node->dominator->block->name : NULL),
                        FIELD("dominates", block_names(node->dominated))));
    }
    return true;
}

const Question question_cfg = {
    "cfg", "Draw a region's control-flow graph", answer_blocks,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_REQUIRED), QUESTION_STEP_OPTION}};

const Question question_dominators = {
    "dominators", "Draw a region's dominator tree", answer_blocks,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_REQUIRED), QUESTION_STEP_OPTION}};
