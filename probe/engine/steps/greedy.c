/* The greedy driver. For each op it asks whether it is dead, folds it, and then tries patterns. */
#include "probe/engine/steps/driver.h"

/* A fold that ends may go along a chain of ops, so large IR gives it longer. */
enum { LEAST_FOLD_REPEATS = 1 << 16, FOLD_REPEATS_PER_NODE = 4 };

bool greedy_run(Operation *scope, const void *patterns, GreedyFacts facts, Work work) {
    SESSION_ENTRY(entry, scope, ENTRY_DRIVER);
    if (!entry.run)
        return work_do(work);
    DRIVER(driver, entry.run, DRIVER_GREEDY, patterns);
    driver.hears_rewriter = facts.is_heard;
    driver.was_deaf = !facts.is_heard;
    char detail[128] = "";
    if (facts.has_limits)
        snprintf(detail, sizeof detail, "max-iterations=%lld max-num-rewrites=%lld",
                 (long long)facts.max_iterations, (long long)facts.max_rewrites);
    driver_begin(&driver, WIRE_FRAME_GREEDY, "greedy", detail, entry.node,
                 facts.only_hoists ? "hoist constants" : "between rewrites");
    bool has_converged = work_do(work);
    driver_end(&driver, has_converged);
    return has_converged;
}

static Driver *greedy_calling(void) {
    Driver *driver = driver_calling();
    return driver && driver->kind == DRIVER_GREEDY ? driver : NULL;
}

bool greedy_test_dead(Operation *op, Work work) {
    Driver *driver = greedy_calling();
    if (!driver)
        return work_do(work);
    driver->current = driver->unfolded = NULL;
    Node *node = driver_prepare_timed(driver, op);
    bool is_dead = session_do_unseen(work);
    driver->current = is_dead ? NULL : node;
    if (!node || !is_dead)
        return is_dead;
    CLOCK_SAMPLED(driver->run->control);
    /* Any users that it has in the mirror left it behind the rewriter's back. */
    mirror_suspect_users(driver->mirror, node, SIZE_MAX);
    if (mirror_has_news(driver->mirror))
        run_record_if_changed(driver->run, driver_unannounced_cause(driver));
    driver->open = cause_of(rules_of(driver->run->rules, WIRE_STEP_DCE, "", node->kind), node);
    return true;
}

static bool fold_for(Driver *driver, Operation *op, Work work, const FoldResults *results) {
    if (!backend_abilities().hears_dead_test && !(driver->current && driver->current->op == op))
        driver->current = driver_prepare_timed(driver, op);
    if (!driver->current || driver->current->op != op || driver->open.rule)
        return session_do_unseen(work);
    Cause attempt = cause_of(0, driver->current);
    if (!driver_attempt_fold(driver, &attempt, work)) {
        driver->unfolded = attempt.op;
        return false;
    }
    driver->open = attempt;
    /* The driver announces that to itself, in a call that may have been inlined. */
    if ((driver->folded_in_place = results->count == 0))
        mirror_announce(driver->mirror, attempt.op);
    return true;
}

/* OpBuilder::tryFold calls a folder for as long as it reports a change in place, and those calls
 * make no steps. This tells irstep when they will not end. */
static void count_fold(const Run *run, Operation *op, bool changed_in_place) {
    WireControl *control = run->control;
    WireFold *fold = &control->fold;
    if (!changed_in_place || fold->address != (uintptr_t)op ||
        fold->attempts != control->attempts) {
        fold->address = changed_in_place ? (uintptr_t)op : 0;
        fold->attempts = control->attempts;
        fold->repeats = 1;
        __atomic_store_n(&fold->is_endless, 0, __ATOMIC_RELAXED);
    } else if (++fold->repeats ==
               LEAST_FOLD_REPEATS + ((uint64_t)control->nodes * FOLD_REPEATS_PER_NODE)) {
        const Node *node = mirror_find_sent(&run->mirror, op);
        Text name = kind_name(op_kind(op));
        fold->op = node ? node->id : 0;
        snprintf(fold->op_name, sizeof fold->op_name, "%.*s", (int)name.size, name.data);
        __atomic_store_n(&fold->is_endless, 1, __ATOMIC_RELEASE);
    }
}

bool greedy_fold(Operation *op, Work work, const FoldResults *results) {
    Driver *driver = greedy_calling();
    bool has_succeeded = driver ? fold_for(driver, op, work, results) : work_do(work);
    if (watched)
        count_fold(watched, op, has_succeeded && results->count == 0);
    return has_succeeded;
}

Node *greedy_begin_visit(Driver *driver, const Operation *op) {
    Node *node = driver->unfolded;
    bool is_prepared = node && node == driver->current && node->op == op && node->is_mirrored &&
                       !driver->open.rule && !driver->run->is_blind &&
                       !mirror_has_news(driver->mirror);
    /* The driver could not make a constant of what the fold gave, so it goes on to patterns. */
    if (driver->open.rule && !driver->folded_in_place) {
        run_record_if_changed(driver->run, driver->open);
        driver->open.rule = 0;
    }
    driver->current = driver->unfolded = NULL;
    return is_prepared ? node : NULL;
}

void greedy_hoist(Operation *constant) {
    Driver *driver = greedy_calling();
    if (!driver || driver->run->is_blind)
        return;
    CLOCK_SAMPLED(driver->run->control);
    if (driver->open.rule)
        driver_flush(driver);
    Node *node = mirror_op(driver->mirror, constant);
    mirror_read_ahead(driver->mirror, node);
    mirror_suspect(driver->mirror, node);
}
