#include "history/explain/mid_pass.h"

static bool is_in_pattern_driver(const HistoryStep *step) {
    return step->frame.kind == WIRE_FRAME_GREEDY || step->frame.kind == WIRE_FRAME_WALK;
}

bool mid_pass_allows_invalid(History *history, const HistoryStep *step, HistoryFrame *pass) {
    return !is_in_pattern_driver(step) && step->frame.kind != WIRE_FRAME_AUXILIARY &&
           history_enclosing(history, step->frame.id, WIRE_FRAME_PASS, pass);
}

static bool covers(History *history, const HistoryFinding *finding, const HistoryStep *step) {
    if (finding->kind != HISTORY_FINDING_INVALID_IR || finding->last_step > step->number)
        return false;
    HistoryFrame frame;
    if (finding->is_error)
        return history_frame(history, finding->frame, &frame) && frame.root == step->frame.root;
    return finding->last_step == step->number ||
           step->number < json_integer_value(json_object_get(finding->facts, "heals_at"));
}

bool mid_pass_at(History *history, const GPtrArray *findings, const HistoryStep *step) {
    if (step->verdict != WIRE_INVALID)
        return false;
    for (guint i = 0; i < findings->len; i++)
        if (covers(history, findings->pdata[i], step))
            return false;
    /* A driver may have been given IR that was invalid already. */
    HistoryStep own = *step;
    if (is_in_pattern_driver(step) &&
        (!history_step(history, step->frame.first_step - 1, &own) || own.verdict != WIRE_INVALID))
        return false;
    HistoryFrame pass;
    return mid_pass_allows_invalid(history, &own, &pass) &&
           (pass.outcome != WIRE_OUTCOME_SUCCESS || step->number < pass.end_step - 1);
}

bool mid_pass_explains(History *history, const GPtrArray *findings, const HistoryStep *step,
                       const HistoryDiagnostic *fault) {
    HistoryStep judged = *step;
    return fault->from_verifier && !fault->parent &&
           (step->verdict == WIRE_INVALID || history_step(history, fault->step, &judged)) &&
           mid_pass_at(history, findings, &judged);
}
