#include "views/commands/retest.h"

static bool pulse(void *context, const char *progress) {
    return view_progress(((ViewContext *)context)->progress, "%s", progress);
}

/* False if no miscompile of `history` came from running a function. */
static bool repeat_choice_of_functions(History *history, BisectPlan *plan) {
    g_autoptr(GPtrArray) findings = history_findings(history);
    bool has_any = false;
    plan->prefers_main = true;
    for (guint i = 0; i < findings->len; i++) {
        g_autofree char *function = bisect_changed_function(findings->pdata[i]);
        has_any |= function != NULL;
        plan->prefers_main &= !function || g_str_equal(function, "main");
    }
    return has_any;
}

static bool ask(ViewContext *context, const BisectPlan *plan, GError **error) {
    g_autoptr(GString) text = g_string_new("To tell if the miscompile is gone, this must run:");
    return bisect_list_untrusted(plan, text, error) &&
           view_confirm(context->console, g_string_append(text, "\nRun it?")->str, error);
}

void view_retest(ViewContext *context, History *before, bool confirmed, BisectResult *result) {
    History *history = debugger_history(context->debugger);
    g_auto(Tool) tool = {0};
    g_autofree char *lowering = bisect_stored_lowering(before);
    BisectPlan plan = {.tool = &tool,
                       .limits = {0, G_MAXINT64},
                       .lowering = lowering,
                       .pulse = pulse,
                       .context = context};
    if (history_state(history) != HISTORY_FINISHED || !repeat_choice_of_functions(before, &plan))
        return;
    tool_init(&tool, history, NULL, debugger_compiler(context->debugger)->launch.probes);
    g_autoptr(GError) cause = NULL;
    if ((confirmed || ask(context, &plan, &cause)) && bisect_run(history, &plan, result, &cause) &&
        bisect_store(history, &plan, result, &cause))
        debugger_reload(context->debugger);
    else
        view_say(context->console, "%s", cause->message);
}
