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

json_t *data_of_remarks_near(const QuestionScope *scope, const AnswerOp *found) {
    History *history = scope->history;
    g_auto(HistoryRemarks) remarks = history_remarks(history);
    history_remarks_keep_near(
        &remarks, scope->cursor,
        &(HistoryTarget){.op = found->op->node.id, .step = found->target.step}, 1);
    json_t *list = json_array();
    for (guint i = 0; i < remarks.list->len; i++)
        json_array_append_new(
            list, data_of_remark(history, &g_array_index(remarks.list, HistoryRemark, i)));
    return list;
}

/* Unlike other questions, it takes a word that names several ops. */
static bool keep_named(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                       HistoryRemarks *remarks, GError **error) {
    const char *word = data_text(arguments, "op");
    int64_t step = answer_step(scope, arguments);
    g_autoptr(GArray) targets =
        history_resolve(scope->history, scope->cursor, word,
                        step == HISTORY_NONE ? history_last_step(scope->history) : step);
    if (!targets->len)
        return answer_op(scope, arguments, answer, &(AnswerOp){0}, error);
    HistoryLocation place;
    g_autofree char *file = *word == '@' ? NULL : history_parse_place(word, &place);
    if (file)
        history_remarks_keep_at(remarks, place);
    else
        history_remarks_keep_near(remarks, scope->cursor, &g_array_index(targets, HistoryTarget, 0),
                                  targets->len);
    return true;
}

static bool answer_remarks(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    g_auto(HistoryRemarks) remarks = history_remarks(scope->history);
    if (data_get(arguments, "op") && !keep_named(scope, arguments, answer, &remarks, error))
        return false;
    for (guint i = 0; i < remarks.list->len && progress_goes_on(scope->progress); i++)
        answer_row(answer,
                   data_of_remark(scope->history, &g_array_index(remarks.list, HistoryRemark, i)));
    return true;
}

const Question question_remarks = {
    "remarks", "List the compiler's remarks and warnings, by pass and source line", answer_remarks,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_OPERAND), QUESTION_STEP_OPTION}};
