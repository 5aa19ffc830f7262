/* The commands that move in time. */
#include "history/ask/grep.h"
#include "views/commands/complete.h"
#include "views/commands/table.h"
#include "views/commands/wording.h"

static void point_at_findings(ViewContext *context) {
    g_autoptr(GPtrArray) findings = debugger_nearest_findings(context->debugger);
    guint errors = 0;
    for (guint i = 0; i < findings->len; i++)
        errors += ((const HistoryFinding *)findings->pdata[i])->is_error;
    guint warnings = findings->len - errors;
    const char *key = view_keys_first(context->keys, "why");
    if (errors + warnings == 0 || context->console->message->len == 0 ||
        (debugger_step(context->debugger)->verdict != WIRE_INVALID &&
         !view_layout_browser(context->layout)->diagnostics.has_error &&
         debugger_step(context->debugger)->number !=
             history_step_count(debugger_history(context->debugger)) - 1))
        return;
    g_string_append_printf(context->console->message, "; '%s' explains %u %s%s",
                           key && context->console->screen ? key : "why",
                           errors ? errors : warnings, errors ? "error" : "warning",
                           (errors ? errors : warnings) > 1 ? "s" : "");
}

static bool go(ViewContext *context, DebuggerMove request, GError **error) {
    if (request.motion != DEBUGGER_STEP && request.motion != DEBUGGER_NEXT)
        view_browser_remember_jump(view_layout_browser(context->layout));
    request.auxiliary = context->options->auxiliary;
    DebuggerStop stop;
    if (!debugger_move(context->debugger, request, &stop, error) ||
        !history_check(debugger_history(context->debugger), error))
        return false;
    if (stop.reason == DEBUGGER_INTERRUPTED)
        view_show_backtrace(context);
    if (stop.reason == DEBUGGER_AT_END && request.condition) {
        view_say(context->console, "no step on the way met %s", request.condition->text);
        view_say_near_lines(context->console, debugger_history(context->debugger),
                            request.condition);
    }
    view_say_stop(context->console, context->debugger, request.motion, &stop);
    breakpoints_drop_spent(debugger_breakpoints(context->debugger));
    /* Its finding counts as an error until the IR heals, which would belie the warning. */
    if (stop.reason != DEBUGGER_AT_INVALID_IR || stop.healing != DEBUGGER_MAY_HEAL)
        point_at_findings(context);
    return true;
}

static bool move(ViewContext *context, const ViewCall *call, DebuggerMotion motion, int count,
                 GError **error) {
    return go(context,
              (DebuggerMove){.motion = motion, .direction = call->command->variant, .count = count},
              error);
}

static bool do_step(ViewContext *context, const ViewCall *call, GError **error) {
    return move(context, call, DEBUGGER_STEP, call->count, error);
}

static bool do_next(ViewContext *context, const ViewCall *call, GError **error) {
    return move(context, call, DEBUGGER_NEXT, call->count, error);
}

static bool do_continue(ViewContext *context, const ViewCall *call, GError **error) {
    return move(context, call, DEBUGGER_CONTINUE, call->count, error);
}

static bool do_finish(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    DebuggerMotion motion = view_take_flag(&rest, "pass") ? DEBUGGER_FINISH_PASS : DEBUGGER_FINISH;
    gint64 count = 1;
    if (*rest && !g_ascii_string_to_signed(rest, 10, 1, G_MAXINT, &count, NULL))
        return view_fail_usage(call, error);
    return move(context, call, motion, (int)count, error);
}

static bool do_until(ViewContext *context, const ViewCall *call, GError **error) {
    DebuggerMove request = {.motion = DEBUGGER_UNTIL, .direction = 1, .count = 1};
    g_autoptr(Condition) condition = NULL;
    if (g_ascii_string_to_signed(call->rest, 10, 0, INT64_MAX, &request.step, NULL)) {
        if (request.step <= debugger_step(context->debugger)->number)
            return error_fail(error, "step %s is not ahead; 'goto' goes back", call->rest);
    } else if (*call->rest && !(condition = condition_parse(call->rest, error))) {
        return false;
    }
    request.condition = condition;
    return go(context, request, error);
}

static void select_match(ViewContext *context) {
    Debugger *debugger = context->debugger;
    g_autoptr(GArray) found =
        history_grep(debugger_history(debugger), debugger_scratch(debugger),
                     debugger_step(debugger)->number, context->layout->search, 1);
    if (found->len)
        view_browser_select(view_layout_browser(context->layout),
                            g_array_index(found, HistoryGrepMatch, 0).op, 0);
}

/* It shares its expression with `search`, so the matches are marked, and either repeats the other.
 */
