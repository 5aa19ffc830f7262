#include "history/ask/compare.h"
#include "debugger/questions/answer.h"
#include "history/ask/words.h"

static const DataDiffStyle DIFF_STYLE = {.term_limit = 120, .context_lines = 2};

static json_t *first_difference(const HistorySide *side) {
    g_autoptr(HistoryCursor) cursor = history_cursor_new(side->history);
    const Ir *ir = side->op ? history_seek(cursor, side->step) : NULL;
    const IrOp *op = ir ? ir_op(ir, side->op) : NULL;
    if (!op)
        return json_null();
    HistoryLocation location = history_op_location(ir_terms(ir), op->location);
    return DATA_ADD(data_of_op(ir, op), FIELD("source", data_of_source(side->history, location)));
}

static json_t *describe_step(const HistorySide *side) {
    HistoryStep step;
    if (!history_step(side->history, side->step, &step))
        return json_null();
    json_t *diff = step.rule.kind == WIRE_STEP_LOAD
                       ? NULL
                       : data_of_diff(side->history, step.number - 1, step.number, DIFF_STYLE);
    return DATA_ADD(data_of_step(side->history, &step),
                    FIELD("first_difference", first_difference(side)), FIELD("diff", diff));
}

static json_t *describe_decline(const HistoryComparison *comparison, int side) {
    HistoryDecline decline;
    if (!history_compare_decline(comparison, side, &decline))
        return json_null();
    return DATA_ADD(data_of_rule(&decline.rule), FIELD("reason", data_of_name(decline.reason)),
                    FIELD("after_step", decline.after_step), FIELD("op_id", decline.op));
}

static bool answer_compare(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                           GError **error) {
    g_autoptr(History) other = answer_open(answer, data_text(arguments, "other"), error);
    if (!other)
        return false;
    HistoryComparison result = history_compare(scope->history, other, scope->progress);
    if (!progress_goes_on(scope->progress))
        return false;
    DATA_ADD(answer->about, FIELD("a", history_path(scope->history)),
             FIELD("b", history_path(other)));
    g_autoptr(json_t) row = DATA(
        FIELD("difference", history_parting_word(result.parting)),
        FIELD("common_steps", result.common_steps), FIELD("same_final_ir", result.same_ending),
        FIELD("a", describe_step(&result.sides[0])), FIELD("b", describe_step(&result.sides[1])),
        FIELD("declined_in_a", describe_decline(&result, 0)),
        FIELD("declined_in_b", describe_decline(&result, 1)));
    if (!history_check(other, error))
        return false;
    answer_row(answer, g_steal_pointer(&row));
    answer->status = data_flag(arguments, "exit-code") && result.parting != HISTORY_PART_NEVER;
    return true;
}

const Question question_compare = {
    "compare", "Find the first step at which two recordings part", answer_compare,
    .parameters = {
        {"other", QUESTION_FILE, "OTHER-REC", "The second recording", .use = QUESTION_REQUIRED},
        QUESTION_SWITCH_OPTION("exit-code", "Exit 1 if the recordings part")}};
