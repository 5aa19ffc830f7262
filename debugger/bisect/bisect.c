#include "debugger/bisect/bisection.h"

#include "debugger/execute/executor.h"
#include "debugger/execute/lowering.h"
#include "history/ask/words.h"
#include "history/credentials.h"
#include "ir/escape.h"

static const char LOWERING_KEY[] = "lowering";
static const char EXECUTOR_KEY[] = "executor";

static void free_finding(void *finding) {
    history_finding_free(finding);
}

static Rerun *prepare_rerun(Bisection *bisection, GError **error) {
    const BisectPlan *plan = bisection->plan;
    g_autoptr(Rerun) rerun =
        rerun_new(bisection->history, &plan->tool->launch, bisection_test_seconds(bisection),
                  bisection->plan->progress, error);
    g_auto(GStrv) required = rerun && rerun_check(rerun, plan->limits.bad, error)
                                 ? rerun_find_required_passes(rerun, plan->limits.good, error)
                                 : NULL;
    if (!required)
        return NULL;
    g_autofree char *names = g_strjoinv(", ", required);
    if (*required)
        bisection_remark(bisection,
                         "the compile fails without the patterns of these, so they stayed on: %s",
                         names);
    return g_steal_pointer(&rerun);
}

static void add_command(GString *text, const char *lead, char *const *command) {
    g_autofree char *quoted = launch_quote(command);
    g_string_append_printf(text, "\n  %s", lead);
    ir_escape_append(text, ir_slice(quoted));
}

bool bisect_runs_compiler(const Tool *tool, const char *executor) {
    return executor_kind(&(ExecutorPlan){.tool = tool, .command = executor})->runs_compiler;
}

bool bisect_list_untrusted(const BisectPlan *plan, GString *text, GError **error) {
    g_auto(GStrv) lowering =
        plan->lowering ? lowering_command(plan->tool, plan->lowering, error) : NULL;
    if (plan->lowering && !lowering)
        return false;
    if ((plan->reruns || (!plan->test && bisect_runs_compiler(plan->tool, plan->executor))) &&
        plan->tool->launch.command)
        add_command(text, "the command ", plan->tool->launch.command);
    if (lowering)
        add_command(text, "the lowering ", lowering);
    if (plan->executor)
        ir_escape_append(g_string_append(text, "\n  the executor "), ir_slice(plan->executor));
    if (!plan->test)
        g_string_append(text, "\n  the program that was compiled");
    return true;
}

/* The frame of that pass around a step, or 0. */
static uint32_t run_of_pass(History *history, int64_t number, const char *name) {
    HistoryStep step;
    HistoryFrame pass = {.parent = history_step(history, number, &step) ? step.frame.id : 0};
    while (history_enclosing(history, pass.parent, WIRE_FRAME_PASS, &pass))
        if (g_str_equal(pass.name, name))
            return pass.id;
    return 0;
}

static void keep_pass(History *history, GArray *steps, const BisectPlan *plan) {
    int64_t *numbers = (void *)steps->data;
    guint kept = 1;
    for (guint i = 1; i < steps->len; i++) {
        uint32_t run = run_of_pass(history, numbers[i], plan->pass);
        if (i + 1 == steps->len || (run && plan->enters_pass) ||
            run != run_of_pass(history, numbers[i + 1], plan->pass))
            numbers[kept++] = numbers[i];
    }
    g_array_set_size(steps, kept);
}

