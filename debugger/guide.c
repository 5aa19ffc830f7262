#include "debugger/guide.h"

#include "history/store/search.h"

/* An attempt that the run has not come to yet. */
typedef struct {
    StepName name;
    bool is_skipped; /* or else paused at */
    uint32_t stage;  /* the last that was looked at */
    bool is_in_stage;
    uint32_t root, op; /* its op, once that has been looked for under this root */
} Target;

struct Guide {
    Launch launch; /* it borrows all */
    GuideLimit limit;
    bool keeps_files;
    Experiment *experiment;
    Live *live;
    HistoryCursor *cursor;
    GArray *targets;
    GuideFollowed *followed;
    GError *not_undone;
};

static void clear_target(void *target) {
    step_name_clear(&((Target *)target)->name);
}

static void add_target(Guide *guide, const StepName *name, bool is_skipped) {
    Target target = {.name = step_name_copy(name), .is_skipped = is_skipped};
    g_array_append_val(guide->targets, target);
}

static void want(LiveQuestions *questions, int64_t steps, uint32_t op) {
    questions->op = questions->from_step && questions->op != op ? 0 : op;
    questions->from_step = questions->from_step ? MIN(questions->from_step, steps) : steps;
}

/* True if the coming attempt is the target. If a later one of this stage may be, it asks for those.
 */
static bool is_at(Guide *guide, Target *target, const HistoryFrame *frame,
                  const HistoryFrame *stage, LiveQuestions *questions) {
    History *history = live_history(guide->live);
    if (target->stage != stage->id)
        target->is_in_stage = step_name_is_in(&target->name, history, guide->cursor, stage);
    target->stage = stage->id;
    if (!target->is_in_stage)
        return false;
    int64_t steps = stage->first_step + target->name.offset;
    if (history_step_count(history) >= steps) {
        if (target->root != frame->root)
            target->op = step_name_find_op(&target->name, guide->cursor, stage, frame->root);
        target->root = frame->root;
        LivePosition coming = live_position(guide->live);
        HistoryRule rule;
        if ((target->name.op == HISTORY_NONE || coming.op == target->op) &&
            history_rule(history, coming.rule, &rule) && step_name_has_rule(&target->name, &rule))
            return true;
    }
    want(questions, steps, target->op);
    return false;
}

static uint32_t followed_op(const Guide *guide) {
    const GuideFollowed *followed = guide->followed;
    if (!followed)
        return 0;
    return followed->is_found ? (uint32_t)(followed->op + followed->extra_nodes) : WIRE_OP_UNKNOWN;
}

static void look_for_followed(Guide *guide, History *history, const HistoryFrame *stage) {
    GuideFollowed *followed = guide->followed;
    if (!followed->is_found && followed->last_stage != stage->id &&
        step_name_is_in(&followed->stage_name, history, guide->cursor, stage)) {
        followed->is_found = true;
        followed->extra_steps = stage->first_step - followed->stage.first_step;
        followed->extra_frames = (int64_t)stage->id - followed->stage.id;
        followed->extra_nodes = (int64_t)stage->root - followed->stage.root;
    }
    followed->last_stage = stage->id;
}

static void ask(const Guide *guide, LiveQuestions questions) {
    questions.followed_op = followed_op(guide);
    questions.at_frames = guide->targets->len || guide->limit.last_attempt ||
                          questions.followed_op == WIRE_OP_UNKNOWN;
    questions.pass = guide->limit.pass;
    live_set_questions(guide->live, questions);
}

static bool find_stage(History *history, HistoryFrame *frame, HistoryFrame *stage) {
    return history_frame(history, history_open_frame(history), frame) &&
           stage_around(history, frame->id, stage);
}

static bool allows_attempts(void *context) {
    Guide *guide = context;
    History *history = live_history(guide->live);
    HistoryFrame frame;
    HistoryFrame stage;
    if (!find_stage(history, &frame, &stage))
        return true;
    LiveQuestions questions = {0};
    for (guint i = guide->targets->len; i-- > 0;) {
        Target *target = &g_array_index(guide->targets, Target, i);
        if (!is_at(guide, target, &frame, &stage, &questions))
            continue;
        (target->is_skipped ? live_skip_attempt : live_pause_at_attempt)(guide->live);
        g_array_remove_index(guide->targets, i);
    }
    if (guide->followed)
        look_for_followed(guide, history, &stage);
    if (guide->followed && live_position(guide->live).op == followed_op(guide))
        live_pause_at_attempt(guide->live);
    int64_t last = guide->limit.last_attempt
                       ? guide->limit.last_attempt(guide->limit.context, history, &stage)
                       : G_MAXINT64;
    bool allows = history_step_count(history) < last;
    if (allows && last != G_MAXINT64)
        want(&questions, last, 0);
    ask(guide, questions);
    return allows;
}