static bool do_grep(ViewContext *context, const ViewCall *call, GError **error) {
    ViewLayout *layout = context->layout;
    if (*call->rest) {
        g_clear_pointer(&layout->search, g_regex_unref);
        if (!(layout->search = history_grep_regex(call->rest, error)))
            return false;
    }
    view_browser_remember_jump(view_layout_browser(layout));
    DebuggerMove request = {.motion = DEBUGGER_GREP,
                            .direction = call->command->variant,
                            .count = 1,
                            .auxiliary = context->options->auxiliary,
                            .regex = layout->search};
    DebuggerStop stop;
    if (!debugger_move(context->debugger, request, &stop, error) ||
        !history_check(debugger_history(context->debugger), error))
        return false;
    if (stop.reason == DEBUGGER_INTERRUPTED)
        return error_fail(error, "interrupted");
    if (stop.reason != DEBUGGER_ARRIVED)
        return error_fail(error, "no %s step makes, changes or erases an op%s%s",
                          request.direction > 0 ? "later" : "earlier",
                          layout->search ? " that matches " : "",
                          layout->search ? g_regex_get_pattern(layout->search) : "");
    if (layout->search)
        select_match(context);
    return true;
}

/* Reads a step's number or "last", and lets the compiler run that far. */
static bool reach_step(ViewContext *context, const char *word, int64_t *number, GError **error) {
    gint64 wanted = INT64_MAX;
    if (g_str_equal(word, "last") ||
        g_ascii_string_to_signed(word, 10, 0, INT64_MAX, &wanted, NULL))
        debugger_await(context->debugger, wanted, (DebuggerLimits){0});
    if (context->signals->interrupted) {
        debugger_pause(context->debugger);
        view_show_backtrace(context);
        view_say_interrupted(context->console, context->debugger);
        *number = history_last_step(debugger_history(context->debugger));
        return true;
    }
    return history_parse_step(debugger_history(context->debugger), word, number, error);
}

static bool do_goto(ViewContext *context, const ViewCall *call, GError **error) {
    int64_t number =
        g_str_equal(call->rest, "last") ? INT64_MAX : g_ascii_strtoll(call->rest, NULL, 10);
    if ((number > debugger_step(context->debugger)->number &&
         !debugger_apply_choices(context->debugger, error)) ||
        !reach_step(context, call->rest, &number, error))
        return false;
    view_browser_remember_jump(view_layout_browser(context->layout));
    return debugger_seek(context->debugger, number, HISTORY_NONE);
}

static bool do_diff(ViewContext *context, const ViewCall *call, GError **error) {
    const char *rest = call->rest;
    g_autofree char *first = view_take_word(&rest);
    int64_t from = HISTORY_NONE;
    int64_t to = debugger_step(context->debugger)->number;
    return (!*first || reach_step(context, first, &from, error)) &&
           (!*rest || reach_step(context, rest, &to, error)) &&
           debugger_seek(context->debugger, to, from);
}

// clang-format off
const ViewCommand view_move_commands[] = {
    {"step", "[N]", "Go to the next step", do_step, 1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "s", .group = "Move in time"},
    {"back", "[N]", "Go to the step before", do_step, -1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "rs"},
    {"next", "[N]", "Step, over the steps nested in this one", do_next, 1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "n"},
    {"reverse-next", "[N]", "Go back, over nested steps", do_next, -1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "rn"},
    {"finish", "[pass] [N]", "Run to the last step of this driver or pass", do_finish, 1, .flags = VIEW_TRAVELS, .complete = view_complete_usage},
    {"reverse-finish", "[pass] [N]", "Go back to just before this driver or pass", do_finish, -1, .flags = VIEW_TRAVELS, .complete = view_complete_usage, .alias = "rf"},
    {"continue", "[N]", "Run to a breakpoint, invalid IR, an error or the end", do_continue, 1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "c"},
    {"reverse-continue", "[N]", "The same, backwards", do_continue, -1, VIEW_COUNTS | VIEW_TRAVELS, .alias = "rc"},
    {"until", "[STEP|CONDITION]", "Continue that far; with neither, past this pattern's repeats", do_until, .flags = VIEW_TRAVELS, .complete = view_complete_condition},
    {"grep", "[REGEX]", "Go to the next step that changes an op that matches", do_grep, 1, .flags = VIEW_TRAVELS, .complete = view_complete_op},
    {"reverse-grep", "[REGEX]", "The same, backwards", do_grep, -1, .flags = VIEW_TRAVELS, .complete = view_complete_op},
    {"goto", "STEP|last", "Go to a step, and run the compiler that far; also :STEP", do_goto, .flags = VIEW_TRAVELS | VIEW_NEEDS_WORDS, .complete = view_complete_usage},
    {"diff", "[FROM [TO]]", "Compare this step, or TO, with step FROM", do_diff, .flags = VIEW_TRAVELS},
    {0},
};
// clang-format on
