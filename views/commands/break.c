/* The commands that keep the list of breakpoints and of disabled patterns. */
#include "views/commands/complete.h"
#include "views/commands/table.h"
#include "views/commands/wording.h"

#include <inttypes.h>

static void say_set(ViewContext *context, const Breakpoint *breakpoint) {
    g_autofree char *text = view_breakpoint_text(breakpoint);
    view_say(context->console, "breakpoint %u set: %s", breakpoint->number, text);
}

static bool do_break(ViewContext *context, const ViewCall *call, GError **error) {
    Condition *condition = condition_parse(call->rest, error);
    if (!condition)
        return false;
    Breakpoint *breakpoint = breakpoints_add(debugger_breakpoints(context->debugger), condition);
    breakpoint->is_temporary = call->command->variant;
    say_set(context, breakpoint);
    return true;
}

static bool do_watch(ViewContext *context, const ViewCall *call, GError **error) {
    ViewTarget target;
    if (!view_resolve_target(context, call->rest, &target, error))
        return false;
    say_set(context,
            breakpoints_watch(debugger_breakpoints(context->debugger), target.ir, target.op));
    return true;
}

static HistoryReport *list_breakpoints(void *data) {
    ViewContext *context = data;
    HistoryReport *report = history_report_new();
    const GPtrArray *all = debugger_breakpoints(context->debugger)->all;
    for (guint i = 0; i < all->len; i++) {
        const Breakpoint *breakpoint = all->pdata[i];
        g_autofree char *text = view_breakpoint_text(breakpoint);
        uint32_t op = breakpoint->watch ? watch_op(breakpoint->watch) : 0;
        history_report_add(report, HISTORY_NONE, op, "%3u  %-8s  %s%s", breakpoint->number,
                           breakpoint->enabled ? "enabled" : "disabled", text,
                           breakpoint->watch && !op ? "  (this run has not made that op)" : "");
    }
    if (all->len == 0)
        history_report_add(report, HISTORY_NONE, 0, "no breakpoints");
    const Choices *choices = debugger_choices(context->debugger);
    for (guint i = 0; i < choices->disabled->len; i++)
        history_report_add(report, HISTORY_NONE, 0, "what-if: pattern %s is disabled",
                           (const char *)choices->disabled->pdata[i]);
    for (guint i = 0; i < choices->skips->len; i++)
        history_report_add(report, HISTORY_NONE, 0, "what-if: attempt %" PRId64 " is skipped",
                           g_array_index(choices->skips, Skip, i).attempt);
    return report;
}

static bool do_breakpoints(ViewContext *context, const ViewCall *call, GError **error) {
    (void)call;
    (void)error;
    view_follow_report(context, "Breakpoints", list_breakpoints, VIEW_REPORT_EAGER);
    return true;
}

/* The breakpoints that `numbers` names, or all for none. NULL if one is unknown. */
static GPtrArray *choose(ViewContext *context, const char *numbers, GError **error) {
    const GPtrArray *all = debugger_breakpoints(context->debugger)->all;
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();
    if (!*numbers)
        g_ptr_array_extend(chosen, (GPtrArray *)all, NULL, NULL);
    while (*numbers) {
        g_autofree char *word = view_take_word(&numbers);
        guint64 number = 0;
        g_ascii_string_to_unsigned(word, 10, 1, G_MAXUINT, &number, NULL);
        Breakpoint *breakpoint =
            breakpoints_find(debugger_breakpoints(context->debugger), (unsigned)number);
        if (!breakpoint) {
            error_fail(error, "no breakpoint '%s'; 'breakpoints' lists them", word);
            return NULL;
        }
        if (!g_ptr_array_find(chosen, breakpoint, NULL))
            g_ptr_array_add(chosen, breakpoint);
    }
    return g_steal_pointer(&chosen);
}

static void say_done(ViewContext *context, const char *verb, guint count) {
    view_say(context->console, "%s %u breakpoint%s", verb, count, count == 1 ? "" : "s");
}

static bool do_delete(ViewContext *context, const ViewCall *call, GError **error) {
    g_autoptr(GPtrArray) chosen = choose(context, call->rest, error);
    if (!chosen)
        return false;
    for (guint i = 0; i < chosen->len; i++)
        g_ptr_array_remove(debugger_breakpoints(context->debugger)->all, chosen->pdata[i]);
    say_done(context, "deleted", chosen->len);
    return true;
}

static bool choose_pattern(ViewContext *context, const char *glob, bool enabled, GError **error) {
    Choices *choices = debugger_choices(context->debugger);
    bool had_skips = choices->skips->len > 0;
    if (debugger_is_imported(context->debugger))
        return error_fail(error, "an imported log has no patterns, and no command to rerun");
    if (!choices_set_enabled(choices, glob, enabled, error))
        return false;
    if (had_skips)
        view_say(context->console, "the skips no longer apply, and are dropped");
    if (!enabled && !condition_pattern_is_known(debugger_history(context->debugger), glob))
        view_say(context->console, "no pattern of that name has been tried so far");
    view_say(context->console, "pattern %s is %s; %s", glob, enabled ? "enabled" : "disabled",
             view_when_choices_apply(context->debugger));
    return true;
}

static bool do_enable(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    bool enabled = call->command->variant;
    if (view_take_flag(&rest, "pattern") || (*rest && !g_ascii_isdigit(*rest)))
        return *rest ? choose_pattern(context, rest, enabled, error) : view_fail_usage(call, error);
    g_autoptr(GPtrArray) chosen = choose(context, rest, error);
    if (!chosen)
        return false;
    for (guint i = 0; i < chosen->len; i++)
        ((Breakpoint *)chosen->pdata[i])->enabled = enabled;
    say_done(context, enabled ? "enabled" : "disabled", chosen->len);
    return true;
}

// clang-format off
const ViewCommand view_break_commands[] = {
    {"break", "CONDITION", "Stop at the steps that meet a condition", do_break, .flags = VIEW_NEEDS_WORDS, .complete = view_complete_condition, .alias = "b", .group = "Stop"},
    {"tbreak", "CONDITION", "The same, but only once", do_break, true, VIEW_NEEDS_WORDS, .complete = view_complete_condition},
    {"watch", "[OP]", "Stop at the steps that make, change or erase an op", do_watch, .complete = view_complete_op},
    {"breakpoints", "", "List breakpoints and what-if choices", do_breakpoints, .flags = 0},
    {"delete", "[N...]", "Delete these breakpoints, or all", do_delete, .flags = 0},
    {"disable", "[N...|PATTERN]", "Disable breakpoints, or a pattern in the next run", do_enable, false, .complete = view_complete_pattern},
    {"enable", "[N...|PATTERN]", "Enable them again", do_enable, true, .complete = view_complete_pattern},
    {0},
};
// clang-format on
