/* The commands that act on whichever pane has the focus. */
#include "views/commands/handlers.h"
#include "views/panes/report.h"
#include "views/panes/steps.h"

bool view_do_move(ViewSession *session, const ViewCall *call, GError **error) {
    (void)error;
    view_pane(session->focus)->move(session, call->command->variant * call->count);
    return true;
}

bool view_do_shift(ViewSession *session, const ViewCall *call, GError **error) {
    (void)error;
    view_pane(session->focus)->shift(session, call->command->variant * call->count);
    return true;
}

bool view_do_page(ViewSession *session, const ViewCall *call, GError **error) {
    (void)error;
    int page = MAX(view_body(session, session->focus).height - 1, 1);
    for (int left = call->count; left > 0 && view_pulse(session, "scrolling"); left--)
        view_pane(session->focus)->scroll(session, call->command->variant * page);
    return true;
}

bool view_do_edge(ViewSession *session, const ViewCall *call, GError **error) {
    (void)error;
    view_pane(session->focus)->edge(session, call->command->variant);
    return true;
}

bool view_do_open(ViewSession *session, const ViewCall *call, GError **error) {
    const ViewPane *pane = view_pane(session->focus);
    return pane->open ? pane->open(session, error) : view_do_definition(session, call, error);
}

static bool is_available(const ViewSession *session, ViewPaneId id) {
    return id == VIEW_PANE_IR ||
           (id == VIEW_PANE_STEPS ? session->options.steps : view_report_is_open(session));
}

bool view_do_focus(ViewSession *session, const ViewCall *call, GError **error) {
    static const char *const names[] = {"steps", "ir", "report"};
    for (int i = 1; i <= VIEW_PANE_COUNT; i++) {
        ViewPaneId id = (session->focus + i) % VIEW_PANE_COUNT;
        if (*call->rest ? !g_str_equal(call->rest, names[id]) : !is_available(session, id))
            continue;
        if (!is_available(session, id))
            return error_fail(error, "the %s pane is not open", names[id]);
        session->focus = id;
        view_steps_follow(session);
        return true;
    }
    return view_fail_usage(call, error);
}

bool view_do_close(ViewSession *session, const ViewCall *call, GError **error) {
    if (!view_report_is_open(session))
        return view_do_quit(session, call, error);
    view_report_close(session);
    return true;
}

static bool search(ViewSession *session, int direction, int count, GError **error) {
    if (!session->search)
        return error_fail(error, "nothing has been searched for yet");
    for (; count > 0 && view_pulse(session, "searching"); count--)
        if (!view_pane(session->focus)->search(session, direction) && !session->interrupted)
            return error_fail(error, "no match for %s", g_regex_get_pattern(session->search));
    return !session->interrupted || error_fail(error, "interrupted");
}

bool view_do_search(ViewSession *session, const ViewCall *call, GError **error) {
    g_clear_pointer(&session->search, g_regex_unref);
    if (!*call->rest)
        return true;
    if (!g_utf8_validate(call->rest, -1, NULL))
        return error_fail(error, "the expression is not UTF-8");
    bool has_capital = g_regex_match_simple("(?<!\\\\)\\p{Lu}", call->rest, 0, 0);
    session->search = g_regex_new(call->rest, has_capital ? 0 : G_REGEX_CASELESS, 0, error);
    return session->search && search(session, 1, 1, error);
}

bool view_do_search_again(ViewSession *session, const ViewCall *call, GError **error) {
    return search(session, call->command->variant, call->count, error);
}

bool view_do_filter(ViewSession *session, const ViewCall *call, GError **error) {
    ViewMatch *match = *call->rest ? view_match_parse(call->rest, error) : NULL;
    if (*call->rest && !match)
        return false;
    int64_t count = view_steps_filter(session, match);
    if (session->interrupted)
        return error_fail(error, "interrupted; all steps are listed");
    view_say(session, "%" PRId64 " of %" PRId64 " steps are listed", count,
             history_step_count(session->history));
    return true;
}
