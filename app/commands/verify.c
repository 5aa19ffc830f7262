#include "app/commands/questions.h"
#include "history/explain/why.h"

static bool answer(QuestionCall *call, GError **error) {
    AnswerOp found;
    if (!answer_find_op(call, call->operands[0], &found, error))
        return false;
    HistoryReport *report = history_report_new();
    why_report_validity(report, call->history, found.ir, found.target.step, found.op,
                        !question_has(call, "no-nested"));
    answer_report(call, report);
    return true;
}

const Question question_verify = {
    .name = "verify",
    .operands = "[OP]",
    .summary = "Show what is invalid in an op and those inside it",
    .answer = answer,
    .options = {{"no-nested", 0, NULL, "Leave out the ops inside it"}, QUESTION_STEP_OPTION},
    .flags = QUESTION_NEEDS_PROBE};
