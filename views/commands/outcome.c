#include "views/commands/outcome.h"

#include "debugger/trials/signature.h"
#include "history/explain/explainer.h"
#include "views/commands/retest.h"

#include <inttypes.h>

enum { MAX_LINES = 3 };

void view_run_on(ViewContext *context, int64_t step, History *model) {
    double seconds = trial_default_seconds(model);
    DebuggerLimits limits = {.deadline =
                                 g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC)};
    if (!debugger_await(context->debugger, step, limits))
        debugger_pause(context->debugger);
}

typedef struct {
    History *history;
    GPtrArray *findings;
    GHashTable *unchanged; /* as in BisectResult; NULL if its program was not run */
} Run;

static const HistoryFinding *find_same(const Run *run, const HistoryFinding *finding,
                                       const Run *other) {
    g_autoptr(Signature) signature = signature_new(run->history, finding, HISTORY_NONE);
    return signature_find(signature, other->history, other->findings);
}

/* It takes `fate`. */
static void add_line(GPtrArray *lines, char *fate, const HistoryFinding *finding) {
    char *line = g_strdup_printf("%s: %s: %.*s", fate, finding->word,
                                 (int)strcspn(finding->message, "\n"), finding->message);
    if (g_ptr_array_find_with_equal_func(lines, line, g_str_equal, NULL))
        g_free(line);
    else
        g_ptr_array_add(lines, line);
    g_free(fate);
}

static const char *fate_of_miscompile(const HistoryFinding *finding, const Run *after) {
    g_autofree char *function = bisect_changed_function(finding);
    if (!function)
        return "unknown until 'bisect' has your test again";
    if (!after->unchanged)
        return "unknown until 'bisect' runs the program";
    return g_hash_table_contains(after->unchanged, function)
               ? "gone"
               : "unknown, as the function differs by another step, or could not be run";
}

static char *fate_of(const Run *before, const HistoryFinding *finding, const Run *after) {
    const HistoryFinding *same = find_same(before, finding, after);
    if (same)
        return g_strdup_printf("still there, at step %" PRId64, history_finding_anchor(same));
    if (finding->kind == HISTORY_FINDING_MISCOMPILE)
        return g_strdup(fate_of_miscompile(finding, after));
    if (history_state(after->history) != HISTORY_FINISHED)
        return g_strdup("unknown, as this run has not ended");
    /* An error can end a run before it comes to the place. */
    for (guint i = 0; i < after->findings->len; i++) {
        const HistoryFinding *other = after->findings->pdata[i];
        if (other->is_error && !find_same(after, other, before))
            return g_strdup("gone, or hidden by the new error");
    }
    return g_strdup("gone");
}

void view_say_findings(ViewContext *context, History *before, int64_t first_step, bool confirmed) {
    g_auto(BisectResult) retest = {0};
    view_retest(context, before, confirmed, &retest);
    History *after = debugger_history(context->debugger);
    g_autoptr(GPtrArray) old_findings = explainer_findings(before);
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    Run old = {before, old_findings, NULL};
    Run new = {after, (GPtrArray *)debugger_findings(context->debugger), retest.unchanged};
    for (guint i = 0; i < old.findings->len; i++) {
        const HistoryFinding *finding = old.findings->pdata[i];
        if (finding->step == HISTORY_NONE || finding->step >= first_step)
            add_line(lines, fate_of(&old, finding, &new), finding);
    }
    for (guint i = 0; i < new.findings->len; i++) {
        const HistoryFinding *finding = new.findings->pdata[i];
        if (!find_same(&new, finding, &old))
            add_line(lines,
                     g_strdup_printf("new, at step %" PRId64, history_finding_anchor(finding)),
                     finding);
    }
    for (guint i = 0; i < MIN(lines->len, MAX_LINES); i++)
        view_say(context->console, "%s", (char *)lines->pdata[i]);
    if (lines->len > MAX_LINES)
        view_say(context->console, "and %u more; 'findings' lists this run's",
                 lines->len - MAX_LINES);
}

bool view_compare_runs(ViewContext *context, History *before, HistoryComparison *comparison) {
    Progress progress = view_as_progress(context->progress);
    *comparison = history_compare(before, debugger_history(context->debugger), progress.show,
                                  progress.context);
    return progress_goes_on(progress) && !history_failure(before);
}
