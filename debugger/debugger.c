#include "debugger/debugger.h"

#include "history/store/bookmarks.h"
#include "history/store/calls.h"
#include "history/store/search.h"

#include <inttypes.h>
#include <poll.h>

enum { FOLLOW_MILLISECONDS = 100 };

/* All that a rerun replaces. */
typedef struct {
    History *history;
    CompilerRun *run; /* it owns `history`, if there is one */
    HistoryCursor *scratch;
    GPtrArray *findings;
    GArray *bookmarks;
    bool imported, partial;
} Recording;

struct Debugger {
    Compiler *compiler;
    DebuggerObserver observer;
    Breakpoints breakpoints;
    Choices choices;
    Recording recording;
    HistoryStep step;
    int64_t base;
};

Debugger *debugger_new(Compiler *compiler, DebuggerObserver observer) {
    Debugger *debugger = g_new(Debugger, 1);
    *debugger = (Debugger){.compiler = compiler, .observer = observer, .base = HISTORY_NONE};
    breakpoints_init(&debugger->breakpoints);
    choices_init(&debugger->choices);
    return debugger;
}

static void close_recording(Recording *recording) {
    g_clear_pointer(&recording->scratch, history_cursor_free);
    g_clear_pointer(&recording->findings, g_ptr_array_unref);
    g_clear_pointer(&recording->bookmarks, g_array_unref);
    if (recording->run)
        compiler_stop(recording->run);
    else
        history_close(recording->history);
}

void debugger_free(Debugger *debugger) {
    if (!debugger)
        return;
    close_recording(&debugger->recording);
    breakpoints_clear(&debugger->breakpoints);
    choices_clear(&debugger->choices);
    g_free(debugger);
}

static void notify(const Debugger *debugger, DebuggerEvent event, int64_t step) {
    if (debugger->observer.notify)
        debugger->observer.notify(debugger->observer.context, event, step);
}

bool debugger_scan_goes_on(const Debugger *debugger, int64_t step) {
    return progress_report(debugger->observer.progress, "step %" G_GINT64_FORMAT, step);
}

/* Asking first lets the observer read its `wake_file`, which would else end each wait at once. */
static bool wait_goes_on(const Debugger *debugger, const char *text) {
    return progress_goes_on(debugger->observer.progress) &&
           progress_report(debugger->observer.progress, "%s", text);
}

static void for_each_watch(Debugger *debugger,
                           void (*action)(Watch *, History *, HistoryCursor *)) {
    const GPtrArray *all = debugger->breakpoints.all;
    for (guint i = 0; i < all->len; i++) {
        const Breakpoint *breakpoint = all->pdata[i];
        if (breakpoint->watch)
            action(breakpoint->watch, debugger->recording.history, debugger->recording.scratch);
    }
}

void debugger_reload(Debugger *debugger) {
    Recording *recording = &debugger->recording;
    g_clear_pointer(&recording->findings, g_ptr_array_unref);
    g_clear_pointer(&recording->bookmarks, g_array_unref);
    recording->findings = history_findings(recording->history);
    recording->bookmarks = history_bookmarks(recording->history);
    for_each_watch(debugger, watch_find);
    g_autofree char *unseen = history_meta(recording->history, "unseen");
    if (unseen && !recording->partial)
        notify(debugger, DEBUGGER_PARTIAL, HISTORY_NONE);
    recording->partial = unseen != NULL;
}

static bool adopt(Debugger *debugger, History *history, CompilerRun *run, GError **error) {
    for_each_watch(debugger, watch_leave);
    Recording old = debugger->recording;
    g_autofree char *origin = history_meta(history, "origin");
    debugger->recording = (Recording){.history = history,
                                      .run = run,
                                      .scratch = history_cursor_new(history),
                                      .imported = g_strcmp0(origin, "import") == 0};
    notify(debugger, DEBUGGER_OPENED, HISTORY_NONE);
    close_recording(&old);
    debugger_reload(debugger);
    debugger_seek(debugger, 0, HISTORY_NONE);
    return history_check(history, error);
}

static void follow_writer(History *history, int wake_file) {
    if (!history_refresh(history))
        poll(&(struct pollfd){.fd = wake_file, .events = POLLIN}, 1, FOLLOW_MILLISECONDS);
}

static bool may_grow(const History *history) {
    return history_state(history) == HISTORY_GROWING && !history_failure(history);
}

bool debugger_open(Debugger *debugger, const char *path, GError **error) {
    g_autoptr(History) history = history_open(path, error);
    if (!history)
        return false;
    while (history_step_count(history) == 0 && may_grow(history) &&
           wait_goes_on(debugger, "waiting for step 0"))
        follow_writer(history, debugger->observer.wake_file);
    if (history_step_count(history) == 0)
        return error_fail(error, "%s has no steps: the compiler never loaded any IR", path);
    choices_load(&debugger->choices, history);
    compiler_init_from(debugger->compiler, history);
    return adopt(debugger, g_steal_pointer(&history), NULL, error);
}

