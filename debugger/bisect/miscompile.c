#include "debugger/bisect/miscompile.h"

#include "debugger/bisect/bisect.h"
#include "debugger/bisect/operands.h"

struct Miscompile {
    const Tool *tool;
    char *lowering, *executor;
    GStrv test;
    bool is_generic;
    char *pass;
    char *rule; /* NULL if it was no one pattern or fold */
    /* How the call ends. A finding with no facts does not say, so then the first trial does, which
     * has the most of the recorded input. */
    const char *ending;
    GPtrArray *operands; /* of the first trial too */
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

GStrv miscompile_test(const HistoryFinding *finding) {
    const char *test = history_finding_text(finding, "test");
    return test && strstr(test, BISECT_IR) &&
                   g_strcmp0(history_finding_text(finding, "tested"), "rerun") != 0
               ? tool_parse_command(test, NULL)
               : NULL;
}

bool miscompile_test_is_generic(const HistoryFinding *finding) {
    return g_strcmp0(history_finding_text(finding, "tested"), "generic") == 0;
}

Miscompile *miscompile_new(History *history, const HistoryFinding *finding, const Tool *tool) {
    Miscompile *miscompile = g_new(Miscompile, 1);
    *miscompile = (Miscompile){.tool = tool,
                               .lowering = bisect_stored_lowering(history),
                               .executor = bisect_stored_executor(history),
                               .test = miscompile_test(finding),
                               .is_generic = miscompile_test_is_generic(finding),
                               .pass = g_strdup(innermost_pass(history, finding->frame)),
                               .rule = rule_of(history, finding->step),
                               .ending = ending_of(finding)};
    return miscompile;
}

void miscompile_free(Miscompile *miscompile) {
    if (!miscompile)
        return;
    g_free(miscompile->lowering);
    g_free(miscompile->executor);
    g_strfreev(miscompile->test);
    g_clear_pointer(&miscompile->operands, g_ptr_array_unref);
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

static bool keeps_operands(Miscompile *miscompile, History *trial, const HistoryFinding *finding) {
    GPtrArray *operands = operands_of_culprit(trial, finding);
    if (g_atomic_pointer_compare_and_exchange(&miscompile->operands, NULL, operands))
        return true;
    bool keeps = operands_are_kept(g_atomic_pointer_get(&miscompile->operands), operands);
    g_ptr_array_unref(operands);
    return keeps;
}

HistoryFinding *miscompile_find(Miscompile *miscompile, History *trial, Progress progress) {
    BisectPlan plan = {.tool = miscompile->tool,
                       .limits = {0, G_MAXINT64},
                       .pass = *miscompile->pass || !miscompile->rule ? miscompile->pass : NULL,
                       .enters_pass = miscompile->rule != NULL,
                       .test = miscompile->test,
                       .is_generic = miscompile->is_generic,
                       .lowering = miscompile->lowering,
                       .executor = miscompile->executor,
                       .progress = {show_no_text, &progress}};
    g_auto(BisectResult) result = {0};
    if (!trial || !has_culprit(miscompile, trial) || !bisect_run(trial, &plan, &result, NULL))
        return NULL;
    for (guint i = 0; i < result.findings->len; i++) {
        const HistoryFinding *finding = result.findings->pdata[i];
        if (!is_culprit(miscompile, trial, finding->step, finding->frame))
            continue;
        g_atomic_pointer_compare_and_exchange(&miscompile->ending, NULL, ending_of(finding));
        if (g_atomic_pointer_get(&miscompile->ending) == ending_of(finding) &&
            keeps_operands(miscompile, trial, finding))
            return g_ptr_array_steal_index(result.findings, i);
    }
    return NULL;
}
