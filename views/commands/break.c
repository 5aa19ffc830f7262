/* The commands that keep the list of breakpoints. */
#include "views/breakpoints.h"
#include "views/panes/browser.h"
#include "views/commands/handlers.h"
#include "views/panes/report.h"

bool view_do_break(ViewSession *session, const ViewCall *call, GError **error) {
    ViewMatch *match = view_match_parse(call->rest, error);
    if (!match)
        return false;
    const ViewBreakpoint *added = view_breakpoints_add(session->breakpoints, match);
    view_say(session, "breakpoint %u set: %s", added->number, added->text);
    return true;
}

bool view_do_watch(ViewSession *session, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_browser_resolve(session, call->rest, &target, error))
        return false;
    const ViewBreakpoint *added =
        view_breakpoints_watch(session->breakpoints, target.ir, target.op);
    view_say(session, "breakpoint %u set: %s", added->number, added->text);
    return true;
}

static HistoryReport *list_breakpoints(ViewSession *session) {
    HistoryReport *report = history_report_new();
    const GPtrArray *all = view_breakpoints_all(session->breakpoints);
    for (guint i = 0; i < all->len; i++) {
        const ViewBreakpoint *breakpoint = all->pdata[i];
        history_report_add(report, HISTORY_NONE, breakpoint->op, "%3u  %-8s  %s",
                           breakpoint->number, breakpoint->enabled ? "enabled" : "disabled",
                           breakpoint->text);
    }
    if (all->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "no breakpoints");
    const ViewChoices *choices = &session->choices;
    for (guint i = 0; i < choices->disabled->len; i++)
        history_report_add(report, HISTORY_NONE, 0, "what-if: pattern %s is disabled",
                           (const char *)choices->disabled->pdata[i]);
    for (guint i = 0; i < choices->skips->len; i++)
        history_report_add(report, HISTORY_NONE, 0, "what-if: attempt %" PRId64 " is skipped",
                           g_array_index(choices->skips, int64_t, i));
    return report;
}

bool view_do_breakpoints(ViewSession *session, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    view_report_follow(session, "Breakpoints", list_breakpoints, VIEW_REPORT_EAGER);
    return true;
}

/* The breakpoints that `numbers` names, or all for none. NULL if one is unknown. */
static GPtrArray *choose(ViewSession *session, const char *numbers, GError **error) {
    const GPtrArray *all = view_breakpoints_all(session->breakpoints);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    if (!*numbers)
        g_ptr_array_extend(chosen, (GPtrArray *)all, NULL, NULL);
    while (*numbers) {
        g_autofree char *word = view_take_word(&numbers);
        guint64 number = 0;
        g_ascii_string_to_unsigned(word, 10, 1, G_MAXUINT, &number, NULL);
        guint i = 0;
        while (i < all->len && ((const ViewBreakpoint *)all->pdata[i])->number != number)
            i++;
        if (i == all->len) {
            error_fail(error, "no breakpoint '%s'; 'breakpoints' lists them", word);
            return NULL;
        }
        if (!g_ptr_array_find(chosen, all->pdata[i], NULL))
            g_ptr_array_add(chosen, all->pdata[i]);
    }
    return g_steal_pointer(&chosen);
}

static void say_done(ViewSession *session, const char *verb, guint count) {
    view_say(session, "%s %u breakpoint%s", verb, count, count == 1 ? "" : "s");
}

bool view_do_delete(ViewSession *session, const ViewCall *call, GError **error) {
    g_autoptr(GPtrArray) chosen = choose(session, call->rest, error);
    if (!chosen)
        return false;
    for (guint i = 0; i < chosen->len; i++)
        g_ptr_array_remove(view_breakpoints_all(session->breakpoints), chosen->pdata[i]);
    say_done(session, "deleted", chosen->len);
    return true;
}

bool view_do_enable(ViewSession *session, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool enabled = call->command->variant;
    if (view_take_flag(&rest, "pattern") || (*rest && !g_ascii_isdigit(*rest)))
        return *rest ? view_choose_pattern(session, rest, enabled, error)
                     : view_fail_usage(call, error);
    g_autoptr(GPtrArray) chosen = choose(session, rest, error);
    if (!chosen)
        return false;
    for (guint i = 0; i < chosen->len; i++)
        ((ViewBreakpoint *)chosen->pdata[i])->enabled = enabled;
    say_done(session, enabled ? "enabled" : "disabled", chosen->len);
    return true;
}