bool debugger_start(Debugger *debugger, GError **error) {
    /* Two runs of one command would remove and restore each other's outputs. */
    if (debugger_live(debugger)) {
        live_stop(debugger_live(debugger));
        debugger_reload(debugger);
    }
    CompilerRun *run = compiler_start(debugger->compiler, &debugger->choices, error);
    if (!run)
        return false;
    Live *live = compiler_live(run);
    History *history = live_history(live);
    choices_store(&debugger->choices, history);
    while (live_state(live) == LIVE_RUNNING &&
           wait_goes_on(debugger, live_building(live)
                                      ? "building the probe for this MLIR, once: about a minute"
                                      : "loading the IR"))
        live_wait(live, debugger->observer.wake_file);
    if (history_step_count(history) > 0) {
        debugger->choices.pending = false;
        return adopt(debugger, history, run, error);
    }
    if (progress_goes_on(debugger->observer.progress))
        compiler_explain_failure(run, error);
    else
        error_fail(error, "interrupted before the compiler loaded any IR");
    compiler_stop(run);
    return false;
}

bool debugger_rerun(Debugger *debugger, int64_t step, GError **error) {
    if (!debugger_start(debugger, error))
        return false;
    notify(debugger, DEBUGGER_RERAN, step);
    if (!debugger_await(debugger, step, (DebuggerLimits){0})) {
        debugger_pause(debugger);
        notify(debugger, DEBUGGER_FELL_SHORT, step);
    }
    debugger_seek(debugger, MIN(step, history_step_count(debugger_history(debugger)) - 1),
                  HISTORY_NONE);
    return true;
}

bool debugger_apply_choices(Debugger *debugger, GError **error) {
    return !debugger->choices.pending || !debugger->recording.run ||
           debugger_rerun(debugger, debugger->step.number, error);
}

History *debugger_history(const Debugger *debugger) {
    return debugger->recording.history;
}

Live *debugger_live(const Debugger *debugger) {
    return debugger->recording.run ? compiler_live(debugger->recording.run) : NULL;
}

bool debugger_is_imported(const Debugger *debugger) {
    return debugger->recording.imported;
}

bool debugger_is_partial(const Debugger *debugger) {
    return debugger->recording.partial;
}

const GPtrArray *debugger_findings(const Debugger *debugger) {
    return debugger->recording.findings;
}

const GArray *debugger_bookmarks(const Debugger *debugger) {
    return debugger->recording.bookmarks;
}

bool debugger_set_bookmark(Debugger *debugger, const char *text, GError **error) {
    if (!history_bookmark(debugger_history(debugger), debugger->step.number, text, error))
        return false;
    debugger_reload(debugger);
    return true;
}

HistoryCursor *debugger_scratch(Debugger *debugger) {
    return debugger->recording.scratch;
}

Breakpoints *debugger_breakpoints(Debugger *debugger) {
    return &debugger->breakpoints;
}

Choices *debugger_choices(Debugger *debugger) {
    return &debugger->choices;
}

Compiler *debugger_compiler(Debugger *debugger) {
    return debugger->compiler;
}

const HistoryStep *debugger_step(const Debugger *debugger) {
    return &debugger->step;
}

int64_t debugger_base(const Debugger *debugger) {
    return debugger->base;
}

bool debugger_seek(Debugger *debugger, int64_t step, int64_t base) {
    History *history = debugger_history(debugger);
    if (!history_step(history, step, &debugger->step))
        return false;
    debugger->base = base;
    notify(debugger, DEBUGGER_MOVED, step);
    return !history_failure(history);
}

bool debugger_finding_is_here(const Debugger *debugger, const HistoryFinding *finding) {
    const History *history = debugger_history(debugger);
    int64_t step = debugger->step.number;
    bool is_end =
        step == history_step_count(history) - 1 && history_state(history) != HISTORY_GROWING;
    return step == history_finding_anchor(finding) || step == finding->last_step ||
           (is_end && finding->is_error);
}

GPtrArray *debugger_nearest_findings(const Debugger *debugger) {
    GPtrArray *findings = debugger->recording.findings;
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++)
        if (debugger_finding_is_here(debugger, findings->pdata[i]))
            g_ptr_array_add(chosen, findings->pdata[i]);
    if (chosen->len == 0)
        g_ptr_array_extend(chosen, findings, NULL, NULL);
    return chosen;
}

bool debugger_is_running(const Debugger *debugger) {
    const Live *live = debugger_live(debugger);
    return live ? live_state(live) == LIVE_RUNNING
                : history_state(debugger_history(debugger)) == HISTORY_GROWING;
}

void debugger_poll(Debugger *debugger, int wake_file) {
    History *history = debugger_history(debugger);
    int64_t count = history_step_count(history);
    if (debugger_live(debugger))
        live_wait(debugger_live(debugger), wake_file);
    else
        follow_writer(history, wake_file);
    if (count != history_step_count(history) || !debugger_is_running(debugger))
        debugger_reload(debugger);
}

