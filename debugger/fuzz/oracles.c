#include "debugger/fuzz/oracles.h"

#include "debugger/bisect/bisect.h"
#include "debugger/repeat/repeat.h"

enum {
    MAX_STEPS = 5000,
    MAX_PATIENT_STEPS = 20000,
    /* It holds for a compile that sleeps. One that works meets the limit on processor time. */
    WALL_SECONDS = 30,
    HANG_SECONDS = 3,
    RERUNS = 2, /* one with falling addresses, and one with rising */
};

static const double PROCESSOR_SECONDS = 1;
static const double CALL_SECONDS = 0.05;

static bool show_no_text(void *progress, G_GNUC_UNUSED const char *text) {
    return progress_goes_on(*(const Progress *)progress);
}

static void execute(const OraclePlan *plan, History *history, GHashTable **unchanged) {
    g_auto(Tool) tool = {0};
    tool_init(&tool, history, NULL, plan->probes);
    BisectPlan bisection = {.tool = &tool,
                            .limits = {0, G_MAXINT64},
                            .is_hasty = plan->oracles & ORACLE_HASTY,
                            .seconds = plan->is_patient ? 0 : CALL_SECONDS,
                            .progress = {show_no_text, (void *)&plan->progress}};
    g_auto(BisectResult) result = {0};
    bisect_run(history, &bisection, &result, NULL);
    if (result.findings && result.findings->len)
        bisect_store(history, &bisection, &result, NULL);
    if (unchanged)
        *unchanged = g_steal_pointer(&result.unchanged);
}

static void repeat(History *history, const TrialPlan *plan, IrSlice ir, Progress progress) {
    g_auto(RepeatResult) result = {0};
    if (repeat_trial(history, plan, ir, RERUNS, progress, &result, NULL) && result.finding)
        repeat_store(history, &result, NULL);
}

Trial *oracles_try(const OraclePlan *plan, IrSlice ir, GHashTable **unchanged) {
    Launch launch = {.probes = plan->probes,
                     .checks_round_trip = plan->oracles & ORACLE_ROUND_TRIP,
                     .may_bind = !plan->is_patient,
                     .max_steps = plan->is_patient ? MAX_PATIENT_STEPS : MAX_STEPS,
                     .timeout = plan->is_patient ? HANG_SECONDS : 0};
    TrialPlan trial_plan = {.command = plan->command,
                            .placeholder = TOOL_INPUT,
                            .seconds = WALL_SECONDS,
                            .most.seconds = plan->is_patient ? 0 : PROCESSOR_SECONDS,
                            .is_poisoned = plan->is_patient || plan->oracles & ORACLE_POISON,
                            .is_fixed = true,
                            .hides_frames = true,
                            .recorded_as = &launch};
    Trial *trial = trial_run(&trial_plan, ir, plan->progress);
    if (!trial || !trial->history)
        return trial;
    if (plan->oracles & ORACLE_REPEAT && !trial->timed_out &&
        history_state(trial->history) == HISTORY_FINISHED)
        repeat(trial->history, &trial_plan, ir, plan->progress);
    if (plan->oracles & ORACLE_EXECUTE && !trial->status)
        execute(plan, trial->history, unchanged);
    return trial;
}

unsigned oracles_for(const char *culprit) {
    if (g_str_has_prefix(culprit, "miscompile "))
        return ORACLE_EXECUTE;
    if (g_str_has_prefix(culprit, "nondeterminism "))
        return ORACLE_REPEAT;
    return g_str_has_prefix(culprit, "unparsable ") ? ORACLE_ROUND_TRIP : 0;
}
