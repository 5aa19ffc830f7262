#include "debugger/execute/recurrence.h"

#include "debugger/execute/bisect.h"
#include "debugger/execute/outcome.h"

struct Recurrence {
    const Tool *tool;
    char *lowering;
    char *pass;
    char *rule; /* NULL if it was no one pattern or fold */
    char *ending;
};

static const char *innermost_pass(History *history, uint32_t id) {
    HistoryFrame pass;
    return history_enclosing(history, id, WIRE_FRAME_PASS, &pass) ? pass.name : "";
}

/* Which of a pass's own rewrites comes to be blamed depends on the input. */
static char *rule_of(History *history, int64_t number) {
    HistoryStep step;
    return history_step(history, number, &step) && history_step_kind(step.rule.kind)->is_attempt
               ? history_step_title(&step)
               : NULL;
}

/* How the call ends after the step, without the particulars. "" if it returns. */
static char *ending_of(const HistoryFinding *finding) {
    for (guint i = 0; i < finding->notes->len; i++) {
        const char *note = g_array_index(finding->notes, HistoryNote, i).message;
        if (g_str_has_prefix(note, OUTCOME_ENDS_DIFFERENTLY))
            return g_strndup(note, strcspn(note, "("));
    }
    return g_strdup("");
}

Recurrence *recurrence_new(History *history, const HistoryFinding *finding, const Tool *tool) {
    Recurrence *recurrence = g_new(Recurrence, 1);
    *recurrence = (Recurrence){tool, bisect_stored_lowering(history),
                               g_strdup(innermost_pass(history, finding->frame)),
                               rule_of(history, finding->step), ending_of(finding)};
    return recurrence;
}

void recurrence_free(Recurrence *recurrence) {
    if (!recurrence)
        return;
    g_free(recurrence->lowering);
    g_free(recurrence->pass);
    g_free(recurrence->rule);
    g_free(recurrence->ending);
    g_free(recurrence);
}

static bool is_culprit(const Recurrence *recurrence, History *trial, int64_t step, uint32_t frame) {
    g_autofree char *rule = rule_of(trial, step);
    return (!*recurrence->pass || g_str_equal(recurrence->pass, innermost_pass(trial, frame))) &&
           (!recurrence->rule || g_strcmp0(recurrence->rule, rule) == 0);
}

static bool has_culprit(const Recurrence *recurrence, History *trial) {
    HistoryStep step;
    for (int64_t number = 0; history_step(trial, number, &step); number++)
        if (is_culprit(recurrence, trial, number, step.frame.id))
            return true;
    return false;
}

static bool pass_pulse(void *context, G_GNUC_UNUSED const char *text) {
    return progress_goes_on(*(const Progress *)context);
}

HistoryFinding *recurrence_find(const Recurrence *recurrence, History *trial, Progress progress) {
    BisectPlan plan = {.tool = recurrence->tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = recurrence->lowering,
                       .pulse = pass_pulse,
                       .context = &progress};
    g_auto(BisectResult) result = {0};
    if (!trial || !has_culprit(recurrence, trial) || !bisect_run(trial, &plan, &result, NULL))
        return NULL;
    for (guint i = 0; i < result.findings->len; i++) {
        const HistoryFinding *finding = result.findings->pdata[i];
        g_autofree char *ending = ending_of(finding);
        if (is_culprit(recurrence, trial, finding->step, finding->frame) &&
            g_str_equal(ending, recurrence->ending))
            return g_ptr_array_steal_index(result.findings, i);
    }
    return NULL;
}
