#include "views/start.h"

#include "history/ask/passes.h"
#include "views/commands/config.h"
#include "views/commands/execute.h"
#include "views/commands/output.h"
#include "views/commands/table.h"
#include "views/panes/status.h"
#include "views/screen.h"

#include <inttypes.h>

/* A recording with this many different passes opens at the list of them. */
enum { LONG_PIPELINE = 8 };

static void notify(void *data, DebuggerEvent event, int64_t step) {
    ViewContext *context = data;
    switch (event) {
    case DEBUGGER_OPENED:
        g_clear_pointer(&context->beside, view_beside_free);
        view_layout_reset(context->layout);
        break;
    case DEBUGGER_MOVED:
        view_layout_follow(context->layout);
        break;
    case DEBUGGER_PARTIAL: {
        g_autofree char *unseen = history_meta(debugger_history(context->debugger), "unseen");
        view_say(context->console, "part of the compile was not recorded: %s", unseen);
        break;
    }
    case DEBUGGER_RERAN:
        view_say(context->console, "reran the compiler, into a new recording");
        break;
    case DEBUGGER_FELL_SHORT:
        view_say(context->console, "this run has not come to step %" PRId64, step);
        break;
    }
}

static bool show_progress(void *data, const char *text) {
    ViewContext *context = data;
    if (!text || !debugger_live(context->debugger) || !debugger_is_running(context->debugger))
        return view_progress_show(context->progress, text);
    g_autofree char *activity = view_status_activity(context->debugger);
    return view_progress(context->progress, "%s, %s", text, activity ? activity : "running");
}

ViewContext *view_context_new(Compiler *compiler, const ViewRunLines *run_lines) {
    ViewContext *context = g_new(ViewContext, 1);
    *context = (ViewContext){.options = g_new0(ViewOptions, 1),
                             .keys = view_keys_new(),
                             .theme = g_new0(ViewTheme, 1),
                             .console = g_new0(ViewConsole, 1),
                             .progress = g_new0(ViewProgress, 1),
                             .signals = g_new0(ViewSignals, 1),
                             .run_lines = run_lines,
                             .commands = view_table_new()};
    view_signals_claim(context->signals);
    context->console->message = g_string_new("");
    context->progress->signals = context->signals;
    context->debugger = debugger_new(
        compiler,
        (DebuggerObserver){context, context->signals->file, notify, {show_progress, context}});
    context->layout = view_layout_new(context->debugger, context->options, context->progress);
    view_config_set_defaults(context);
    return context;
}

void view_context_free(ViewContext *context) {
    view_beside_free(context->beside);
    view_layout_free(context->layout);
    debugger_free(context->debugger);
    view_signals_release(context->signals);
    g_ptr_array_unref(context->commands);
    g_string_free(context->console->message, TRUE);
    view_keys_free(context->keys);
    g_free(context->options->debugger);
    g_free(context->options);
    g_free(context->theme);
    g_free(context->console);
    g_free(context->progress);
    g_free(context->signals);
    g_free(context);
}

static void greet(ViewContext *context) {
    const History *history = debugger_history(context->debugger);
    HistoryState state = history_state(history);
    if (debugger_is_imported(context->debugger))
        view_say(context->console,
                 "imported log: it has each pass's text, but no patterns, attempts, types "
                 "or verdicts, and it cannot be rerun");
    else if (state == HISTORY_UNFINISHED)
        view_say(context->console,
                 "this recording is unfinished: it holds the first %" PRId64 " steps",
                 history_step_count(history));
    else if (state == HISTORY_GROWING)
        view_say(context->console,
                 "another irstep is still writing this recording; 'continue' follows it");
}

static bool run_batch(ViewContext *context, char *const *commands, GError **error) {
    view_output_flush(context, false);
    bool done = true;
    for (; *commands && done && !context->signals->quitting; commands++) {
        done = view_execute(context, *commands, 0, error);
        view_signals_take(context->signals);
        view_signals_forget_interrupt(context->signals);
    }
    return done;
}

bool view_start(ViewContext *context, const ViewStart *start, GError **error) {
    view_config_load(context);
    bool opened = start->recording ? debugger_open(context->debugger, start->recording, error)
                                   : debugger_start(context->debugger, error);
    view_progress_end(context->progress);
    if (!opened)
        return false;
    if (start->recording)
        greet(context);
    if (start->list_run_lines)
        view_execute(context, "run", 0, NULL);
    if (start->batch)
        return run_batch(context, start->commands, error);
    bool is_long = start->recording && !*start->commands &&
                   history_has_passes(debugger_history(context->debugger), LONG_PIPELINE);
    return view_screen_run(context, is_long ? (char *[]){"passes", NULL} : start->commands, error);
}
