/* The patterns that are tried on one op, as the three callbacks of MLIR's applicator. */
#include "probe/engine/steps/driver.h"

static void send_declined(Visit *visit, bool is_exhausted) {
    const Driver *driver = visit->driver;
    if (visit->declined_count || (is_exhausted && driver->mirror->is_converting))
        CHANNEL_SEND(driver->run->channel, WIRE_VISIT, bytes_text(&visit->declined),
                     visit->node->id, driver->parent, is_exhausted, visit->declined_count);
    visit->declined_count = 0;
    visit->declined.count = 0;
}

static void decline(Visit *visit, uint32_t reason) {
    BYTES_PUT(&visit->declined, visit->attempt.rule, reason,
              least_of(visit->attempt.nanoseconds, UINT32_MAX));
    visit->declined_count++;
}

static void stop_attempt(Visit *visit) {
    if (visit->is_running)
        driver_stop(visit->driver, &visit->attempt, true);
    visit->is_running = false;
}

/* MLIR calls neither of the last two callbacks for a pattern that an action handler has skipped. */
static void decline_if_skipped(Visit *visit) {
    if (!visit->is_running)
        return;
    const Run *run = visit->driver->run;
    stop_attempt(visit);
    __atomic_store_n(&run->control->running_rule, 0, __ATOMIC_RELAXED);
    decline(visit,
            channel_word(run->channel, "skipped by a debug counter, or another action handler"));
}

bool visit_can_apply(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    clock_pause(&driver->run->control->clock);
    decline_if_skipped(visit);
    visit->attempt =
        cause_of(rules_of_pattern(driver->run->rules, pattern, driver->patterns, visit->node->kind),
                 visit->node);
    const char *objection = driver_approve(driver, &visit->attempt, pattern);
    if (!objection && !visit->call_back(visit, VISIT_CAN_APPLY, pattern))
        objection = "the driver did not try it: it may not run on its own results";
    if (objection) {
        decline(visit, channel_word(driver->run->channel, objection));
        return false;
    }
    visit->checkpoint = driver->journal.count;
    visit->step = 0;
    visit->last_node = driver->run->control->nodes;
    visit->is_running = true;
    driver_start(driver, &visit->attempt);
    return true;
}

bool visit_on_success(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    stop_attempt(visit);
    send_declined(visit, false);
    visit->step = driver_record_success(driver, visit->attempt);
    /* A conversion now tests the ops that the pattern has made. */
    const WireControl *control = driver->run->control;
    if (driver->mirror->is_converting && control->followed_op > visit->last_node &&
        control->followed_op <= control->nodes)
        follow_offer(driver->run, driver->scope, backend_legality_test());
    clock_run(&driver->run->control->clock);
    uint32_t parent = driver->parent;
    driver->parent = driver->mirror->is_converting ? visit->step : 0;
    bool is_accepted = visit->call_back(visit, VISIT_ON_SUCCESS, pattern);
    driver->parent = parent;
    return is_accepted;
}

void visit_on_failure(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    stop_attempt(visit);
    visit->call_back(visit, VISIT_ON_FAILURE, pattern);
    driver_undo(driver, visit->checkpoint);
    if (visit->step) {
        if (driver->may_roll_back)
            driver_record_rollback(driver, visit->node, visit->step);
    } else if (driver_failure_changed(driver, &visit->attempt)) {
        send_declined(visit, false);
        run_send(driver->run, &visit->attempt);
    } else {
        decline(visit, driver->reason);
    }
}

static bool apply_visit(void *visit) {
    return ((Visit *)visit)->apply((Visit *)visit);
}

static void begin_visit(Driver *driver, Visit *visit) {
    CLOCK_SAMPLED(driver->run->control);
    Node *prepared = driver->kind == DRIVER_GREEDY ? greedy_begin_visit(driver, visit->op) : NULL;
    if (driver->kind == DRIVER_CONVERSION)
        conversion_begin_visit(driver, visit->op);
    driver->rewriter = visit->rewriter;
    visit->driver = driver;
    visit->node = prepared ? prepared : driver_prepare(driver, visit->op);
    /* A conversion's visits nest, so each takes the buffer for itself. */
    visit->declined = driver->run->declined;
    memset(&driver->run->declined, 0, sizeof visit->declined);
}

static bool visit_for(Driver *driver, Visit *visit) {
    uint32_t parent = driver->parent;
    const void *rewriter = driver->rewriter;
    begin_visit(driver, visit);
    size_t checkpoint = driver->journal.count;
    Bytes *kept = &driver->run->declined;
    Work work = {apply_visit, visit};
    bool has_succeeded = visit->node ? visit->apply(visit) : session_do_unseen(work);
    if (visit->node) {
        decline_if_skipped(visit);
        send_declined(visit, !has_succeeded);
    } else if (!has_succeeded) {
        driver_undo(driver, checkpoint);
    }
    if (kept->items)
        bytes_free(kept);
    *kept = visit->declined;
    driver->parent = parent;
    driver->rewriter = rewriter;
    if (visit->node)
        clock_run(&driver->run->control->clock);
    return has_succeeded;
}

bool visit_run(Visit *visit) {
    Run *run = watched;
    if (driver_calling())
        return visit_for(run->driver, visit);
    if (!run || !run_sees_own_loops(run))
        return visit->apply(visit);
    rewrites_finish(run);
    DRIVER(loop, run, DRIVER_PLAIN, NULL);
    return visit_for(&loop, visit);
}
