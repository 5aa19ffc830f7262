#include "probe/headerless/steps/run.h"

#include <pthread.h>

enum {
    /* By default, each step's function is compared and verified whole while this lasts. It counts
     * ops, and is worth about a twentieth of a second. */
    FULL_CHECK_BUDGET = 50000,
    /* What a pass's drivers may spend on comparing their scopes. */
    COMPARED_OPS_PER_PASS = 200000,
    COMPARISONS_PER_PASS = 32,
};

static struct {
    Run *run;
    pthread_t thread;
    int64_t full_check_budget; /* of the process, which may have hundreds of runs */
} watched = {.full_check_budget = FULL_CHECK_BUDGET};

Run *run_watched(void) {
    Run *run = __atomic_load_n(&watched.run, __ATOMIC_ACQUIRE);
    return run && pthread_equal(watched.thread, pthread_self()) ? run : NULL;
}

void run_watch(Run *run) {
    watched.thread = pthread_self();
    __atomic_store_n(&watched.run, run, __ATOMIC_RELEASE);
}

uint32_t run_rule(WireStepKind kind, const char *name, const Node *op) {
    return channel_rule(kind, channel_word(name), op->form->name, 0, 0);
}

static void renew_work_limit(Run *run) {
    run->work_limit = run->mirror->compared + COMPARED_OPS_PER_PASS +
                      (COMPARISONS_PER_PASS * run->mirror->op_count);
}

void run_begin(Run *run, Frame *frame, WireFrameKind kind, uint32_t name, uint32_t detail) {
    CLOCK_PAUSED(channel_control());
    channel_send(WIRE_FRAME_BEGIN,
                 NUMBERS(kind, name, detail, frame->op->id, frame->op->form->name,
                         node_symbol(frame->op), clock_read_net(channel_clock())),
                 NULL);
    frame->outer = run->frame;
    frame->first_step = frame->compared_at = frame->verified_at = run_steps();
    frame->pass_matches |=
        !*channel_control()->only_passes || (frame->outer && frame->outer->pass_matches);
    run->frame = frame;
    if (kind == WIRE_FRAME_PASS || kind == WIRE_FRAME_RUN)
        renew_work_limit(run);
}

void run_end(Run *run, bool succeeded) {
    CLOCK_PAUSED(channel_control());
    channel_send(WIRE_FRAME_END,
                 NUMBERS(succeeded ? WIRE_OUTCOME_SUCCESS : WIRE_OUTCOME_FAILURE,
                         clock_read_net(channel_clock())),
                 NULL);
    run->frame = run->frame->outer;
}

/* False if it crashed. The run is then blind, and irstep's copy stays as it was. */
static bool work_safely(Run *run, void (*work)(void *), void *context) {
    run->is_working = true;
    bool survived = survives(work, context);
    run->is_working = run->verdict.is_collecting = false;
    if (survived)
        return true;
    run->is_blind = true;
    mirror_forget_changes(run->mirror);
    library_lose("patterns and IR from some step of a run on, where the IR could not be read");
    return false;
}

static void sync_mirror(void *mirror) {
    mirror_sync(mirror);
}

Run *run_new(Forms *forms, const Operation *root) {
    Run *run = g_new0(Run, 1);
    run_watch(run);
    run->mirror = mirror_new(forms, root);
    if (forms && !work_safely(run, sync_mirror, run->mirror)) {
        mirror_free(run->mirror);
        run->mirror = mirror_new(forms = NULL, root);
    }
    run->is_blind = !forms;
    run->verdict = verdict_new(run->mirror);
    run->sent_faults = g_string_new("unknown");
    run->root_location = forms ? root->location : NULL;
    Node *node = run->mirror->root;
    run->base = (Frame){.op = node, .rule = run_rule(WIRE_STEP_PASS, "outside a pass", node)};
    run_begin(run, &run->base, WIRE_FRAME_RUN, node->location.file, 0);
    channel_control()->open_root = node->id;
    run_send(run, &(Cause){.rule = channel_rule(WIRE_STEP_LOAD, node->location.file,
                                                node->form->name, 0, 0),
                           .op = node,
                           .verifying = node});
    return run;
}

void run_free(Run *run) {
    verdict_clear(&run->verdict);
    mirror_free(run->mirror);
    g_string_free(run->sent_faults, TRUE);
    g_free(run);
}

void run_resume(Run *run) {
    run_watch(run);
    renew_work_limit(run);
    g_assert(run->mirror->root);
    run_catch_up(run, run->mirror->root);
}

bool run_compare_if_affordable(Run *run, Node *scope) {
    if (run->mirror->compared > run->work_limit)
        return false;
    mirror_suspect_wholly(run->mirror, scope);
    return true;
}

