#include "history/ask/whynot.h"
#include "app/commands/questions.h"
#include "app/shell/reading.h"

static void print_try(QuestionCall *call, const IrOp *op, const HistoryTry *try) {
    History *history = call->history;
    HistoryRule rule;
    HistoryStep step;
    bool has_rule = try->rule && history_rule(history, try->rule, &rule);
    bool applied = history_step(history, try->step, &step);
    const char *failure = has_rule ? "declined" : "no-pattern";
    json_t *row = json_object();
    json_object_set_new(row, "result",
                        json_string(applied ? history_result_word(step.result) : failure));
    json_object_set_new(row, "kind",
                        has_rule ? json_string(history_kind_word(rule.kind)) : json_null());
    json_object_set_new(row, "name", has_rule ? reading_json_name(&rule) : json_null());
    json_object_set_new(row, "reason", *try->reason ? reading_json_text(try->reason) : json_null());
    json_object_set_new(row, "count", json_integer(try->count));
    json_object_set_new(row, "after_step", reading_json_step(try->after_step));
    json_object_set_new(row, "step", reading_json_step(try->step));
    json_object_set_new(row, "passes", reading_json_passes(history, try->frame));
    json_object_set_new(row, "op", reading_json_text(op->form->name));
    json_object_set_new(row, "op_id", json_integer(op->node.id));
    reading_write_json(call->out, row);
}

static bool answer(QuestionCall *call, GError **error) {
    AnswerOp found;
    if (!answer_find_op(call, call->operands[0], &found, error))
        return false;
    if (!question_has(call, "json")) {
        answer_report(call,
                      history_whynot_report(call->history, found.ir, found.target.step, found.op));
        return true;
    }
    g_autoptr(GArray) tries = history_tries(call->history, found.target.op);
    for (guint i = 0; i < tries->len; i++)
        print_try(call, found.op, &g_array_index(tries, HistoryTry, i));
    return true;
}

const Question question_whynot = {.name = "whynot",
                                  .operands = "OP",
                                  .summary = "List the patterns tried on an op, and their reasons",
                                  .answer = answer,
                                  .options = {QUESTION_JSON_OPTION, QUESTION_STEP_OPTION},
                                  .flags = QUESTION_NEEDS_PROBE,
                                  .title = "Why not"};
