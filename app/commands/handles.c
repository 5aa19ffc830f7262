#include "history/ask/handles.h"
#include "app/commands/questions.h"

static bool answer(QuestionCall *call, GError **error) {
    HistoryReport *report = history_handles_report(call->history, call->cursor, call->step, error);
    if (report)
        answer_report(call, report);
    return report != NULL;
}

const Question question_handles = {.name = "handles",
                                   .operands = "",
                                   .summary = "Show what a transform script's handles hold",
                                   .answer = answer,
                                   .options = {QUESTION_STEP_OPTION},
                                   .flags = QUESTION_NEEDS_PROBE | QUESTION_FOLLOWS,
                                   .title = "Handles"};
