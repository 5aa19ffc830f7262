#include "probe/headerless/steps/driver.h"

#include "probe/link/choices.h"

/* How many users of a pattern's root are looked at, for a replacement behind the rewriter's back.
 */
enum { MOST_CHECKED_USERS = 16 };

Driver *driver_calling(void) {
    const Run *run = run_watched();
    return run && !run->opaque && !run->is_working && !run->is_blind ? run->driver : NULL;
}

uintptr_t driver_forward_unseen(const Call *call) {
    Run *run = run_watched();
    if (!run)
        return library_forward(call);
    run->opaque++;
    uintptr_t result = library_forward(call);
    run->opaque--;
    return result;
}

static bool is_inside(const Operation *op, const Operation *ancestor) {
    do
        op = block_parent(op->block);
    while (op && op != ancestor);
    return op != NULL;
}

const Operation *driver_ancestor(const Operation *const *ops, size_t count) {
    const Operation *ancestor = count ? ops[0] : NULL;
    for (size_t i = 0; i < count; i++)
        while (block_parent(ancestor->block) && !is_inside(ops[i], ancestor))
            ancestor = block_parent(ancestor->block);
    return ancestor;
}

Cause driver_own_cause(const Driver *driver, const char *name) {
    return (Cause){.rule = run_rule(WIRE_STEP_DRIVER, name, driver->scope),
                   .op = driver->scope,
                   .parent = driver->parent};
}

void driver_begin(Driver *driver, const Entry *entry, WireFrameKind kind, const char *name,
                  const char *detail, const char *own_work) {
    CLOCK_PAUSED(channel_control());
    driver->run = entry->run;
    driver->scope = entry->node;
    driver->own_rule = driver_own_cause(driver, own_work).rule;
    driver->frame = (Frame){.op = driver->scope, .rule = driver->own_rule};
    driver->run->driver = driver;
    run_begin(driver->run, &driver->frame, kind, channel_word(name), channel_word(detail));
}

void driver_flush(Driver *driver) {
    Cause open = driver->open;
    driver->open = (Cause){0};
    if (open.rule)
        driver_record_success(driver, open);
    const char *name = driver->was_filtered ? "outside the filter" : driver->passing_work;
    if (mirror_has_news(driver->run->mirror))
        run_record_if_changed(driver->run, name ? driver_own_cause(driver, name)
                                                : (Cause){.rule = driver->own_rule,
                                                          .op = driver->scope,
                                                          .parent = driver->parent});
    driver->was_filtered = false;
    driver->passing_work = NULL;
}

void driver_audit(Driver *driver) {
    CLOCK_PAUSED(channel_control());
    if (!driver->is_unaudited || !run_compare_if_affordable(driver->run, driver->scope))
        return;
    Cause cause = driver_own_cause(driver, "unannounced changes");
    cause.suspect_from = driver->frame.compared_at + 1;
    run_record_if_changed(driver->run, cause);
    driver->frame.compared_at = run_steps();
    driver->is_unaudited = false;
}

void driver_end(Driver *driver, bool succeeded) {
    Run *run = driver->run;
    if (run != run_watched() || run->frame != &driver->frame)
        return;
    driver_flush(driver);
    driver_audit(driver);
    run->driver = NULL;
    run_end(run, succeeded);
}

static bool symbol_matches(const Node *node) {
    const char *globs = channel_control()->only_symbols;
    for (; node && *globs; node = node->parent) {
        if (!node->form || !node->form->symbol)
            continue;
        g_autofree char *reference = g_strconcat("@", node->form->symbol_text, NULL);
        if (choices_match(globs, reference) || choices_match(globs, reference + 1))
            return true;
    }
    return !*globs;
}

Node *driver_prepare(Driver *driver, const Operation *op) {
    CLOCK_PAUSED(channel_control());
    Mirror *mirror = driver->run->mirror;
    const Operation *known = op;
    while (known && !mirror_find(mirror, known))
        known = block_parent(known->block);
    if (known && !symbol_matches(mirror_find(mirror, known))) {
        if (!driver->was_filtered)
            driver_flush(driver);
        driver->was_filtered = driver->is_unaudited = true;
        return NULL;
    }
    driver_flush(driver);
    Node *node = mirror_find(mirror, op);
    /* What is found now was not done by the coming attempt. */
    if (node && node->fingerprint != mirror_fingerprint(op)) {
        Cause cause = driver->frame.op ? driver_own_cause(driver, "unannounced changes")
                                       : (Cause){.rule = driver->own_rule, .op = driver->scope};
        cause.suspect_from = driver->frame.op ? driver->frame.compared_at + 1 : 0;
        mirror_suspect(mirror, node);
        run_record_if_changed(driver->run, cause);
    }
    return driver->run->is_blind ? NULL : mirror_find(mirror, op);
}

