#include "probe/engine/steps/driver.h"

enum {
    /* How many users of a pattern's root are looked at, for a replacement behind the rewriter's
     * back. */
    MOST_CHECKED_USERS = 16,
    /* For comparing the bodies of the ops that steps have changed. */
    FIRST_BODY_BUDGET = 100000,
    BODY_BUDGET_PER_STEP = 16,
    LONGEST_REASON = 2000,
};

Operation *ancestor_of(Operation *const *ops, size_t count) {
    Operation *ancestor = count ? ops[0] : NULL;
    for (size_t i = 0; i < count; i++)
        while (op_parent(ancestor) && !op_holds(ancestor, op_parent(ops[i])))
            ancestor = op_parent(ancestor);
    return ancestor;
}

void driver_hear_op(Driver *driver, Operation *op) {
    CLOCK_SAMPLED(driver->run->control);
    driver->announcements++;
    mirror_announce(driver->mirror, mirror_op(driver->mirror, op));
}

void driver_hear_block(Driver *driver, Block *block) {
    CLOCK_SAMPLED(driver->run->control);
    driver->announcements++;
    mirror_announce(driver->mirror, mirror_block(driver->mirror, block));
}

void driver_note_change(Driver *driver, Node *op, bool is_mark) {
    JournalNote note = {op, is_mark};
    if (driver->kind == DRIVER_CONVERSION)
        LIST_ADD(driver->journal, note);
}

void driver_hear_change(Driver *driver, Operation *op) {
    CLOCK_SAMPLED(driver->run->control);
    driver->announcements++;
    Node *node = mirror_announce_change(driver->mirror, op);
    if (node->chain_count && node->is_mirrored && driver->body_budget > 0)
        mirror_suspect_within(driver->mirror, node);
    driver_note_change(driver, node, false);
}

void driver_hear_replacement(Driver *driver, Operation *op, const Replacements *replacements) {
    CLOCK_SAMPLED(driver->run->control);
    ValueList *values = &driver->run->replacing;
    for (uint32_t i = 0; i < op_result_count(op); i++) {
        values->count = 0;
        replacements->read(replacements->source, i, values);
        mirror_replace(driver->mirror, op_result(op, i), values->items, values->count);
        /* A constant that takes the place of its twin loses its location without a word. */
        Operation *other = values->count && values->items[0] ? value_op(values->items[0]) : NULL;
        if (other && op_has(other, WIRE_TRAIT_CONSTANT))
            mirror_suspect(driver->mirror, mirror_op(driver->mirror, other));
    }
}

typedef struct {
    Driver *driver;
    void (*explain)(void *context, Bytes *out);
    void *context;
} Explanation;

static void take_reason(void *context) {
    const Explanation *explanation = (const Explanation *)context;
    Driver *driver = explanation->driver;
    driver->reason_text.count = 0;
    explanation->explain(explanation->context, &driver->reason_text);
    driver->reason_text.count = least_of(driver->reason_text.count, LONGEST_REASON);
    driver->reason = channel_term(driver->run->channel, bytes_text(&driver->reason_text));
}

/* The first reason is the pattern's own, and later ones come from the helpers that called it. */
void driver_hear_failure(Driver *driver, void (*explain)(void *context, Bytes *out),
                         void *context) {
    Explanation explanation = {driver, explain, context};
    if (driver->reason || !driver->running.attempt)
        return;
    CLOCK_SAMPLED(driver->run->control);
    guard_survives(take_reason, &explanation);
}

Bytes *driver_want_unconverted(void) {
    Driver *driver = watched ? watched->driver : NULL;
    if (!driver || !driver->running.attempt || driver->unconverted.count)
        return NULL;
    bytes_append(&driver->unconverted, text_of("the type converter has no conversion for "));
    return &driver->unconverted;
}

void driver_open(Driver *driver, Run *run, DriverKind kind, const void *patterns) {
    driver->kind = kind;
    driver->run = run;
    driver->mirror = &run->mirror;
    driver->patterns = patterns;
    driver->scope = run->frame->op;
    driver->own_rule = run->frame->rule;
    driver->body_budget = FIRST_BODY_BUDGET;
    run->driver = driver;
    rules_forget_addresses(run->rules, false);
}

void driver_close(Driver *driver) {
    driver->run->driver = NULL;
    bytes_free(&driver->reason_text);
    bytes_free(&driver->unconverted);
    LIST_FREE(driver->journal);
    LIST_FREE(driver->folds);
    map_free(&driver->fold_of_op);
}