static bool allows_pass(void *context) {
    Guide *guide = context;
    History *history = live_history(guide->live);
    HistoryFrame stage;
    return !find_stage(history, &(HistoryFrame){0}, &stage) ||
           !guide->limit.omits_pass(guide->limit.context, history, &stage);
}

static void undo(Guide *guide) {
    guide->launch.environment = NULL;
    experiment_end(g_steal_pointer(&guide->experiment), &guide->not_undone);
}

static void ended(void *context) {
    Guide *guide = context;
    g_autoptr(GPtrArray) missed = g_ptr_array_new();
    for (guint i = 0; i < guide->targets->len; i++)
        if (g_array_index(guide->targets, Target, i).is_skipped)
            g_ptr_array_add(missed, &g_array_index(guide->targets, Target, i).name);
    if (history_state(live_history(guide->live)) == HISTORY_FINISHED)
        choices_store_missed(missed, live_history(guide->live));
    if (!guide->keeps_files)
        undo(guide);
}

static bool choose(Guide *guide, const Choices *choices, GError **error) {
    if (choices->skips->len > WIRE_MAX_SKIPS)
        return error_fail(error, "at most %d patterns can be skipped", WIRE_MAX_SKIPS);
    g_autoptr(GArray) serials = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < choices->skips->len; i++) {
        const Skip *skip = &g_array_index(choices->skips, Skip, i);
        if (skip->name.stage)
            add_target(guide, &skip->name, true);
        else
            g_array_append_val(serials, skip->attempt);
    }
    ask(guide, (LiveQuestions){0});
    g_auto(GStrv) disabled = choices_disabled_globs(choices);
    return live_choose(guide->live, serials, disabled, error);
}

Guide *guide_start(const Launch *launch, const Choices *choices, const GuideLimit *limit,
                   GError **error) {
    bool is_altered = limit || choices_alter_run(choices);
    Experiment *experiment = is_altered ? experiment_new(launch->probes, error) : NULL;
    if (is_altered && !experiment)
        return NULL;
    Guide *guide = g_new(Guide, 1);
    *guide = (Guide){.launch = *launch,
                     .limit = limit ? *limit : (GuideLimit){0},
                     .keeps_files = limit != NULL,
                     .experiment = experiment,
                     .targets = g_array_new(FALSE, FALSE, sizeof(Target))};
    g_array_set_clear_func(guide->targets, clear_target);
    guide->launch.environment = experiment ? experiment_environment(experiment) : NULL;
    guide->live = live_start(&guide->launch, LIVE_DETACHED, error);
    if (guide->live) {
        guide->cursor = history_cursor_new(live_history(guide->live));
        live_set_guide(guide->live, (LiveGuide){guide, allows_attempts, allows_pass, ended});
        if (choose(guide, choices, error))
            return guide;
    }
    guide_end(guide, NULL);
    return NULL;
}

bool guide_end(Guide *guide, GError **error) {
    if (!guide)
        return true;
    if (guide->live)
        live_stop(guide->live);
    g_clear_pointer(&guide->cursor, history_cursor_free);
    live_free(guide->live);
    undo(guide);
    bool is_undone = !guide->not_undone;
    if (!is_undone)
        g_propagate_error(error, guide->not_undone);
    g_array_unref(guide->targets);
    g_free(guide);
    return is_undone;
}

Live *guide_live(const Guide *guide) {
    return guide->live;
}

const Experiment *guide_experiment(const Guide *guide) {
    return guide->experiment;
}

void guide_pause_at(Guide *guide, const StepName *name) {
    add_target(guide, name, false);
    ask(guide, (LiveQuestions){0});
}

void guide_follow(Guide *guide, GuideFollowed *followed) {
    guide->followed = followed;
    ask(guide, (LiveQuestions){0});
}
