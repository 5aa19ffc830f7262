/* Dialect conversion: marks, nested steps, rollbacks and the commit. */
#include "probe/engine/steps/driver.h"

static void mark_op(Driver *driver, Node *op, const Replacements *replacements) {
    Run *run = driver->run;
    bool is_replaced = replacements && op->value_count == 0;
    for (uint32_t i = 0; replacements && i < op->value_count; i++) {
        run->replacing.count = 0;
        replacements->read(replacements->source, i, &run->replacing);
        is_replaced |= run->replacing.count && run->replacing.items[0];
        mirror_replace(driver->mirror, op_result(op->op, i), run->replacing.items,
                       run->replacing.count);
    }
    calls_note(&run->calls, run->channel, is_replaced ? WIRE_CALL_REPLACED : WIRE_CALL_ERASED, op);
    mirror_mark(driver->mirror, op, is_replaced ? WIRE_OP_REPLACED : WIRE_OP_ERASED);
    driver_note_change(driver, op, true);
    driver->last_marked = op;
}

void conversion_mark(const void *rewriter, Operation *op, const Replacements *replacements) {
    Driver *driver = watched && !watched->is_blind ? watched->driver : NULL;
    if (!driver || driver->kind != DRIVER_CONVERSION || driver->rewriter != rewriter)
        return;
    CLOCK_SAMPLED(driver->run->control);
    mark_op(driver, mirror_op(driver->mirror, op), replacements);
}

/* The steps on a fold's constants lie under the fold's. */
static void nest_under_fold(Driver *driver, const Node *op) {
    const ConversionFold *last =
        driver->folds.count ? &driver->folds.items[driver->folds.count - 1] : NULL;
    if (op && last && op->id >= last->first_node && op->id < last->end_node &&
        last->step > driver->parent)
        driver->parent = last->step;
}

void conversion_begin_visit(Driver *driver, const Operation *op) {
    Node *node = mirror_find(driver->mirror, op);
    const MapEntry *folded =
        node && node->mark ? map_find(&driver->fold_of_op, (uintptr_t)node) : NULL;
    if (folded) {
        ConversionFold fold = driver->folds.items[folded->number];
        map_remove(&driver->fold_of_op, (uintptr_t)node);
        driver_undo(driver, fold.checkpoint);
        driver_record_rollback(driver, node, fold.step);
    }
    nest_under_fold(driver, node);
}

static void read_fold_result(const void *source, uint32_t index, ValueList *out) {
    const FoldResults *results = (const FoldResults *)source;
    if (index < results->count)
        LIST_ADD(*out, results->values[index]);
}

static void record_fold(Driver *driver, Cause attempt, ConversionFold fold,
                        const FoldResults *results) {
    Replacements replacements = {results, read_fold_result};
    driver_note_change(driver, attempt.op, false);
    if (results->count)
        mark_op(driver, attempt.op, &replacements);
    fold.step = driver_record_success(driver, attempt);
    fold.end_node = driver->run->control->nodes + 1;
    if (!results->count)
        return;
    map_put(&driver->fold_of_op, (uintptr_t)attempt.op)->number = driver->folds.count;
    LIST_ADD(driver->folds, fold);
}

bool conversion_try_fold(Operation *op, Work work, const FoldResults *results) {
    Driver *driver = driver_calling();
    if (!driver || driver->kind != DRIVER_CONVERSION)
        return work_do(work);
    /* A materialization that folds what it builds is no step. */
    Node *node = mirror_find_sent(driver->mirror, op) ? driver_prepare_timed(driver, op) : NULL;
    if (!node)
        return session_do_unseen(work);
    uint32_t parent = driver->parent;
    nest_under_fold(driver, node);
    ConversionFold fold = {driver->journal.count, driver->run->control->nodes + 1, 0, 0};
    Cause attempt = cause_of(0, node);
    bool has_succeeded = driver_attempt_fold(driver, &attempt, work);
    if (has_succeeded)
        record_fold(driver, attempt, fold, results);
    driver->parent = parent;
    return has_succeeded;
}

static void finish_conversion(Driver *driver, bool has_succeeded) {
    Run *run = driver->run;
    Mirror *mirror = driver->mirror;
    CLOCK_PAUSED(run->control);
    /* A conversion may also fail after its commit, over casts that are left. */
    bool is_committed = has_succeeded;
    LIST_EACH (note, driver->journal)
        is_committed |=
            note.is_mark && !note.op->real && note.op->id && note.op->id < driver->first_node;
    driver_undo(driver, 0);
    Cause cause = cause_of(0, driver->scope);
    if (run_compare_if_affordable(run, driver->scope))
        cause.verifying = driver->scope;
    mirror->is_converting = false;
    mirror->is_committing = true;
    bool has_changed = run_sync(run, &cause);
    mirror->is_committing = false;
    LIST_EACH (cast, mirror->unannounced_casts) {
        if (node_is_live(cast) && backend_abilities().hears_conversions) {
            is_committed = true;
            run_observe(run, WIRE_SAW_DRIVER_CAST, cast);
        }
    }
    LIST_CLEAR(mirror->unannounced_casts);
    uint32_t first_step = run->frame->first_step;
    bool is_undone = !is_committed && driver->may_roll_back;
    const char *name = is_undone ? "rollback" : "commit";
    if (!has_succeeded && !driver->may_roll_back)
        name = "fail, with no rollback";
    cause.rule = driver_own_cause(driver, name).rule;
    cause.undoes = is_undone ? first_step + 1 : 0;
    if (has_changed || !has_succeeded || run_steps(run) > first_step)
        run_send(run, &cause);
    driver_end(driver, has_succeeded);
}

bool conversion_run(Operation *const *ops, size_t count, const void *patterns, bool is_full,
                    bool may_roll_back, Work work) {
    bool is_self_contained =
        count == 1 && op_has(ops[0], WIRE_TRAIT_ISOLATED) && op_result_count(ops[0]) == 0;
    SESSION_ENTRY(entry, is_self_contained ? ops[0] : ancestor_of(ops, count), ENTRY_DRIVER);
    if (!entry.run)
        return work_do(work);
    DRIVER(driver, entry.run, DRIVER_CONVERSION, patterns);
    driver.first_node = entry.run->control->nodes + 1;
    driver.may_roll_back = may_roll_back;
    driver_begin(&driver, WIRE_FRAME_CONVERSION, is_full ? "full" : "partial", "", entry.node,
                 "cast operands");
    driver.mirror->is_converting = true;
    follow_offer(entry.run, entry.node, backend_legality_test());
    entry.has_failed = !work_do(work);
    finish_conversion(&driver, !entry.has_failed);
    return !entry.has_failed;
}