Cause driver_own_cause(const Driver *driver, const char *name) {
    Cause cause = cause_of(
        rules_of(driver->run->rules, WIRE_STEP_DRIVER, name, driver->scope->kind), driver->scope);
    cause.parent = driver->parent;
    return cause;
}

Cause driver_unannounced_cause(const Driver *driver) {
    const Frame *frame = driver->run->frame;
    if (!frame_is_driver(frame))
        return cause_of(driver->own_rule, driver->scope);
    Cause cause = driver_own_cause(driver, "unannounced changes");
    cause.suspect_from = frame->compared_at + 1;
    cause.must_announce = !driver->was_deaf;
    return cause;
}

void driver_begin(Driver *driver, WireFrameKind kind, const char *name, const char *detail,
                  Node *scope, const char *own_work) {
    CLOCK_PAUSED(driver->run->control);
    driver->scope = scope;
    driver->own_rule = driver_own_cause(driver, own_work).rule;
    run_begin(driver->run, kind, text_of(name), text_of(detail), scope, driver->own_rule);
    run_expect_changes(driver->run);
}

void driver_flush(Driver *driver) {
    if (driver->open.rule) {
        Cause step = driver->open;
        driver->open.rule = 0;
        /* The greedy driver announces a fold in place whether or not the op changed. */
        driver->announcements = 0;
        driver_record_success(driver, step);
    }
    bool was_filtered = driver->is_filtered;
    driver->is_filtered = false;
    if (!mirror_has_news(driver->mirror))
        return;
    Cause cause = was_filtered ? driver_own_cause(driver, "outside the filter")
                               : cause_of(driver->own_rule, driver->scope);
    cause.parent = driver->parent;
    run_record_if_changed(driver->run, cause);
}

/* Looks for changes that no step accounts for. */
static void audit(const Driver *driver) {
    Run *run = driver->run;
    CLOCK_PAUSED(run->control);
    Cause cause = driver_unannounced_cause(driver);
    cause.must_announce &= !*run->control->only_symbols;
    if (run->frame->may_have_changed && run_compare_if_affordable(run, driver->scope))
        run_record_if_changed(run, cause);
}

/* A driver on all of its pass's large op is mostly the pass's last work, and the pass manager is
 * then about to verify that op. */
static bool leaves_backstop_to_pass(const Run *run) {
    const Frame *outer = run->frame->outer;
    return outer->kind == WIRE_FRAME_PASS && outer->op == run->frame->op && !run_checks_fully(run);
}

void driver_end(Driver *driver, bool has_succeeded) {
    Run *run = driver->run;
    CLOCK_PAUSED(run->control);
    driver_flush(driver);
    audit(driver);
    Frame frame = *run->frame;
    if (!frame.may_have_changed && !leaves_backstop_to_pass(run))
        run_verify_as_backstop(run);
    run_end(run, has_succeeded);
    if (frame.may_have_changed && !run->frame->unaudited && run_steps(run) > frame.compared_at)
        run->frame->unaudited = frame.compared_at + 1;
    run_expect_changes(run);
}

void driver_excuse(Driver *driver, const Operation *op) {
    driver->is_excused = true;
    Node *node = mirror_find_sent(driver->mirror, op);
    if (node)
        run_compare_if_affordable(driver->run, node);
}

static void set_running(const Driver *driver, uint32_t rule, const Node *op) {
    __atomic_store_n(&driver->run->control->running_rule, rule, __ATOMIC_RELAXED);
    if (op)
        __atomic_store_n(&driver->run->control->running_op, op->id, __ATOMIC_RELAXED);
}

bool driver_suspend(Driver *driver) {
    Run *run = driver->run;
    const Cause *running = &driver->running;
    if (!running->attempt || run->opaque != 1 || driver->mirror->is_converting)
        return false;
    run->opaque--;
    driver->deferred_verdicts = run->defers_verdicts;
    run->defers_verdicts = true;
    Cause part =
        cause_of(rules_with_action(run->rules, running->rule, false, "begin", running->op->kind),
                 running->op);
    part.nanoseconds = clock_read(&run->control->clock) - driver->started;
    mirror_suspect(driver->mirror, running->op);
    run_record_if_changed(run, part);
    run->defers_verdicts = driver->deferred_verdicts || !run_is_valid_so_far(run);
    run->driver = NULL;
    return true;
}

void driver_resume(Driver *driver) {
    Run *run = driver->run;
    set_running(driver, driver->running.rule, driver->running.op);
    driver->started = clock_read(&run->control->clock);
    run->defers_verdicts = driver->deferred_verdicts;
    run->driver = driver;
    run->opaque++;
    run_expect_changes(run);
    driver->announcements++;
    driver->is_excused = true;
}

