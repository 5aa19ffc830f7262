#include "debugger/questions/remarks.h"

json_t *data_of_remark(History *history, const HistoryRemark *remark) {
    const HistoryDiagnostic *said = remark->diagnostic;
    json_t *notes = json_array();
    for (const HistoryDiagnostic *note = said + 1; note <= said + remark->note_count; note++)
        json_array_append_new(notes, DATA(FIELD("message", note->message),
                                          FIELD("op_id", data_of_id(note->op)),
                                          FIELD("location", data_of_location(note->location))));
    HistoryFrame frame = {0};
    bool has_frame = history_frame(history, said->frame, &frame);
    return DATA(FIELD("step", said->step), FIELD("passes", data_of_passes(history, said->frame)),
                FIELD("severity", history_severity_word(said->severity)),
                FIELD("message", said->message), FIELD("op_id", data_of_id(said->op)),
                FIELD("run", has_frame ? (int64_t)frame.run : HISTORY_NONE),
                FIELD("location", data_of_location(said->location)),
                FIELD("source", data_of_source(history, said->location)), FIELD("notes", notes));
}

json_t *data_of_remarks_near(History *history, const AnswerOp *found) {
    g_auto(HistoryRemarks) remarks = history_remarks(history);
    history_remarks_keep_near(&remarks, found->ir, found->op);
    json_t *list = json_array();
    for (guint i = 0; i < remarks.list->len; i++)
        json_array_append_new(
            list, data_of_remark(history, &g_array_index(remarks.list, HistoryRemark, i)));
    return list;
}

static bool answer_remarks(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    g_auto(HistoryRemarks) remarks = history_remarks(scope->history);
    AnswerOp found;
    if (data_get(arguments, "op")) {
        if (!answer_op(scope, arguments, answer, &found, error))
            return false;
        history_remarks_keep_near(&remarks, found.ir, found.op);
    }
    for (guint i = 0; i < remarks.list->len && progress_goes_on(scope->progress); i++)
        answer_row(answer,
                   data_of_remark(scope->history, &g_array_index(remarks.list, HistoryRemark, i)));
    return true;
}

const Question question_remarks = {
    "remarks", "List the compiler's remarks and warnings, by pass and source line", answer_remarks,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_OPERAND), QUESTION_STEP_OPTION}};
