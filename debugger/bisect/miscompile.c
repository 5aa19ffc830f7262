#include "debugger/bisect/miscompile.h"

#include "debugger/bisect/bisect.h"

struct Miscompile {
    const Tool *tool;
    char *lowering;
    char *pass;
    char *rule; /* NULL if it was no one pattern or fold */
    /* How the call ends. A finding with no facts does not say, so then the first trial does, which
     * has the most of the recorded input. */
    const char *ending;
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

static const char *ending_of(const HistoryFinding *finding) {
    return g_intern_string(history_finding_text(finding, "ending"));
}

Miscompile *miscompile_new(History *history, const HistoryFinding *finding, const Tool *tool) {
    Miscompile *miscompile = g_new(Miscompile, 1);
    *miscompile = (Miscompile){tool, bisect_stored_lowering(history),
                               g_strdup(innermost_pass(history, finding->frame)),
                               rule_of(history, finding->step), ending_of(finding)};
    return miscompile;
}

void miscompile_free(Miscompile *miscompile) {
    if (!miscompile)
        return;
    g_free(miscompile->lowering);
    g_free(miscompile->pass);
    g_free(miscompile->rule);
    g_free(miscompile);
}

static bool is_culprit(const Miscompile *miscompile, History *trial, int64_t step, uint32_t frame) {
    g_autofree char *rule = rule_of(trial, step);
    return (!*miscompile->pass || g_str_equal(miscompile->pass, innermost_pass(trial, frame))) &&
           (!miscompile->rule || g_strcmp0(miscompile->rule, rule) == 0);
}

static bool has_culprit(const Miscompile *miscompile, History *trial) {
    HistoryStep step;
    for (int64_t number = 0; history_step(trial, number, &step); number++)
        if (is_culprit(miscompile, trial, number, step.frame.id))
            return true;
    return false;
}

/* A trial has nothing to tell the user. */
static bool show_no_text(void *context, G_GNUC_UNUSED const char *text) {
    return progress_goes_on(*(const Progress *)context);
}

HistoryFinding *miscompile_find(Miscompile *miscompile, History *trial, Progress progress) {
    BisectPlan plan = {.tool = miscompile->tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = miscompile->lowering,
                       .progress = {show_no_text, &progress}};
    g_auto(BisectResult) result = {0};
    if (!trial || !has_culprit(miscompile, trial) || !bisect_run(trial, &plan, &result, NULL))
        return NULL;
    for (guint i = 0; i < result.findings->len; i++) {
        const HistoryFinding *finding = result.findings->pdata[i];
        if (!is_culprit(miscompile, trial, finding->step, finding->frame))
            continue;
        g_atomic_pointer_compare_and_exchange(&miscompile->ending, NULL, ending_of(finding));
        if (g_atomic_pointer_get(&miscompile->ending) == ending_of(finding))
            return g_ptr_array_steal_index(result.findings, i);
    }
    return NULL;
}