bool bisect_run(History *history, const BisectPlan *plan, BisectResult *result, GError **error) {
    *result =
        (BisectResult){.findings = g_ptr_array_new_with_free_func(free_finding),
                       .remarks = g_ptr_array_new_with_free_func(g_free),
                       .unchanged = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    if (history_is_imported(history) && (!plan->test || plan->reruns))
        return error_fail(error,
                          "an imported log has only text, so it needs a TEST, and cannot be rerun");
    g_autoptr(GHashTable) changed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(Omissions) omissions = omissions_new();
    Bisection bisection = {history, plan, result, .changed = changed, .omissions = omissions};
    g_autoptr(Rerun) rerun = plan->reruns ? prepare_rerun(&bisection, error) : NULL;
    if (plan->reruns && !rerun)
        return false;
    g_autoptr(Source) source = source_new(history, rerun);
    bisection.source = source;
    bisection.rerun = rerun;
    g_autoptr(GPtrArray) programs = source_programs(source, plan->limits, !plan->test);
    if (programs->len == 0)
        bisection_remark(&bisection, "no step has valid IR");
    for (guint i = 0; plan->pass && i < programs->len; i++)
        keep_pass(history, programs->pdata[i], plan);
    for (guint i = 0; i < programs->len && !bisection.error; i++)
        (plan->test ? bisection_by_test : bisection_by_running)(&bisection, programs->pdata[i]);
    omissions_list(omissions, result->remarks);
    g_clear_pointer(&source, source_free);
    g_autoptr(GError) not_undone = NULL;
    if (rerun && !rerun_undo(rerun, &not_undone)) {
        g_clear_error(&bisection.error);
        bisection.error = g_steal_pointer(&not_undone);
    }
    if (!bisection.error)
        return history_check(history, error);
    g_propagate_error(error, bisection.error);
    return false;
}

void bisect_result_clear(BisectResult *result) {
    g_clear_pointer(&result->findings, g_ptr_array_unref);
    g_clear_pointer(&result->remarks, g_ptr_array_unref);
    g_clear_pointer(&result->unchanged, g_hash_table_unref);
}

char *bisect_summary(const BisectPlan *plan, const BisectResult *result) {
    GString *text = g_string_new("");
    if (plan->test)
        g_string_printf(text, "ran the test %u time%s", result->tests,
                        history_plural(result->tests));
    else
        g_string_printf(text, "ran %u of %u function%s before and after the compile, on %u input%s",
                        result->functions_compared, result->functions,
                        history_plural(result->functions), result->inputs_compared,
                        history_plural(result->inputs_compared));
    if (result->inputs_discarded)
        g_string_append_printf(text, "; discarded %u more", result->inputs_discarded);
    if (result->functions_alike)
        g_string_append_printf(
            text,
            "\n  %u more function%s ran and gave the same results, by way of an unchecked rule",
            result->functions_alike, history_plural(result->functions_alike));
    for (guint i = 0; i < result->remarks->len; i++)
        g_string_append_printf(text, "\n  %s", (char *)result->remarks->pdata[i]);
    return g_string_free(text, FALSE);
}

static char *stored(History *history, const char *key) {
    g_autofree char *text = history_meta(history, key);
    return text && *text ? g_steal_pointer(&text) : NULL;
}

static void store(History *history, const char *key, const char *text) {
    g_autofree char *old = stored(history, key);
    if (!g_str_equal(old ? old : "", text))
        history_set_meta(history, key, text);
}

bool bisect_store(History *history, const BisectPlan *plan, const BisectResult *result,
                  GError **error) {
    if (!history_amend_findings(history, HISTORY_FINDING_MISCOMPILE, result->findings, error))
        return false;
    g_autofree char *lowering = credentials_hide_text(plan->lowering ? plan->lowering : "");
    store(history, LOWERING_KEY, lowering);
    g_auto(GStrv) words = plan->executor ? tool_parse_command(plan->executor, NULL) : NULL;
    g_auto(GStrv) hidden = words ? credentials_hide(words) : NULL;
    g_autofree char *executor = hidden ? launch_quote(hidden) : g_strdup("");
    store(history, EXECUTOR_KEY, executor);
    return history_check(history, error);
}

char *bisect_stored_lowering(History *history) {
    return stored(history, LOWERING_KEY);
}

char *bisect_stored_executor(History *history) {
    return stored(history, EXECUTOR_KEY);
}
