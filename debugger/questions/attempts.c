#include "debugger/questions/answer.h"
#include "history/ask/words.h"
#include "history/store/visits.h"

/* The attempts of one rule that gave one reason. */
typedef struct {
    HistoryAttempt attempt;
    uint32_t first_op;
    guint count;
} Tally;

static void tally_visit(GArray *tallies, const HistoryVisit *visit) {
    for (guint i = 0; i < visit->attempts->len; i++) {
        Tally next = {g_array_index(visit->attempts, HistoryAttempt, i), visit->op, 1};
        Tally *tally = (void *)tallies->data;
        guint left = tallies->len;
        while (left && (tally->attempt.rule != next.attempt.rule ||
                        tally->attempt.reason != next.attempt.reason)) {
            left--;
            tally++;
        }
        if (left)
            tally->count++;
        else
            g_array_append_val(tallies, next);
    }
}

/* `own` chooses the visits to `op`, or those to all others. */
static void add_attempts(History *history, Answer *answer, const char *when, const GArray *visits,
                         uint32_t op, bool own) {
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint i = 0; i < visits->len; i++)
        if ((g_array_index(visits, HistoryVisit, i).op == op) == own)
            tally_visit(tallies, &g_array_index(visits, HistoryVisit, i));
    HistoryRule rule;
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        if (history_rule(history, tally->attempt.rule, &rule))
            answer_row(answer,
                       DATA_ADD(data_of_rule(&rule), FIELD("when", when),
                                FIELD("reason", data_of_name(tally->attempt.reason)),
                                FIELD("count", tally->count), FIELD("op_id", tally->first_op)));
    }
}

static bool answer_attempts(const QuestionScope *scope, const json_t *arguments, Answer *answer,
                            GError **error) {
    History *history = scope->history;
    HistoryStep step;
    if (history_is_imported(history))
        return error_fail(error, "an imported log has no attempts");
    if (!history_step(history, answer_step(scope, arguments), &step))
        return error_fail(error, "there is no step");
    g_autoptr(GArray) before = history_visits(history, step.number - 1, step.number - 1, 0);
    add_attempts(history, answer, "same-op", before, step.op, true);
    add_attempts(history, answer, "before", before, step.op, false);
    if (step.number == history_step_count(history) - 1) {
        g_autoptr(GArray) after = history_visits(history, step.number, step.number, 0);
        add_attempts(history, answer, "after", after, 0, false);
    }
    return true;
}

const Question question_attempts = {
    "attempts", "List the patterns that declined before a step", answer_attempts,
    .parameters = {
        {"step", QUESTION_STEP, "STEP", "Look at those before STEP", .use = QUESTION_OPTION}}};
