/* The commands that act on whichever pane has the focus. */
#include "history/ask/grep.h"
#include "views/commands/complete.h"
#include "views/commands/table.h"

#include <inttypes.h>

static ViewPane *focused(const ViewContext *context) {
    return context->layout->panes[context->layout->focus];
}

static bool do_move(ViewContext *context, const ViewCall *call, GError **error) {
    (void)error;
    focused(context)->ops->move(focused(context), call->command->variant * call->count);
    return true;
}

static bool do_shift(ViewContext *context, const ViewCall *call, GError **error) {
    (void)error;
    focused(context)->ops->shift(focused(context), call->command->variant * call->count);
    return true;
}

static bool scroll(ViewContext *context, const ViewCall *call, int lines) {
    for (int left = call->count; left > 0 && view_progress(context->progress, "scrolling"); left--)
        focused(context)->ops->scroll(focused(context), call->command->variant * MAX(lines, 1));
    return true;
}

static bool do_page(ViewContext *context, const ViewCall *call, G_GNUC_UNUSED GError **error) {
    return scroll(context, call, focused(context)->body.height - 1);
}

static bool do_half_page(ViewContext *context, const ViewCall *call, G_GNUC_UNUSED GError **error) {
    return scroll(context, call, focused(context)->body.height / 2);
}

static bool do_edge(ViewContext *context, const ViewCall *call, GError **error) {
    (void)error;
    focused(context)->ops->edge(focused(context), call->command->variant);
    return true;
}

static bool do_focus(ViewContext *context, const ViewCall *call, GError **error) {
    ViewLayout *layout = context->layout;
    for (int i = 1; i <= VIEW_PANE_COUNT; i++) {
        ViewPaneId id = (context->layout->focus + i) % VIEW_PANE_COUNT;
        const char *name = layout->panes[id]->ops->name;
        if (*call->rest ? !g_str_equal(call->rest, name) : !view_layout_is_open(layout, id))
            continue;
        if (!view_layout_is_open(layout, id))
            return error_fail(error, "the %s pane is not open", name);
        context->layout->focus = id;
        view_steps_select_current(view_layout_steps(context->layout));
        return true;
    }
    return view_fail_usage(call, error);
}

static bool do_close(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    if (view_layout_is_open(context->layout, VIEW_PANE_REPORT))
        view_layout_close_report(context->layout);
    else
        context->signals->quitting = true;
    return true;
}

static bool search(ViewContext *context, int direction, int count, GError **error) {
    if (!context->layout->search)
        return error_fail(error, "nothing has been searched for yet");
    for (; count > 0 && view_progress(context->progress, "searching"); count--)
        if (!focused(context)->ops->search(focused(context), context->layout->search, direction) &&
            !context->signals->interrupted)
            return error_fail(error, "no match for %s",
                              g_regex_get_pattern(context->layout->search));
    return !context->signals->interrupted || error_fail(error, "interrupted");
}

static bool do_search(ViewContext *context, const ViewCall *call, GError **error) {
    g_clear_pointer(&context->layout->search, g_regex_unref);
    if (!*call->rest)
        return true;
    context->layout->search = history_grep_regex(call->rest, error);
    return context->layout->search && search(context, 1, 1, error);
}

/* A result of the group %r is %r#1, and the group is defined as %r:2. */
static bool do_search_word(ViewContext *context, const ViewCall *call, GError **error) {
    ViewBrowser *browser = view_layout_browser(context->layout);
    const ViewWord *word = view_browser_target(browser).word;
    if (!word)
        return error_fail(error, "no name is under the cursor");
    const char *row = view_browser_slice(browser, browser->cursor)->row->text->text->str;
    g_autofree char *name = g_strndup(row + word->span.start, word->span.end - word->span.start);
    if (*name == '%')
        name[strcspn(name, ":#")] = '\0';
    g_autofree char *literal = g_regex_escape_string(name, -1);
    g_autofree char *whole = g_strconcat("(?<![\\w.$])", literal, "(?![\\w.$-])", NULL);
    g_clear_pointer(&context->layout->search, g_regex_unref);
    context->layout->search = g_regex_new(whole, G_REGEX_OPTIMIZE, 0, error);
    return context->layout->search && search(context, 1, call->count, error);
}

static bool do_search_again(ViewContext *context, const ViewCall *call, GError **error) {
    return search(context, call->command->variant, call->count, error);
}

static bool do_filter(ViewContext *context, const ViewCall *call, GError **error) {
    Condition *condition = *call->rest ? condition_parse(call->rest, error) : NULL;
    if (*call->rest && !condition)
        return false;
    int64_t count = view_steps_filter(view_layout_steps(context->layout), condition);
    if (context->signals->interrupted)
        return error_fail(error, "interrupted; all steps are listed");
    view_say(context->console, "%" PRId64 " of %" PRId64 " steps are listed", count,
             history_step_count(debugger_history(context->debugger)));
    return true;
}

// clang-format off
const ViewCommand view_pane_commands[] = {
    {"down", "[N]", "Move the cursor down", do_move, 1, .flags = VIEW_COUNTS, .group = "Browse"},
    {"up", "[N]", "Move it up", do_move, -1, .flags = VIEW_COUNTS},
    {"right", "[N]", "Move it to the next name, or scroll right", do_shift, 1, .flags = VIEW_COUNTS},
    {"left", "[N]", "Move it to the name before, or scroll left", do_shift, -1, .flags = VIEW_COUNTS},
    {"page-down", "[N]", "Scroll a page down", do_page, 1, .flags = VIEW_COUNTS},
    {"page-up", "[N]", "Scroll a page up", do_page, -1, .flags = VIEW_COUNTS},
    {"half-down", "[N]", "Scroll half a page down", do_half_page, 1, .flags = VIEW_COUNTS},
    {"half-up", "[N]", "Scroll half a page up", do_half_page, -1, .flags = VIEW_COUNTS},
    {"top", "", "Go to the pane's first line", do_edge, -1, .flags = 0},
    {"bottom", "", "Go to its last line", do_edge, 1, .flags = 0},
    {"search", "[REGEX]", "Search the pane; with no REGEX, clear the marks", do_search, .flags = 0},
    {"search-word", "[N]", "Search for the name under the IR's cursor", do_search_word, .flags = VIEW_COUNTS},
    {"search-next", "[N]", "Go to the next match", do_search_again, 1, .flags = VIEW_COUNTS},
    {"search-previous", "[N]", "Go to the match before", do_search_again, -1, .flags = VIEW_COUNTS},
    {"filter", "[CONDITION]", "List only the steps that also meet it; with none, all", do_filter, .complete = view_complete_condition},
    {"focus", "[ir|steps|source|report]", "Give the keys to a pane, or to the next", do_focus, .complete = view_complete_usage},
    {"close", "", "Close the report; with none open, quit", do_close, .flags = 0},
    {0},
};
// clang-format on
