#include "debugger/changes/changes.h"

#include "debugger/trials/trial.h"
#include "history/explain/explainer.h"
#include "history/store/bookmarks.h"

#include <inttypes.h>

void changes_run_on(Debugger *debugger, int64_t step, History *model) {
    double seconds = trial_default_seconds(model);
    DebuggerLimits limits = {.deadline =
                                 g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC)};
    if (!debugger_await(debugger, step, limits))
        debugger_pause(debugger);
}

static bool lacks_facts(const HistoryFinding *finding) {
    return finding->kind == HISTORY_FINDING_MISCOMPILE && json_object_size(finding->facts) == 0;
}

/* Whether running the program may have shown a miscompile. It sets how the functions were chosen.
 */
static bool needs_running(const GPtrArray *findings, BisectPlan *plan) {
    bool is_needed = false;
    plan->prefers_main = true;
    for (guint i = 0; i < findings->len; i++) {
        const char *function = history_finding_text(findings->pdata[i], "function");
        if (!function && !lacks_facts(findings->pdata[i]))
            continue;
        is_needed = true;
        plan->prefers_main &= g_strcmp0(function, "main") == 0;
    }
    return is_needed;
}

/* Formats 1 and 2 store no facts, so the old program is run for them. A miscompile that this does
 * not show came from a test. */
static bool recover_facts(Changes *changes, const BisectPlan *plan, GError **error) {
    g_auto(BisectResult) fresh = {0};
    for (guint i = 0; i < changes->findings_before->len; i++) {
        HistoryFinding *finding = changes->findings_before->pdata[i];
        if (!lacks_facts(finding))
            continue;
        if (!fresh.findings && !bisect_run(changes->before, plan, &fresh, error))
            return false;
        for (guint k = 0; k < fresh.findings->len; k++) {
            const HistoryFinding *found = fresh.findings->pdata[k];
            if (found->last_step == finding->last_step)
                json_object_update(finding->facts, found->facts);
        }
        if (lacks_facts(finding))
            history_finding_set(finding, "test", json_string(""));
    }
    return true;
}

/* Runs the new program as the old one was run, and stores what that shows. */
static void run_program(Changes *changes, Debugger *debugger, const ChangesPlan *given,
                        BisectResult *result) {
    History *history = debugger_history(debugger);
    g_auto(Tool) tool = {0};
    g_autofree char *lowering = bisect_stored_lowering(changes->before);
    g_autofree char *executor = bisect_stored_executor(changes->before);
    BisectPlan plan = {.tool = &tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = lowering,
                       .executor = executor,
                       .progress = given->progress};
    if (history_state(history) != HISTORY_FINISHED ||
        !needs_running(changes->findings_before, &plan))
        return;
    tool_init(&tool, history, NULL, debugger_compiler(debugger)->launch.probes);
    GError **cause = &changes->not_run;
    if ((!given->may_run || given->may_run(given->context, &plan, cause)) &&
        recover_facts(changes, &plan, cause) && bisect_run(history, &plan, result, cause) &&
        bisect_store(history, &plan, result, cause))
        debugger_reload(debugger);
}

Changes *changes_find(Debugger *debugger, const ChangesPlan *plan) {
    History *before = history_open(plan->before, NULL);
    if (!before)
        return NULL;
    Changes *changes = g_new(Changes, 1);
    *changes = (Changes){.before = before, .findings_before = explainer_findings(before)};
    explainer_recover_facts(before, changes->findings_before);
    bool must_end = !plan->keeps_pace || changes->findings_before->len ||
                    history_state(before) == HISTORY_FINISHED;
    changes_run_on(debugger, must_end ? G_MAXINT64 : history_step_count(before) - 1, before);
    g_auto(BisectResult) result = {0};
    run_program(changes, debugger, plan, &result);
    History *after = debugger_history(debugger);
    changes->fates = fate_list(&(FateRun){before, changes->findings_before, NULL, plan->first_step},
                               &(FateRun){after, debugger_findings(debugger), result.unchanged, 0});
    changes->comparison = history_compare(before, after, plan->progress);
    changes->is_compared = progress_goes_on(plan->progress) && !history_failure(before);
    return changes;
}

void changes_free(Changes *changes) {
    if (!changes)
        return;
    g_array_unref(changes->fates);
    g_ptr_array_unref(changes->findings_before);
    g_clear_error(&changes->not_run);
    history_close(changes->before);
    g_free(changes);
}

bool changes_carry_notes(const Changes *changes, Debugger *debugger, GError **error) {
    History *after = debugger_history(debugger);
    int64_t parting = changes->is_compared ? changes->comparison.sides[1].step : HISTORY_NONE;
    int64_t fallback = parting == HISTORY_NONE ? history_step_count(after) - 1 : parting;
    g_autoptr(GArray) notes = history_bookmarks(changes->before);
    for (guint i = 0; i < notes->len; i++) {
        const HistoryBookmark *note = &g_array_index(notes, HistoryBookmark, i);
        int64_t step = history_counterpart(changes->before, note->step, after);
        g_autofree char *text = step != HISTORY_NONE
                                    ? g_strdup(note->text)
                                    : g_strdup_printf("%s (from step %" PRId64
                                                      " of the run before, which this one lacks)",
                                                      note->text, note->step);
        if (!debugger_seek(debugger, step != HISTORY_NONE ? step : fallback, HISTORY_NONE) ||
            !debugger_set_bookmark(debugger, text, error))
            return false;
    }
    return true;
}
