#include "debugger/questions/answer.h"
#include "history/ask/lineage.h"
#include "ir/print/print.h"

/* With no screen, an op is first looked for in the input, since the question runs forwards. */
static bool find_start(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                       AnswerOp *start, GError **error) {
    return scope->selection || data_get(arguments, "step")
               ? answer_op(scope, arguments, answer, start, error)
               : answer_find_op(scope, data_given(arguments, "op"), 0, answer, start, error);
}

static json_t *describe_end(History *history, const HistoryLineage *lineage) {
    HistoryStep step;
    if (lineage->heirs->len || !history_step(history, lineage->ended_at, &step))
        return json_null();
    return DATA_ADD(data_of_step(history, &step), FIELD("op_id", lineage->last_op),
                    FIELD("text", lineage->last_text),
                    FIELD("replacements", data_of_name(lineage->replacements)));
}

static bool answer_became(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    HistoryLocation line = scope->selection ? scope->selection->line : (HistoryLocation){0};
    g_autofree char *selected = line.line ? g_strdup_printf("%s:%u", line.file, line.line) : NULL;
    const char *word = data_get(arguments, "op") ? data_text(arguments, "op") : selected;
    HistoryLocation place;
    g_autofree char *file = word && *word != '@' ? history_parse_place(word, &place) : NULL;
    AnswerOp start = {.target.step = HISTORY_NONE};
    if (!file && !find_start(scope, arguments, answer, &start, error))
        return false;
    g_autofree char *subject = file ? g_strdup(word) : ir_print_op_summary(start.ir, start.op);
    g_autoptr(HistoryLineage) lineage =
        history_lineage(scope->history, scope->cursor, file ? &place : NULL, start.target);
    const Ir *ir = lineage ? history_seek(scope->cursor, lineage->step) : NULL;
    if (!ir)
        return false;
    if (lineage->step == HISTORY_NONE)
        return error_set(error, ERROR_RANGE, "no op comes from %s at any step", word);
    DATA_ADD(answer->about, FIELD("subject", subject), FIELD("step", start.target.step),
             FIELD("op_id", data_of_id(start.target.op)),
             FIELD("growing", json_boolean(history_state(scope->history) == HISTORY_GROWING)),
             FIELD("end", describe_end(scope->history, lineage)));
    for (guint i = 0; i < lineage->heirs->len; i++) {
        const HistoryHeir *heir = &g_array_index(lineage->heirs, HistoryHeir, i);
        answer_row(answer, DATA_ADD(data_of_op(ir, ir_op(ir, heir->op)),
                                    FIELD("step", lineage->step), FIELD("since", heir->since),
                                    FIELD("kinship", history_kinship_word(heir->kinship)),
                                    FIELD("guess", heir->is_guess)));
    }
    return true;
}

const Question question_became = {
    "became", "Follow an op or a FILE:LINE to the ops that it ended as", answer_became,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_REQUIRED), QUESTION_STEP_OPTION}};