bool run_sync(Run *run, Cause *cause) {
    CLOCK_PAUSED(channel_control());
    Mirror *mirror = run->mirror;
    if (run->is_blind)
        return false;
    uint32_t check = channel_control()->check;
    bool checks_fully =
        cause->attempt &&
        (check == WIRE_CHECK_FULL || (check == WIRE_CHECK_AUTO && watched.full_check_budget > 0));
    size_t compared = mirror->compared;
    if (checks_fully) {
        cause->verifying = check == WIRE_CHECK_FULL ? mirror->root : node_function(cause->op);
        mirror_suspect_wholly(mirror, cause->verifying);
    }
    if (mirror_has_news(mirror))
        work_safely(run, sync_mirror, mirror);
    if (checks_fully) {
        watched.full_check_budget -= (int64_t)(mirror->compared - compared);
        run->work_limit += mirror->compared - compared;
    }
    return mirror->edits->len > 0;
}

typedef struct {
    Verdict *verdict;
    Node *wholly;
} Judgement;

static void judge_safely(void *context) {
    const Judgement *judgement = context;
    verdict_judge(judgement->verdict, judgement->wholly);
}

void run_note_verified(Run *run, const Node *op, uint32_t steps) {
    for (Frame *frame = run->frame; op && frame; frame = frame->outer)
        if (node_holds(op, frame->op))
            frame->verified_at = steps;
}

static WireVerdict judge(Run *run, Node *wholly) {
    if (run->is_blind || !run->mirror->root->real)
        return WIRE_UNCHECKED;
    if (run->mirror->is_converting) {
        verdict_skip(&run->verdict);
        return WIRE_PENDING;
    }
    if ((wholly || run->mirror->edits->len) &&
        !work_safely(run, judge_safely, &(Judgement){&run->verdict, wholly}))
        return WIRE_UNCHECKED;
    run_note_verified(run, wholly, run_steps() + 1);
    return run->verdict.fault_scope ? WIRE_INVALID : WIRE_VALID;
}

static void send_faults(Run *run) {
    const Verdict *verdict = &run->verdict;
    if (run->is_blind || g_string_equal(verdict->faults, run->sent_faults))
        return;
    g_string_append_len(g_string_truncate(run->sent_faults, 0), verdict->faults->str,
                        (gssize)verdict->faults->len);
    channel_send(WIRE_FAULTS, NUMBERS(verdict->fault_count), verdict->faults);
    if (verdict->observation->len)
        channel_send(WIRE_OBSERVATION, NULL, 0, verdict->observation);
}

uint32_t run_send(Run *run, const Cause *cause) {
    CLOCK_PAUSED(channel_control());
    WireControl *control = channel_control();
    Mirror *mirror = run->mirror;
    WireVerdict verdict = judge(run, cause->verifying);
    ring_wait_for_stderr(&channel.ring);
    send_faults(run);
    if (cause->has_failed)
        channel_send(WIRE_OBSERVATION, NUMBERS(WIRE_SAW_FAILURE_CHANGED, cause->op->id), NULL);
    for (uint32_t i = 0; i < control->retired_count; i++)
        ir_edit_write(mirror->edits, &mirror->base,
                      &(IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = control->retired_roots[i]});
    control->retired_count = 0;
    IrLocation at = cause->op->location;
    channel_send(WIRE_STEP,
                 NUMBERS(cause->rule, cause->op->id, node_symbol(cause->op), at.file, at.line,
                         at.column, cause->parent, verdict, cause->attempt, cause->nanoseconds,
                         cause->undoes, cause->suspect_from, mirror->op_count, control->nodes),
                 mirror->edits);
    mirror_forget_changes(mirror);
    uint32_t number = control->steps + 1;
    __atomic_store_n(&control->steps, number, __ATOMIC_RELAXED);
    __atomic_store_n(&control->running_rule, 0, __ATOMIC_RELAXED);
    bool is_invalid = verdict == WIRE_PENDING ? run->was_invalid : verdict == WIRE_INVALID;
    if (is_invalid && !run->was_invalid &&
        __atomic_load_n(&control->pause_on_invalid, __ATOMIC_RELAXED))
        __atomic_store_n(&control->step_limit, number, __ATOMIC_RELAXED);
    run->was_invalid = is_invalid;
    if (number >= __atomic_load_n(&control->step_limit, __ATOMIC_RELAXED))
        ring_wait(&channel.ring, WIRE_PAUSED_AFTER_STEP);
    return number;
}

void run_record_if_changed(Run *run, Cause cause) {
    CLOCK_PAUSED(channel_control());
    if (run_sync(run, &cause))
        run_send(run, &cause);
}

void run_catch_up(Run *run, Node *scope) {
    CLOCK_PAUSED(channel_control());
    Cause cause = {.rule = run->frame->rule, .op = run->frame->op};
    if (scope && run_compare_if_affordable(run, scope))
        cause.verifying = scope;
    run_record_if_changed(run, cause);
}

void run_verify_as_backstop(Run *run) {
    CLOCK_PAUSED(channel_control());
    Node *op = run->frame->op;
    uint32_t first_unverified = run->frame->verified_at + 1;
    if (first_unverified > run_steps() || run->verdict.fault_scope || !op->is_placed)
        return;
    if (judge(run, op) == WIRE_INVALID)
        run_send(run, &(Cause){.rule = run_rule(WIRE_STEP_DRIVER, "full verification", op),
                               .op = op,
                               .suspect_from = first_unverified});
    run_note_verified(run, op, run_steps());
}
