#include "probe/engine/steps/passes.h"

#include "probe/engine/steps/driver.h"

bool pass_manager_run(Operation *op, Work work) {
    SESSION_ENTRY(entry, op, ENTRY_PASS_MANAGER);
    if (entry.run)
        entry.run->awaits_first_pass = op;
    entry.has_failed = !work_do(work);
    if (entry.run)
        entry.run->awaits_first_pass = NULL;
    return !entry.has_failed;
}

Node *pass_prepare(Run *run, const Operation *op, bool is_adaptor) {
    run->awaits_first_pass = NULL;
    if (is_adaptor || run->opaque || run->driver)
        return NULL;
    if (run->frame->pass_rule)
        run_catch_up(run, mirror_find(&run->mirror, op));
    return run->is_blind ? run_root(run) : mirror_find_sent(&run->mirror, op);
}

bool pass_begin(Run *run, Node *op, Text name, Text pipeline) {
    run_expect_changes(run);
    run_begin(run, WIRE_FRAME_PASS, name, pipeline, op,
              rules_named(run->rules, WIRE_STEP_PASS, name, op->kind));
    follow_offer(run, op, 0);
    if (!name.size || !text_equals(name, text_of(run->control->ask_pass)))
        return false;
    ring_wait(&run->channel->ring, WIRE_ASKING_ABOUT_PASS);
    return run->control->omits_pass;
}

void pass_end(Run *run, bool has_succeeded) {
    CLOCK_PAUSED(run->control);
    rewrites_finish(run);
    const Frame *frame = run->frame;
    Cause cause = cause_of(frame->rule, frame->op);
    bool is_alone = run_steps(run) == frame->first_step;
    cause.nanoseconds = is_alone ? clock_read_net(&run->control->clock) - frame->started : 0;
    cause.suspect_from = frame->unaudited;
    run_compare(run, frame->op);
    bool has_changed = run_sync(run, &cause);
    if (frame->compiler_verified && !has_changed && !run_checks_fully(run) &&
        run_is_valid_so_far(run))
        run_trust_verified(run);
    bool is_unverified = frame->has_rewrites && frame->verified_at < run_steps(run);
    cause.verifying = has_changed || is_unverified ? frame->op : NULL;
    if (is_unverified && !has_changed && run_is_valid_so_far(run))
        cause.suspect_from = frame->verified_at + 1;
    if (has_changed || is_alone || frame->has_rewrites)
        run_send(run, &cause);
    if (!is_alone)
        run_verify_as_backstop(run);
    run_end(run, has_succeeded);
}

bool translation_run(Operation *module, const char *name, const char *target, Work work) {
    SESSION_ENTRY(entry, module, ENTRY_DRIVER);
    Run *run = entry.run;
    if (!run)
        return work_do(work);
    Cause cause =
        cause_of(rules_of(run->rules, WIRE_STEP_DRIVER, name, entry.node->kind), entry.node);
    run_begin(run, WIRE_FRAME_TRANSLATION, text_of(name), text_of(target), cause.op, cause.rule);
    entry.has_failed = !work_do(work);
    if (run != watched)
        return !entry.has_failed;
    /* The ops around one that fails each add an error, so the first error's op is the cause. */
    Node *op = entry.has_failed ? run->frame->first_error : NULL;
    if (op && node_is_live(op))
        cause = cause_of(rules_of(run->rules, WIRE_STEP_DRIVER, name, op->kind), op);
    /* It may split edges of its input, and tells no one of the branches that it changes. */
    if (mirror_has_news(&run->mirror))
        run_compare(run, entry.node);
    if (run_sync(run, &cause) || entry.has_failed)
        run_send(run, &cause);
    run_end(run, !entry.has_failed);
    return !entry.has_failed;
}
