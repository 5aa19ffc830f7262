#include "debugger/bisect/rerun.h"

#include "debugger/choices.h"
#include "debugger/live/child.h"
#include "debugger/live/live.h"
#include "history/ask/passes.h"
#include "history/store/search.h"
#include "ir/temporary.h"

struct Rerun {
    History *history;
    Progress progress;
    Launch launch; /* it owns only the command and the recording's name */
    TemporaryPath *folder;
    char *output;
    GHashTable *optional; /* the names of the passes that can be switched off; NULL for all */
    const char *omitted;  /* see rerun_omit_pass */
    HistoryCursor *cursor;
    Live *live;
};

Rerun *rerun_new(History *history, const Launch *recorded, double seconds, Progress progress,
                 GError **error) {
    if (!recorded->command) {
        error_fail(error, "the recording has no command to run again");
        return NULL;
    }
    TemporaryPath *folder = child_check(recorded, error) ? temporary_folder(error) : NULL;
    if (!folder)
        return NULL;
    Rerun *rerun = g_new(Rerun, 1);
    *rerun = (Rerun){.history = history,
                     .progress = progress,
                     .launch = *recorded,
                     .folder = folder,
                     .cursor = history_cursor_new(history),
                     .output = g_canonicalize_filename("stdout", folder)};
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, "sh", "-c", "exec \"$@\" </dev/null >\"$0\"", rerun->output,
                            NULL);
    g_strv_builder_addv(words, (const char **)recorded->command);
    rerun->launch.command = g_strv_builder_end(words);
    rerun->launch.recording = g_canonicalize_filename("rerun.irstep", folder);
    rerun->launch.timeout = seconds;
    return rerun;
}

void rerun_free(Rerun *rerun) {
    if (!rerun)
        return;
    live_free(rerun->live);
    history_cursor_free(rerun->cursor);
    temporary_remove(rerun->folder);
    g_clear_pointer(&rerun->optional, g_hash_table_unref);
    g_strfreev(rerun->launch.command);
    g_free(rerun->launch.recording);
    g_free(rerun->output);
    g_free(rerun);
}

History *rerun_history(const Rerun *rerun) {
    return live_history(rerun->live);
}

const char *rerun_output(const Rerun *rerun) {
    return rerun->output;
}

static const char *pass_around(History *history, uint32_t frame) {
    HistoryFrame pass;
    return history_enclosing(history, frame, WIRE_FRAME_PASS, &pass) ? pass.name : "";
}

static bool is_optional(const Rerun *rerun, History *history, uint32_t frame) {
    return !rerun->optional || g_hash_table_contains(rerun->optional, pass_around(history, frame));
}

/* The outermost frame of the omitted pass around `step`. */
static bool find_omitted_frame(const Rerun *rerun, const HistoryStep *step, HistoryFrame *found) {
    bool is_inside = false;
    HistoryFrame pass = {.parent = step->frame.id};
    while (history_enclosing(rerun->history, pass.parent, WIRE_FRAME_PASS, &pass)) {
        if (g_str_equal(pass.name, rerun->omitted)) {
            *found = pass;
            is_inside = true;
        }
    }
    return is_inside;
}

/* The probe never holds back a conversion's attempts. */
bool rerun_can_switch_off(const Rerun *rerun, const HistoryStep *step) {
    if (rerun->omitted)
        return find_omitted_frame(rerun, step, &(HistoryFrame){0}) &&
               history_step_has_changes(rerun->cursor, step->number);
    return history_step_kind(step->rule.kind)->is_attempt && step->attempt > 0 &&
           step->frame.kind != WIRE_FRAME_CONVERSION &&
           is_optional(rerun, rerun->history, step->frame.id);
}

bool rerun_can_end_at(const Rerun *rerun, const HistoryStep *step) {
    HistoryFrame pass;
    if (rerun->omitted)
        return find_omitted_frame(rerun, step, &pass) && pass.end_step == step->number + 1;
    return !step->frame.auxiliary && step->result == HISTORY_APPLIED &&
           rerun_can_switch_off(rerun, step);
}

GPtrArray *rerun_list_whole_passes(const Rerun *rerun, SearchRange limits) {
    GPtrArray *passes = g_ptr_array_new();
    HistoryStep step;
    for (int64_t number = limits.bad;
         number > limits.good && history_step(rerun->history, number, &step); number--) {
        const char *pass = pass_around(rerun->history, step.frame.id);
        if (*pass && !step.frame.auxiliary && !rerun_can_switch_off(rerun, &step) &&
            !g_ptr_array_find_with_equal_func(passes, pass, g_str_equal, NULL) &&
            history_step_has_changes(rerun->cursor, number))
            g_ptr_array_add(passes, (void *)pass);
    }
    return passes;
}

void rerun_omit_pass(Rerun *rerun, const char *name) {
    rerun->omitted = name;
    g_clear_pointer(&rerun->optional, g_hash_table_unref);
}