static bool do_own_work(Driver *driver, const char *name, bool is_unannounced, Work work) {
    Run *run = driver->run;
    driver_flush(driver);
    if (is_unannounced)
        audit(driver);
    Cause cause = driver_own_cause(driver, name);
    driver_start(driver, &cause);
    bool has_succeeded = work_do(work);
    driver_stop(driver, &cause, false);
    CLOCK_PAUSED(run->control);
    /* Region simplification does not count dead block arguments as a change. */
    if (is_unannounced && (has_succeeded || driver->mirror->has_seen_branches))
        run_compare(run, driver->scope);
    if (mirror_has_news(driver->mirror))
        run_record_if_changed(run, cause);
    set_running(driver, 0, NULL);
    return has_succeeded;
}

bool driver_do_own_work(const char *name, Work work) {
    Driver *driver = driver_calling();
    return driver ? do_own_work(driver, name, false, work) : work_do(work);
}

bool driver_simplify_regions(Operation *owner, Work work) {
    Driver *driver = driver_calling();
    if (driver)
        return do_own_work(driver, "simplify regions", true, work);
    if (watched && watched->driver && owner)
        driver_excuse(watched->driver, owner);
    return work_do(work);
}

/* Whether the user's filter leaves out work on the op. */
static bool is_left_out(Driver *driver, Operation *op) {
    const Node *node = mirror_find_sent(driver->mirror, op);
    if (node && !run_symbol_matches(driver->run, node)) {
        if (!driver->is_filtered)
            driver_flush(driver);
        driver->is_filtered = true;
        run_expect_changes(driver->run);
        return true;
    }
    const Node *known = driver->is_filtered ? mirror_find_around(driver->mirror, op) : NULL;
    return known && !run_symbol_matches(driver->run, known);
}

Node *driver_prepare(Driver *driver, Operation *op) {
    if (driver->run->is_blind || (*driver->run->control->only_symbols && is_left_out(driver, op)))
        return NULL;
    driver_flush(driver);
    Node *node = driver->run->is_blind ? NULL : mirror_find_sent(driver->mirror, op);
    if (node)
        mirror_read_ahead(driver->mirror, node);
    /* What is found now was not done by the coming attempt. */
    if (node && mirror_differs(driver->mirror, node)) {
        mirror_suspect(driver->mirror, node);
        run_record_if_changed(driver->run, driver_unannounced_cause(driver));
    }
    return node;
}

Node *driver_prepare_timed(Driver *driver, Operation *op) {
    CLOCK_SAMPLED(driver->run->control);
    return driver_prepare(driver, op);
}

const char *driver_approve(const Driver *driver, Cause *attempt, const Pattern *pattern) {
    const Run *run = driver->run;
    attempt->attempt = ++run->control->attempts;
    attempt->parent = driver->parent;
    const WireControl *control = run->control;
    uint32_t op = attempt->op->id;
    if (control->followed_op == op || (control->ask_at_frames && control->frame_changed) ||
        (control->ask_from_step && control->steps >= control->ask_from_step &&
         (!control->ask_op || control->ask_op == op)))
        follow_ask(run, attempt->rule, op,
                   pattern ? pattern_code(run->rules, pattern, driver->patterns)
                           : kind_fold_code(attempt->op->kind));
    return rules_objection(run->rules, attempt->attempt, attempt->rule, op,
                           driver->kind != DRIVER_CONVERSION);
}

void driver_start(Driver *driver, const Cause *attempt) {
    Run *run = driver->run;
    set_running(driver, attempt->rule, attempt->op);
    run->control->running_parent = driver->parent;
    if (attempt->attempt && !run->frame->may_have_changed)
        run_expect_changes(run);
    driver->was_deaf |=
        attempt->attempt && !driver->hears_rewriter && !driver->mirror->is_converting;
    run->opaque++;
    driver->announcements = driver->reason = 0;
    driver->unconverted.count = 0;
    driver->running = *attempt;
    driver->is_excused = !backend_abilities().sees_every_driver;
    driver->started = clock_switch(&run->control->clock, true);
}

