#include "debugger/execute/source.h"

#include "debugger/choices.h"
#include "debugger/live/child.h"
#include "debugger/live/live.h"
#include "history/change.h"
#include "history/store/file.h"

#include <glib/gstdio.h>

struct Source {
    History *history;
    HistoryCursor *cursor; /* on `history`, or on the last rerun */
    bool reruns;
    double seconds;
    TrialPulse pulse;
    Launch launch; /* it owns the command and the recording's name */
    char *folder, *output;
    Live *live;
};

static bool prepare_rerun(Source *source, const Launch *recorded, GError **error) {
    if (!recorded->command)
        return error_fail(error, "the recording has no command to run again");
    source->folder = child_check(recorded, error) ? g_dir_make_tmp("irstep-XXXXXX", error) : NULL;
    if (!source->folder)
        return false;
    source->output = g_canonicalize_filename("stdout", source->folder);
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "exec \"$@\" </dev/null >\"$0\"", source->output,
                            NULL);
    g_strv_builder_addv(words, (const char **)recorded->command);
    source->launch = *recorded;
    source->launch.command = g_strv_builder_end(words);
    source->launch.recording = g_canonicalize_filename("rerun.irstep", source->folder);
    source->launch.timeout = source->seconds;
    return true;
}

Source *source_new(History *history, const Launch *rerun, double seconds, TrialPulse pulse,
                   GError **error) {
    g_autoptr(Source) source = g_new(Source, 1);
    *source = (Source){.history = history,
                       .cursor = rerun ? NULL : history_cursor_new(history),
                       .reruns = rerun != NULL,
                       .seconds = seconds,
                       .pulse = pulse};
    return !rerun || prepare_rerun(source, rerun, error) ? g_steal_pointer(&source) : NULL;
}

static void drop_result(Source *source) {
    g_clear_pointer(&source->cursor, history_cursor_free);
    g_clear_pointer(&source->live, live_free);
}

void source_free(Source *source) {
    if (!source)
        return;
    drop_result(source);
    if (source->folder) {
        history_remove_file(source->launch.recording);
        g_unlink(source->output);
        g_rmdir(source->folder);
    }
    g_strfreev(source->launch.command);
    g_free(source->launch.recording);
    g_free(source->output);
    g_free(source->folder);
    g_free(source);
}

/* A compile cannot do without a conversion, so the probe lets those run. */
static bool can_be_switched_off(const HistoryStep *step) {
    return history_step_kind(step->rule.kind)->is_attempt && step->attempt > 0 &&
           step->frame.kind != WIRE_FRAME_CONVERSION;
}

static bool is_suspect(const Source *source, const HistoryStep *step) {
    return !step->frame.auxiliary && step->result == HISTORY_APPLIED &&
           (!source->reruns || can_be_switched_off(step));
}

static bool is_testable(const Source *source, const HistoryStep *step) {
    return is_suspect(source, step) &&
           (source->reruns || step->verdict == WIRE_VALID || step->verdict == WIRE_UNCHECKED);
}

static void unref_steps(void *steps) {
    g_array_unref(steps);
}

GPtrArray *source_programs(Source *source, SearchRange limits) {
    GPtrArray *programs = g_ptr_array_new_with_free_func(unref_steps);
    GArray *steps = NULL;
    uint32_t run = 0;
    HistoryStep step;
    for (int64_t number = limits.good;
         number <= limits.bad && history_step(source->history, number, &step); number++) {
        if (!is_testable(source, &step) && !(source->reruns && number == limits.good))
            continue;
        if (!steps || (!source->reruns && step.frame.run != run)) {
            steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
            g_ptr_array_add(programs, steps);
        }
        run = step.frame.run;
        g_array_append_val(steps, number);
    }
    return programs;
}

GArray *source_suspects(Source *source, SearchRange range) {
    GArray *suspects = g_array_new(FALSE, FALSE, sizeof(int64_t));
    HistoryStep step;
    for (int64_t number = range.good + 1;
         number <= range.bad && history_step(source->history, number, &step); number++)
        if (is_suspect(source, &step))
            g_array_append_val(suspects, number);
    return suspects;
}

/* The first attempt after those that made the steps up to `number`. */
static int64_t next_attempt(History *history, int64_t number) {
    HistoryStep step;
    while (history_step(history, number, &step) && !can_be_switched_off(&step))
        number--;
    return number < 0 ? 1 : step.attempt + 1;
}

static bool repeat_choices(Source *source, GError **error) {
    Choices choices;
    choices_init(&choices);
    choices_load(&choices, source->history);
    g_auto(GStrv) disabled = choices_disabled_globs(&choices);
    bool chosen = live_choose(source->live, choices.skips, disabled, error);
    choices_clear(&choices);
    return chosen;
}

static SearchVerdict rerun(Source *source, int64_t step, GError **error) {
    drop_result(source);
    source->live = live_start(&source->launch, LIVE_DETACHED, error);
    if (!source->live || !repeat_choices(source, error))
        return SEARCH_STOP;
    live_limit_attempts(source->live, next_attempt(source->history, step));
    live_allow(source->live, G_MAXINT64, false);
    while (live_wait(source->live, -1) != LIVE_ENDED) {
        if (!source->pulse.call(source->pulse.context)) {
            error_fail(error, "interrupted");
            return SEARCH_STOP;
        }
    }
    int status = live_exit_status(source->live, error);
    if (*error)
        return SEARCH_STOP;
    if (status == LIVE_EXIT_STOPPED)
        error_fail(error, "the rerun did not end");
    else if (status != 0 && status != history_exit_status(source->history))
        error_fail(error, "the rerun ended with status %d", status);
    source->cursor = history_cursor_new(live_history(source->live));
    return *error ? SEARCH_UNTOLD : SEARCH_GOOD;
}

SearchVerdict source_fetch(Source *source, int64_t step, SourceResult *result, GError **error) {
    SearchVerdict verdict = source->reruns ? rerun(source, step, error) : SEARCH_GOOD;
    if (verdict != SEARCH_GOOD)
        return verdict;
    History *history = source->reruns ? live_history(source->live) : source->history;
    step = source->reruns ? history_last_step(history) : step;
    const Ir *ir = step == HISTORY_NONE ? NULL : history_seek(source->cursor, step);
    *result = (SourceResult){ir, ir ? history_root(history, ir, step) : NULL, source->output};
    if (result->root)
        return SEARCH_GOOD;
    if (history_check(history, error))
        error_fail(error, "the rerun made no IR");
    return SEARCH_STOP;
}