/* The first run of the omitted pass that begins after step `number`. */
static int64_t next_run(const Rerun *rerun, int64_t number) {
    int64_t run = 1;
    HistoryFrame frame;
    for (uint32_t id = 1; history_frame(rerun->history, id, &frame) && frame.first_step <= number;
         id++)
        run += frame.kind == WIRE_FRAME_PASS && g_str_equal(frame.name, rerun->omitted);
    return run;
}

/* The first attempt after those that made the steps up to `number`. */
static int64_t next_attempt(const Rerun *rerun, int64_t number) {
    HistoryStep step;
    for (; history_step(rerun->history, number, &step); number--)
        if (history_step_kind(step.rule.kind)->is_attempt && step.attempt > 0)
            return step.attempt + 1;
    return 1;
}

static bool repeat_choices(Rerun *rerun, GError **error) {
    Choices choices;
    choices_init(&choices);
    choices_load(&choices, rerun->history);
    g_auto(GStrv) disabled = choices_disabled_globs(&choices);
    bool chosen = live_choose(rerun->live, choices.skips, disabled, error);
    choices_clear(&choices);
    return chosen;
}

/* The probe's limit knows nothing of passes. So if some are required, the compiler pauses before
 * each later attempt, and the limit is set or lifted for it. False if it is interrupted. */
static bool run_to_end(Rerun *rerun, int64_t limit) {
    Live *live = rerun->live;
    live_limit_attempts(live, limit);
    if (rerun->optional)
        live_allow_until_attempt(live, limit);
    else
        live_allow(live, G_MAXINT64, false);
    for (LiveState state; (state = live_wait(live, -1)) != LIVE_ENDED;) {
        if (!progress_goes_on(rerun->progress))
            return false;
        if (state != LIVE_PAUSED_BEFORE_ATTEMPT)
            continue;
        History *history = live_history(live);
        live_limit_attempts(live,
                            is_optional(rerun, history, history_open_frame(history)) ? limit : 0);
        live_allow_until_attempt(live, limit);
    }
    return true;
}

SearchVerdict rerun_until(Rerun *rerun, int64_t step, GError **error) {
    live_free(rerun->live);
    rerun->live = live_start(&rerun->launch, LIVE_DETACHED, error);
    if (!rerun->live || !repeat_choices(rerun, error))
        return SEARCH_STOP;
    if (rerun->omitted)
        live_omit_pass(rerun->live, rerun->omitted, next_run(rerun, step));
    if (!run_to_end(rerun, rerun->omitted ? 0 : next_attempt(rerun, step))) {
        error_fail(error, "interrupted");
        return SEARCH_STOP;
    }
    int status = live_exit_status(rerun->live, error);
    if (*error)
        return SEARCH_STOP;
    if (status == LIVE_EXIT_STOPPED)
        error_fail(error, "the rerun did not end");
    else if (status != 0 && status != history_exit_status(rerun->history))
        error_fail(error, "the rerun ended with status %d", status);
    return *error ? SEARCH_UNTOLD : SEARCH_GOOD;
}

static SearchVerdict try_rerun(Rerun *rerun, int64_t step, GError **error) {
    g_autoptr(GError) cause = NULL;
    SearchVerdict verdict = rerun_until(rerun, step, &cause);
    if (verdict == SEARCH_STOP)
        g_propagate_error(error, g_steal_pointer(&cause));
    return verdict;
}

/* Those with a step after `number` that can be switched off, in order. */
static GPtrArray *passes_after(const Rerun *rerun, int64_t number) {
    GPtrArray *passes = g_ptr_array_new_with_free_func(g_free);
    for (HistoryStep step; history_step(rerun->history, ++number, &step);) {
        const char *pass = pass_around(rerun->history, step.frame.id);
        if (rerun_can_switch_off(rerun, &step) &&
            !g_ptr_array_find_with_equal_func(passes, pass, g_str_equal, NULL))
            g_ptr_array_add(passes, g_strdup(pass));
    }
    return passes;
}

GStrv rerun_find_required_passes(Rerun *rerun, int64_t step, GError **error) {
    progress_report(rerun->progress, "finding the passes that the compile cannot do without");
    g_autoptr(GStrvBuilder) required = g_strv_builder_new();
    SearchVerdict verdict = try_rerun(rerun, step, error);
    if (verdict != SEARCH_UNTOLD)
        return verdict == SEARCH_GOOD ? g_strv_builder_end(required) : NULL;
    g_autoptr(GPtrArray) passes = passes_after(rerun, step);
    rerun->optional = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < passes->len; i++) {
        g_hash_table_add(rerun->optional, g_strdup(passes->pdata[i]));
        verdict = try_rerun(rerun, step, error);
        if (verdict == SEARCH_STOP)
            return NULL;
        if (verdict == SEARCH_UNTOLD) {
            g_hash_table_remove(rerun->optional, passes->pdata[i]);
            g_strv_builder_add(required, passes->pdata[i]);
        }
    }
    return g_strv_builder_end(required);
}