bool debugger_await(Debugger *debugger, int64_t step, DebuggerLimits limits) {
    History *history = debugger_history(debugger);
    Live *live = debugger_live(debugger);
    if (history_step_count(history) > step)
        return true;
    int64_t needed = MIN(step, INT64_MAX - limits.ahead - 1) + 1;
    if (live)
        live_allow(live, needed + limits.ahead, limits.pause_on_invalid);
    while (history_step_count(history) <= step && may_grow(history) &&
           (!limits.deadline || g_get_monotonic_time() < limits.deadline)) {
        /* It may have paused for an earlier limit in the very moment that it was given this one. */
        if (live && !debugger_is_running(debugger))
            live_allow(live, needed, false);
        debugger_poll(debugger, debugger->observer.wake_file);
        g_autofree char *text =
            g_strdup_printf("step %" G_GINT64_FORMAT "%s", history_step_count(history) - 1,
                            live ? "" : ", following the writer");
        if (!wait_goes_on(debugger, text))
            break;
    }
    return history_step_count(history) > step;
}

void debugger_pause(Debugger *debugger) {
    if (!debugger_live(debugger) || !debugger_is_running(debugger))
        return;
    live_allow(debugger_live(debugger), 0, false);
    debugger_poll(debugger, debugger->observer.wake_file);
}

bool debugger_running_rule(const Debugger *debugger, HistoryRule *rule) {
    const Live *live = debugger_live(debugger);
    return live && live_state(live) == LIVE_RUNNING &&
           history_rule(debugger_history(debugger), live_position(live).rule, rule);
}

static bool head_for_call(Debugger *debugger, int64_t number, GError **error) {
    int64_t calls = history_calls_before(debugger_history(debugger), number);
    /* A rewrite is sent once the next has begun, so the step before may come after its first call.
     */
    if (!debugger_rerun(debugger, MAX(number - 2, 0), error))
        return false;
    live_allow_until_call(debugger_live(debugger), calls + 1);
    return true;
}

static bool head_for_attempt(Debugger *debugger, const HistoryStep *step, GError **error) {
    g_auto(StepName) name = step_name_of(debugger_history(debugger), step);
    int64_t before = step->number - 1;
    if (!debugger_start(debugger, error))
        return false;
    notify(debugger, DEBUGGER_RERAN, before);
    guide_pause_at(compiler_guide(debugger->recording.run), &name);
    live_allow(debugger_live(debugger), G_MAXINT64, false);
    return true;
}

bool debugger_rerun_to_attempt(Debugger *debugger, const HistoryStep *step, GError **error) {
    int64_t number = step->number;
    if (!(step->attempt == HISTORY_NONE ? head_for_call(debugger, number, error)
                                        : head_for_attempt(debugger, step, error)))
        return false;
    Live *live = debugger_live(debugger);
    g_autofree char *text = g_strdup_printf("on the way to step %" G_GINT64_FORMAT, number);
    while (debugger_is_running(debugger) && wait_goes_on(debugger, text))
        debugger_poll(debugger, debugger->observer.wake_file);
    if (live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT)
        return true;
    debugger_pause(debugger);
    return error_fail(error, "the new run did not come to the pattern of step %" PRId64, number);
}

static bool is_before_legality(Live *live, const GuideFollowed *followed, uint32_t conversion) {
    LivePosition coming = live_position(live);
    return live_state(live) == LIVE_PAUSED_BEFORE_ATTEMPT && !coming.rule && coming.address &&
           history_open_frame(live_history(live)) == conversion + followed->extra_frames;
}

bool debugger_rerun_to_legality(Debugger *debugger, const HistoryFrame *conversion, uint32_t op,
                                GError **error) {
    History *history = debugger_history(debugger);
    GuideFollowed followed = {.op = op};
    if (!stage_around(history, conversion->id, &followed.stage))
        return history_check(history, error);
    g_auto(StepName) name =
        step_name_of_stage(history, debugger_scratch(debugger), &followed.stage);
    followed.stage_name = name;
    if (!debugger_start(debugger, error))
        return false;
    notify(debugger, DEBUGGER_RERAN, conversion->first_step - 1);
    Live *live = debugger_live(debugger);
    guide_follow(compiler_guide(debugger->recording.run), &followed);
    while (!is_before_legality(live, &followed, conversion->id) && live_state(live) != LIVE_ENDED &&
           wait_goes_on(debugger, "on the way to the conversion")) {
        live_allow(live, G_MAXINT64, false);
        debugger_poll(debugger, debugger->observer.wake_file);
    }
    guide_follow(compiler_guide(debugger->recording.run), NULL);
    if (is_before_legality(live, &followed, conversion->id))
        return true;
    debugger_pause(debugger);
    return error_fail(error, "the new run did not come to that conversion");
}
