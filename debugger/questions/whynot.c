#include "history/ask/whynot.h"
#include "debugger/questions/answer.h"
#include "history/ask/words.h"

static json_t *describe_obstacle(const QuestionScope *scope, const HistoryStep *step) {
    HistoryTarget found = history_obstacle(scope->history, step);
    const Ir *ir = found.op ? history_seek(scope->cursor, found.step) : NULL;
    const IrOp *op = ir ? ir_op(ir, found.op) : NULL;
    return op ? DATA_ADD(data_of_op(ir, op), FIELD("step", found.step)) : json_null();
}

static json_t *describe_try(const QuestionScope *scope, const HistoryTry *try) {
    History *history = scope->history;
    HistoryRule rule;
    HistoryStep step = {.undone_by = HISTORY_NONE};
    HistoryFrame frame;
    bool has_rule = try->rule && history_rule(history, try->rule, &rule);
    bool applied = history_step(history, try->step, &step);
    bool is_undone = applied && step.undone_by != HISTORY_NONE;
    const HistoryFrameKind *driver =
        history_frame(history, try->frame, &frame) ? history_frame_kind(frame.kind) : NULL;
    const char *failure = has_rule ? "declined" : "no-pattern";
    json_t *row = has_rule ? data_of_rule(&rule)
                           : DATA(FIELD("kind", json_null()), FIELD("name", json_null()));
    return DATA_ADD(row, FIELD("result", applied ? history_result_word(step.result) : failure),
                    FIELD("reason", data_of_name(try->reason)), FIELD("count", try->count),
                    FIELD("after_step", try->after_step), FIELD("step", try->step),
                    FIELD("undone_by", is_undone ? step.undone_by : HISTORY_NONE),
                    FIELD("obstacle", is_undone ? describe_obstacle(scope, &step) : NULL),
                    FIELD("passes", data_of_passes(history, try->frame)),
                    FIELD("frame", try->frame),
                    FIELD("driver", driver && driver->is_driver ? driver->title : NULL));
}

static bool answer_whynot(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                          GError **error) {
    AnswerOp found;
    if (!answer_op(scope, arguments, answer, &found, error))
        return false;
    const char *name = found.op->form->name;
    uint32_t op = found.op->node.id;
    json_object_update_new(answer->about, data_of_op(found.ir, found.op));
    DATA_ADD(answer->about, FIELD("step", found.target.step),
             FIELD("imported", history_is_imported(scope->history)));
    g_autoptr(GArray) tries = history_tries(scope->history, op);
    for (guint i = 0; i < tries->len; i++)
        answer_row(answer, DATA_ADD(describe_try(scope, &g_array_index(tries, HistoryTry, i)),
                                    FIELD("op", name), FIELD("op_id", op)));
    return true;
}

const Question question_whynot = {
    "whynot", "List the patterns tried on an op, and their reasons", answer_whynot,
    .parameters = {QUESTION_OP_OPERAND(QUESTION_REQUIRED), QUESTION_STEP_OPTION}};
