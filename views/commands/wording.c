#include "views/commands/wording.h"

#include "views/panes/status.h"

#include <inttypes.h>

char *view_breakpoint_text(const Breakpoint *breakpoint) {
    return breakpoint->watch ? g_strconcat("watch ", breakpoint->watched, NULL)
                             : g_strconcat(breakpoint->condition->text,
                                           breakpoint->is_temporary ? ", once" : "", NULL);
}

const char *view_when_choices_apply(const Debugger *debugger) {
    return debugger_live(debugger) ? "going forward now reruns the compiler" : "'rerun' tries it";
}

void view_say_interrupted(ViewConsole *console, const Debugger *debugger) {
    g_autofree char *activity = view_status_activity(debugger);
    if (activity)
        view_say(console, "interrupted; the compiler is still %s. 'gdb' shows where", activity);
    else
        view_say(console, "interrupted");
}

void view_say_missed_skips(ViewConsole *console, Debugger *debugger) {
    g_auto(GStrv) rules = choices_missed(debugger_history(debugger));
    for (char **rule = rules; *rule; rule++)
        view_say(console, "this run never came to the %s that was to be skipped", *rule);
}

void view_say_near_lines(ViewConsole *console, History *history, const Condition *condition) {
    ConditionNearLines near;
    if (!condition_near_lines(condition, history, &near))
        return;
    if (near.below && near.above)
        view_say(console, "the nearest lines there that changed the IR are %u and %u", near.below,
                 near.above);
    else if (near.below || near.above)
        view_say(console, "the nearest line there that changed the IR is %u",
                 MAX(near.below, near.above));
    else
        view_say(console,
                 "no change to the IR is known to come from that file; was it compiled with -g?");
}

/* A misspelt name would otherwise pass for proof that a pattern is innocent. */
static void say_unused(ViewConsole *console, Debugger *debugger) {
    const GPtrArray *all = debugger_breakpoints(debugger)->all;
    for (guint i = 0; i < all->len; i++) {
        const Breakpoint *breakpoint = all->pdata[i];
        g_autofree char *text = view_breakpoint_text(breakpoint);
        if (!breakpoint->enabled ||
            (breakpoint->watch ? watch_op(breakpoint->watch) != 0 : breakpoint->met))
            continue;
        view_say(console, "no step on the way met breakpoint %u: %s", breakpoint->number, text);
        if (breakpoint->condition)
            view_say_near_lines(console, debugger_history(debugger), breakpoint->condition);
    }
    const Choices *choices = debugger_choices(debugger);
    for (guint i = 0; i < choices->disabled->len && !choices->pending; i++)
        if (!condition_pattern_is_known(debugger_history(debugger), choices->disabled->pdata[i]))
            view_say(console, "this run tried no pattern %s, so disabling it changed nothing",
                     (const char *)choices->disabled->pdata[i]);
    view_say_missed_skips(console, debugger);
}

static void say_end(ViewConsole *console, Debugger *debugger, DebuggerMotion motion) {
    g_autofree char *ending = view_status_ending(debugger);
    if (ending && motion != DEBUGGER_STEP)
        say_unused(console, debugger);
    if (ending)
        view_say(console, "last step: %s", ending);
}

static void say_invalid(ViewConsole *console, const DebuggerStop *stop) {
    static const char fact[] = "the IR is invalid after this step";
    if (stop->healing == DEBUGGER_HEALS)
        view_say(console, "warning: %s, but heals at step %" PRId64, fact, stop->healed_at);
    else if (stop->healing == DEBUGGER_MAY_HEAL)
        view_say(console, "warning: %s, but the compile has not ended and may heal it", fact);
    else
        view_say(console, "stopped: %s", fact);
}

void view_say_stop(ViewConsole *console, Debugger *debugger, DebuggerMotion motion,
                   const DebuggerStop *stop) {
    g_autofree char *text = stop->breakpoint ? view_breakpoint_text(stop->breakpoint) : NULL;
    switch (stop->reason) {
    case DEBUGGER_ARRIVED:
        break;
    case DEBUGGER_AT_BREAKPOINT:
        g_assert(stop->breakpoint);
        view_say(console, "breakpoint %u: %s", stop->breakpoint->number, text);
        break;
    case DEBUGGER_AT_INVALID_IR:
        say_invalid(console, stop);
        break;
    case DEBUGGER_AT_ERROR:
        view_say(console, "stopped: the compiler reported an error");
        break;
    case DEBUGGER_AT_START:
        view_say(console, "first step");
        break;
    case DEBUGGER_AT_END:
        say_end(console, debugger, motion);
        break;
    case DEBUGGER_INTERRUPTED:
        view_say_interrupted(console, debugger);
        break;
    }
}
