#include "debugger/bisect/rerun.h"

#include "debugger/bisect/stages.h"
#include "debugger/guide.h"
#include "debugger/live/child.h"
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
    Choices choices; /* the recording's own */
    Stages *stages;

    /* The last rerun. */
    Guide *guide;
    HistoryCursor *rerun_cursor;
    int64_t last_step; /* of the recording, after which it is altered */
    uint32_t stage;    /* the one that it is in, or 0 */
    const HistoryFrame *recorded_stage;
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
    rerun->launch.command = g_strdupv(recorded->command);
    rerun->launch.output = rerun->output;
    rerun->launch.may_fork = true;
    rerun->launch.recording = g_canonicalize_filename("rerun.irstep", folder);
    rerun->launch.timeout = seconds;
    choices_init(&rerun->choices);
    choices_load(&rerun->choices, history);
    return rerun;
}

bool rerun_undo(Rerun *rerun, GError **error) {
    g_clear_pointer(&rerun->rerun_cursor, history_cursor_free);
    return guide_end(g_steal_pointer(&rerun->guide), error);
}

void rerun_free(Rerun *rerun) {
    if (!rerun)
        return;
    rerun_undo(rerun, NULL);
    stages_free(rerun->stages);
    choices_clear(&rerun->choices);
    history_cursor_free(rerun->cursor);
    temporary_remove(rerun->folder);
    g_clear_pointer(&rerun->optional, g_hash_table_unref);
    g_strfreev(rerun->launch.command);
    g_free(rerun->launch.recording);
    g_free(rerun->output);
    g_free(rerun);
}

History *rerun_history(const Rerun *rerun) {
    return live_history(guide_live(rerun->guide));
}

char *const *rerun_test_environment(const Rerun *rerun) {
    return experiment_test_environment(guide_experiment(rerun->guide));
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

/* How many steps the rerun has once it has repeated the recording up to the last step. */
static int64_t steps_to_repeat(Rerun *rerun, History *history, const HistoryFrame *stage) {
    if (rerun->stage != stage->id)
        rerun->recorded_stage =
            stages_find(rerun->stages, history, rerun->rerun_cursor, stage, rerun->last_step);
    rerun->stage = stage->id;
    const HistoryFrame *recorded = rerun->recorded_stage;
    if (!recorded)
        return 0;
    if (recorded->end_step != HISTORY_NONE && recorded->end_step <= rerun->last_step + 1)
        return G_MAXINT64;
    return stage->first_step + (rerun->last_step + 1 - recorded->first_step);
}

static int64_t last_attempt(void *context, History *history, const HistoryFrame *stage) {
    return is_optional(context, history, history_open_frame(history))
               ? steps_to_repeat(context, history, stage)
               : G_MAXINT64;
}

static bool omits_pass(void *context, History *history, const HistoryFrame *stage) {
    return history_step_count(history) >= steps_to_repeat(context, history, stage);
}

static SearchVerdict run_to_end(Rerun *rerun, const GuideLimit *limit, GError **error) {
    if (!rerun_undo(rerun, error))
        return SEARCH_STOP;
    rerun->guide = guide_start(&rerun->launch, &rerun->choices, limit, error);
    if (!rerun->guide)
        return SEARCH_STOP;
    Live *live = guide_live(rerun->guide);
    rerun->rerun_cursor = history_cursor_new(live_history(live));
    rerun->stage = 0;
    live_allow(live, G_MAXINT64, false);
    while (live_wait(live, -1) != LIVE_ENDED) {
        if (!progress_goes_on(rerun->progress)) {
            error_fail(error, "interrupted");
            return SEARCH_STOP;
        }
    }
    int status = live_exit_status(live, error);
    if (*error)
        return SEARCH_STOP;
    if (status == LIVE_EXIT_STOPPED)
        error_fail(error, "the rerun did not end");
    else if (status != 0 && status != history_exit_status(rerun->history))
        error_fail(error, "the rerun ended with status %d", status);
    return *error ? SEARCH_UNTOLD : SEARCH_GOOD;
}

bool rerun_check(Rerun *rerun, int64_t last, GError **error) {
    progress_report(rerun->progress, "checking that a rerun does what was recorded");
    g_autoptr(GError) cause = NULL;
    SearchVerdict verdict = run_to_end(rerun, &(GuideLimit){0}, &cause);
    if (rerun->guide && history_step_count(rerun_history(rerun)) == 0 && verdict != SEARCH_UNTOLD &&
        progress_goes_on(rerun->progress))
        return error_fail(error,
                          "the rerun compiled nothing. If a build tool takes the outputs for "
                          "built, remove them; irstep leaves them so between reruns");
    if (verdict == SEARCH_STOP) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    rerun->stages = stages_new(rerun->history, last, rerun_history(rerun), rerun->progress, error);
    if (!rerun->stages && cause)
        g_prefix_error(error, "%s, and ", cause->message);
    return rerun->stages != NULL;
}

SearchVerdict rerun_until(Rerun *rerun, int64_t step, GError **error) {
    GuideLimit limit = {rerun, rerun->omitted ? NULL : last_attempt, rerun->omitted, omits_pass};
    rerun->last_step = step;
    SearchVerdict verdict = run_to_end(rerun, &limit, error);
    if (verdict == SEARCH_GOOD && !stages_check(rerun->stages, rerun_history(rerun), step, error))
        return SEARCH_UNTOLD;
    return verdict;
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