void driver_stop(Driver *driver, Cause *attempt, bool pauses_clock) {
    Run *run = driver->run;
    attempt->nanoseconds = clock_switch(&run->control->clock, !pauses_clock) - driver->started;
    attempt->must_announce = attempt->attempt && !driver->is_excused && !driver->was_deaf;
    run->opaque--;
    driver->running.attempt = 0;
    if (!driver->unconverted.count)
        return;
    if (driver->reason)
        bytes_append(&driver->reason_text, text_of("; "));
    else
        driver->reason_text.count = 0;
    bytes_append(&driver->reason_text,
                 text_start(bytes_text(&driver->unconverted), LONGEST_REASON));
    driver->reason = channel_term(run->channel, bytes_text(&driver->reason_text));
}

uint32_t driver_record_success(Driver *driver, Cause attempt) {
    Run *run = driver->run;
    Mirror *mirror = driver->mirror;
    CLOCK_PAUSED(run->control);
    uint32_t compared_at = run->frame->compared_at;
    size_t compared = mirror->compared;
    mirror_suspect(mirror, attempt.op);
    mirror_suspect_users(mirror, attempt.op, MOST_CHECKED_USERS);
    bool has_changed = run_sync(run, &attempt);
    if (!run_checks_fully(run))
        driver->body_budget += BODY_BUDGET_PER_STEP - (int64_t)(mirror->compared - compared);
    if (!has_changed && driver->announcements == 0 && !mirror->is_converting) {
        /* It may have changed something further off. */
        if (!run_checks_fully(run) && run_compare_if_affordable(run, driver->scope))
            has_changed = run_sync(run, &attempt);
        if (has_changed && compared_at < run_steps(run))
            attempt.suspect_from = compared_at + 1;
        if (!has_changed && !driver->was_deaf && !run->is_blind)
            attempt.observation = WIRE_SAW_SUCCESS_UNCHANGED;
    }
    if (!driver->scope->real && driver->kind == DRIVER_GREEDY && !driver->has_seen_scope_erased) {
        driver->has_seen_scope_erased = true;
        run_observe(run, WIRE_SAW_SCOPE_ERASED, driver->scope);
    }
    /* A conversion that could roll back would have kept it until the commit. */
    const Node *marked = driver->last_marked;
    if (marked && !marked->real && marked->id && marked->id < driver->first_node)
        driver->may_roll_back = false;
    return run_send(run, &attempt);
}

bool driver_failure_changed(Driver *driver, Cause *attempt) {
    Mirror *mirror = driver->mirror;
    set_running(driver, 0, NULL);
    if (!mirror_has_news(mirror) && (mirror->is_converting || !run_checks_fully(driver->run)) &&
        !(attempt->op->real && mirror_differs(mirror, attempt->op)))
        return false;
    mirror_suspect(mirror, attempt->op);
    attempt->observation = WIRE_SAW_FAILURE_CHANGED;
    attempt->must_announce = false;
    return run_sync(driver->run, attempt);
}

static bool start_fold(Driver *driver, Cause *attempt) {
    CLOCK_SAMPLED(driver->run->control);
    attempt->rule = rules_of(driver->run->rules, WIRE_STEP_FOLD, "", attempt->op->kind);
    if (driver_approve(driver, attempt, NULL))
        return false;
    driver_start(driver, attempt);
    return true;
}

bool driver_attempt_fold(Driver *driver, Cause *attempt, Work work) {
    if (!start_fold(driver, attempt))
        return false;
    bool has_succeeded = work_do(work);
    CLOCK_SAMPLED(driver->run->control);
    driver_stop(driver, attempt, false);
    if (!has_succeeded && driver_failure_changed(driver, attempt))
        run_send(driver->run, attempt);
    return has_succeeded;
}

void driver_undo(Driver *driver, size_t checkpoint) {
    while (driver->journal.count > checkpoint) {
        JournalNote note = driver->journal.items[--driver->journal.count];
        if (note.op->real)
            mirror_mark(driver->mirror, note.op, note.is_mark ? 0 : note.op->mark);
    }
}

void driver_record_rollback(Driver *driver, Node *op, uint32_t step) {
    Cause rollback =
        cause_of(rules_of(driver->run->rules, WIRE_STEP_DRIVER, "rollback", op->kind), op);
    rollback.parent = driver->parent;
    rollback.undoes = step;
    run_sync(driver->run, &rollback);
    run_send(driver->run, &rollback);
}

bool walk_driver_run(Operation *op, const void *patterns, Work work) {
    SESSION_ENTRY(entry, op, ENTRY_DRIVER);
    if (!entry.run)
        return work_do(work);
    DRIVER(driver, entry.run, DRIVER_PLAIN, patterns);
    driver_begin(&driver, WIRE_FRAME_WALK, "walk", "", entry.node, "between rewrites");
    bool has_succeeded = work_do(work);
    driver_end(&driver, true);
    return has_succeeded;
}
