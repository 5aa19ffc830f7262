#include "views/commands/context.h"

#include "debugger/questions/answer.h"
#include "history/explain/explainer.h"
#include "views/answers/renderers.h"

void view_show_report(ViewContext *context, const char *title, HistoryReport *report,
                      unsigned flags) {
    view_layout_close_report(context->layout);
    view_report_set(view_layout_report(context->layout), title, report, flags);
    /* A script goes on with the IR's cursor. */
    if (!(flags & VIEW_REPORT_ASIDE) && context->console->screen)
        context->layout->focus = VIEW_PANE_REPORT;
}

void view_follow_report(ViewContext *context, const char *title, ViewReportMaker *make,
                        unsigned flags) {
    ViewReport *pane = view_layout_report(context->layout);
    if (view_report_maker(pane) == make && context->console->screen) {
        view_layout_close_report(context->layout);
        return;
    }
    view_show_report(context, title, make(context), flags | VIEW_REPORT_ASIDE);
    view_report_set_maker(pane, make, context, debugger_step(context->debugger)->number,
                          view_browser_target(view_layout_browser(context->layout)).op->node.id);
}

bool view_resolve_target(ViewContext *context, const char *text, ViewTarget *target,
                         GError **error) {
    if (!*text) {
        *target = view_browser_target(view_layout_browser(context->layout));
        return true;
    }
    QuestionScope scope = {.history = debugger_history(context->debugger),
                           .cursor = debugger_scratch(context->debugger)};
    g_auto(Answer) answer = answer_new(NULL, NULL, NULL);
    AnswerOp found;
    history_cursor_set_progress(scope.cursor, view_as_progress(context->progress));
    bool known = answer_find_op(&scope, text, debugger_step(context->debugger)->number, &answer,
                                &found, error);
    history_cursor_set_progress(scope.cursor, (Progress){0});
    if (context->signals->interrupted) {
        g_clear_error(error);
        return error_fail(error, "interrupted");
    }
    if (known)
        *target = (ViewTarget){.ir = found.ir, .step = found.target.step, .op = found.op};
    else if (error)
        view_text_list_candidates(*error, answer.about);
    return known;
}

bool view_jump_to(ViewContext *context, int64_t step, uint32_t node, uint32_t name,
                  GError **error) {
    view_browser_remember_jump(view_layout_browser(context->layout));
    if (view_browser_select(view_layout_browser(context->layout), node, name))
        return true;
    return (step != debugger_step(context->debugger)->number &&
            debugger_seek(context->debugger, step, HISTORY_NONE) &&
            view_browser_select(view_layout_browser(context->layout), node, name)) ||
           error_fail(error, "that is not in the IR on show");
}

bool view_jump_to_named(ViewContext *context, const char *text, GError **error) {
    ViewTarget target;
    if (!view_resolve_target(context, text, &target, error))
        return false;
    if (!target.op)
        return error_fail(error, "no op is selected");
    const char *name = strrchr(text, '%');
    uint32_t value = 0;
    for (uint32_t i = 0; name && i < target.op->form->result_count; i++)
        if (g_str_equal(target.op->results[i].name, name + 1))
            value = target.op->results[i].node.id;
    return view_jump_to(context, target.step, target.op->node.id, value, error);
}

bool view_show_backtrace(ViewContext *context) {
    Live *live = debugger_live(context->debugger);
    g_autoptr(Backtrace) backtrace =
        live && debugger_is_running(context->debugger) ? live_backtrace(live) : NULL;
    if (!backtrace)
        return false;
    debugger_poll(context->debugger, -1);
    if (!debugger_is_running(context->debugger))
        return false;
    History *history = debugger_history(context->debugger);
    g_autoptr(Explainer) explainer = explainer_new(history);
    g_autoptr(json_t) rows =
        json_pack("[o]", data_of_finding(history, debugger_scratch(context->debugger),
                                         explainer_whereabouts(explainer, backtrace)));
    g_auto(ViewText) text = {0};
    view_text_render(&text, view_render_backtrace, rows, NULL);
    view_show_report(context, "Where the compiler is", g_steal_pointer(&text.report), 0);
    return true;
}
