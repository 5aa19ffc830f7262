#include "history/ask/compare.h"
#include "app/commands/questions.h"
#include "app/shell/reading.h"

static json_t *side_json(const HistorySide *side) {
    HistoryStep step;
    if (!history_step(side->history, side->step, &step))
        return json_null();
    return json_pack("{s:I, s:s, s:o, s:o, s:o, s:s, s:s}", "step", (json_int_t)step.number, "kind",
                     history_kind_word(step.rule.kind), "name", reading_json_name(&step.rule), "op",
                     reading_json_text(step.rule.op_name), "passes",
                     reading_json_passes(side->history, step.frame.id), "result",
                     history_result_word(step.result), "verdict",
                     history_verdict_word(step.verdict));
}

static bool answer(QuestionCall *call, GError **error) {
    g_autoptr(History) other = reading_open_other(call, call->operands[0], error);
    if (!other)
        return false;
    HistoryComparison result =
        history_compare(call->history, other, answer_progress(call).show, call);
    if (!progress_goes_on(answer_progress(call)))
        return error_fail(error, "interrupted");
    g_autoptr(HistoryReport) report =
        question_has(call, "json") ? NULL : history_compare_report(&result);
    if (!history_check(call->history, error) || !history_check(other, error))
        return false;
    if (report)
        answer_report(call, g_steal_pointer(&report));
    else
        reading_write_json(call->out,
                           json_pack("{s:s, s:I, s:b, s:o, s:o}", "difference",
                                     history_parting_word(result.parting), "common_steps",
                                     (json_int_t)result.common_steps, "same_final_ir",
                                     result.same_ending, "a", side_json(&result.sides[0]), "b",
                                     side_json(&result.sides[1])));
    call->status = question_has(call, "exit-code") && result.parting != HISTORY_PART_NEVER;
    return true;
}

const Question question_compare = {
    .name = "compare",
    .operands = "OTHER-REC",
    .summary = "Find the first step at which two recordings part",
    .answer = answer,
    .options = {QUESTION_JSON_OPTION, {"exit-code", 0, NULL, "Exit 1 if the recordings part"}}};
