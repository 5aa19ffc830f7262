#include "views/commands/outcome.h"

#include <inttypes.h>

enum { MAX_LINES = 3 };

static bool ask(void *context, const BisectPlan *plan, GError **error) {
    g_autoptr(GString) text = g_string_new("To tell if the miscompile is gone, this must run:");
    return bisect_list_untrusted(plan, text, error) &&
           view_confirm(((ViewContext *)context)->console, g_string_append(text, "\nRun it?")->str,
                        error);
}

static char *describe(const Fate *fate) {
    static const char *const words[] = {
        [FATE_GONE] = "gone",
        [FATE_STILL_THERE] = "still there",
        [FATE_NEW] = "new",
        [FATE_NOT_ENDED] = "unknown, as this run has not ended",
        [FATE_NOT_REACHED] = "unknown, as this run did not get far enough",
        [FATE_NEEDS_TEST] = "unknown until 'bisect' has your test again",
        [FATE_NOT_REPEATED] = "unknown until 'repeat' runs it again",
        [FATE_NOT_RUN] = "unknown until 'bisect' runs the program",
        [FATE_NOT_COMPARED] =
            "unknown, as the function differs by another step, or could not be run",
    };
    GString *line = g_string_new(words[fate->kind]);
    if (fate->step != HISTORY_NONE)
        g_string_append_printf(line, ", at step %" PRId64, fate->step);
    const HistoryFinding *finding = fate->finding;
    g_string_append_printf(line, ": %s: %.*s", finding->word, (int)strcspn(finding->message, "\n"),
                           finding->message);
    return g_string_free(line, FALSE);
}

static void say_fates(ViewConsole *console, const GArray *fates) {
    g_autoptr(GHashTable) lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < fates->len; i++) {
        char *line = describe(&g_array_index(fates, Fate, i));
        if (g_hash_table_add(lines, line) && g_hash_table_size(lines) <= MAX_LINES)
            view_say(console, "%s", line);
    }
    if (g_hash_table_size(lines) > MAX_LINES)
        view_say(console, "and %u more; 'findings' lists this run's",
                 g_hash_table_size(lines) - MAX_LINES);
}

Changes *view_find_changes(ViewContext *context, ChangesPlan plan, bool confirmed) {
    plan.progress = view_as_progress(context->progress);
    plan.may_run = confirmed ? NULL : ask;
    plan.context = context;
    Changes *changes = changes_find(context->debugger, &plan);
    if (changes && changes->not_run)
        view_say(context->console, "%s", changes->not_run->message);
    if (changes)
        say_fates(context->console, changes->fates);
    return changes;
}
