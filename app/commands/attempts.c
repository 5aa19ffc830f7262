#include "app/commands/questions.h"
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
static void add_attempts(const QuestionCall *call, HistoryReport *report, const char *heading,
                         const GArray *visits, uint32_t op, bool own) {
    g_autoptr(GArray) tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    for (guint i = 0; i < visits->len; i++)
        if ((g_array_index(visits, HistoryVisit, i).op == op) == own)
            tally_visit(tallies, &g_array_index(visits, HistoryVisit, i));
    if (tallies->len)
        history_report_add(report, HISTORY_NONE, 0, "%s", heading);
    HistoryRule rule;
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        if (!history_rule(call->history, tally->attempt.rule, &rule))
            continue;
        g_autofree char *title = history_step_title(&(HistoryStep){.rule = rule});
        g_autofree char *name = call->front.shorten ? call->front.shorten(title) : g_strdup(title);
        g_autofree char *times = g_strdup_printf(" (%u times)", tally->count);
        history_report_add(report, HISTORY_NONE, tally->first_op, "  %s%s%s: %s",
                           rule.kind == WIRE_STEP_FOLD ? "fold " : "", name,
                           tally->count > 1 ? times : "",
                           *tally->attempt.reason ? tally->attempt.reason : "no reason given");
    }
}

static bool answer(QuestionCall *call, GError **error) {
    History *history = call->history;
    HistoryStep step;
    if (history_is_imported(history))
        return error_fail(error, "an imported log has no attempts");
    if (!history_step(history, call->step, &step))
        return history_check(history, error) && error_fail(error, "there is no step");
    HistoryReport *report = history_report_new();
    g_autoptr(GArray) before = history_visits(history, step.number - 1, step.number - 1, 0);
    add_attempts(call, report, "Declined on this step's op:", before, step.op, true);
    add_attempts(call, report, "Declined on other ops since the step before:", before, step.op,
                 false);
    if (step.number == history_step_count(history) - 1) {
        g_autoptr(GArray) after = history_visits(history, step.number, step.number, 0);
        add_attempts(call, report, "Declined after this step:", after, 0, false);
    }
    if (report->lines->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "nothing declined since the step before");
    answer_report(call, report);
    return true;
}

const Question question_attempts = {.name = "attempts",
                                    .operands = "",
                                    .summary = "List the patterns that declined before a step",
                                    .answer = answer,
                                    .options = {{"step", 0, "STEP", "Look at those before STEP"}},
                                    .flags = QUESTION_NEEDS_PROBE | QUESTION_FOLLOWS};
