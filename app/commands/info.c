/* `info`, and the two drawings that its --cfg prints together. */
#include "app/commands/questions.h"
#include "history/ask/details.h"
#include "history/ask/flow.h"

typedef enum { DRAW_GRAPH = 1, DRAW_DOMINATORS = 2 } Drawing;

static bool draw(QuestionCall *call, unsigned drawings, GError **error) {
    AnswerOp found;
    if (!answer_find_op(call, call->operands[0], &found, error))
        return false;
    const IrRegion *region = history_flow_region(found.op);
    if (!region)
        return error_fail(error, "%s has no block, and lies in none", found.op->form->name);
    if (drawings & DRAW_GRAPH)
        answer_report(call, history_cfg_report(found.ir, found.target.step, region));
    if (drawings == (DRAW_GRAPH | DRAW_DOMINATORS))
        fputc('\n', call->out);
    if (drawings & DRAW_DOMINATORS)
        answer_report(call, history_dominators_report(found.ir, found.target.step, region));
    return true;
}

static bool answer_info(QuestionCall *call, GError **error) {
    if (question_has(call, "cfg"))
        return draw(call, DRAW_GRAPH | DRAW_DOMINATORS, error);
    AnswerOp found;
    if (!answer_find_op(call, call->operands[0], &found, error))
        return false;
    answer_report(call,
                  history_details_report(call->history, found.ir, found.target.step, found.op));
    return true;
}

const Question question_info = {
    .name = "info",
    .alias = "details",
    .operands = "OP",
    .summary = "Show an op's types, attributes, source and users",
    .answer = answer_info,
    .options = {{"cfg", 0, NULL, "Draw the control flow and the dominator tree in or around OP"},
                QUESTION_STEP_OPTION},
    .flags = QUESTION_FOLLOWS,
    .title = "Details"};

static bool answer_cfg(QuestionCall *call, GError **error) {
    return draw(call, DRAW_GRAPH, error);
}

const Question question_cfg = {.name = "cfg",
                               .operands = "OP",
                               .summary = "Draw a region's control-flow graph",
                               .answer = answer_cfg,
                               .options = {QUESTION_STEP_OPTION},
                               .flags = QUESTION_WIDE,
                               .title = "Control-flow graph"};

static bool answer_dominators(QuestionCall *call, GError **error) {
    return draw(call, DRAW_DOMINATORS, error);
}

const Question question_dominators = {.name = "dominators",
                                      .operands = "OP",
                                      .summary = "Draw a region's dominator tree",
                                      .answer = answer_dominators,
                                      .options = {QUESTION_STEP_OPTION},
                                      .flags = QUESTION_WIDE,
                                      .title = "Dominator tree"};