const char *driver_approve(const Driver *driver, Cause *attempt, const char *pattern) {
    WireControl *control = channel_control();
    attempt->attempt = ++control->attempts;
    attempt->parent = driver->parent;
    if (choices_want_asking(control, attempt->op->id))
        choices_ask(&channel.ring, attempt->rule, attempt->op->id,
                    pattern ? driver->pattern_code : 0);
    if (control->refuses_attempts && driver->kind != DRIVER_CONVERSION)
        return "switched off by irstep bisect";
    return channel_objection(attempt->attempt, attempt->rule, attempt->op->id, pattern);
}

void driver_start(Driver *driver, const Cause *attempt) {
    WireControl *control = channel_control();
    __atomic_store_n(&control->running_rule, attempt->rule, __ATOMIC_RELAXED);
    __atomic_store_n(&control->running_op, attempt->op->id, __ATOMIC_RELAXED);
    control->running_parent = driver->parent;
    driver->run->opaque++;
    driver->reason = 0;
    driver->is_attempting = true;
    driver->is_unaudited |= attempt->attempt != 0;
    driver->started = clock_switch(channel_clock(), true);
}

void driver_stop(Driver *driver, Cause *attempt) {
    attempt->nanoseconds = clock_switch(channel_clock(), false) - driver->started;
    driver->run->opaque--;
    driver->is_attempting = false;
}

uint32_t driver_record_success(Driver *driver, Cause attempt) {
    CLOCK_PAUSED(channel_control());
    Run *run = driver->run;
    mirror_suspect(run->mirror, attempt.op);
    for (uint32_t i = 0; i < attempt.op->value_count; i++)
        mirror_suspect_users(run->mirror, attempt.op->values[i], MOST_CHECKED_USERS);
    /* It may have changed something further off. */
    if (!run_sync(run, &attempt) && !run->mirror->is_converting &&
        run_compare_if_affordable(run, driver->scope) && run_sync(run, &attempt))
        attempt.suspect_from = run->frame->compared_at + 1;
    for (guint i = 0; driver->journal && i < driver->journal->len && i < MOST_CHECKED_USERS; i++) {
        const DriverNote *note =
            &g_array_index(driver->journal, DriverNote, driver->journal->len - 1 - i);
        driver->cannot_roll_back |=
            note->is_mark && !note->op->real && note->op->id < driver->first_node;
    }
    return run_send(run, &attempt);
}

bool driver_failure_changed(Driver *driver, Cause *attempt) {
    Mirror *mirror = driver->run->mirror;
    __atomic_store_n(&channel_control()->running_rule, 0, __ATOMIC_RELAXED);
    /* The driver goes on with the op, so it is alive unless a hook has said otherwise. */
    if (!mirror_has_news(mirror) && attempt->op->real &&
        attempt->op->fingerprint == mirror_fingerprint(attempt->op->real))
        return false;
    mirror_suspect(mirror, attempt->op);
    return run_sync(driver->run, attempt);
}

void driver_record_failure(Driver *driver, Cause attempt) {
    attempt.has_failed = true;
    run_send(driver->run, &attempt);
}

void driver_note_change(Driver *driver, Node *op) {
    if (driver && driver->journal && op)
        g_array_append_vals(driver->journal, &(DriverNote){.op = op}, 1);
}

void driver_undo(Driver *driver, guint checkpoint) {
    for (guint i = checkpoint; driver->journal && i < driver->journal->len; i++) {
        const DriverNote *note = &g_array_index(driver->journal, DriverNote, i);
        note->op->mark = note->is_mark ? 0 : note->op->mark;
        mirror_suspect(driver->run->mirror, note->op);
    }
    if (driver->journal)
        g_array_set_size(driver->journal, checkpoint);
}

void driver_record_rollback(Driver *driver, Node *op, uint32_t step) {
    Cause rollback = {.rule = run_rule(WIRE_STEP_DRIVER, "rollback", op),
                      .op = op,
                      .parent = driver->parent,
                      .undoes = step};
    run_sync(driver->run, &rollback);
    run_send(driver->run, &rollback);
}
