/* Dialect conversion: marks, folds, rollbacks and the commit. */
#include "probe/headerless/steps/driver.h"
#include "probe/headerless/steps/hooks.h"

static Driver *converting(void) {
    const Run *run = run_watched();
    return run && !run->is_blind && run->driver && run->driver->kind == DRIVER_CONVERSION
               ? run->driver
               : NULL;
}

static bool on_insertion(void *const *arguments) {
    const Driver *driver = converting();
    if (driver)
        mirror_node_for(driver->run->mirror, arguments[1], false)->is_announced = true;
    return false;
}

/* The driver makes its own casts with no rewriter. Returns whether it found any. */
static bool report_casts(const Driver *driver, const Node *node, uint32_t cast) {
    bool any = node->form && node->form->name == cast && node->id >= driver->first_node &&
               !node->is_announced;
    if (any)
        channel_send(WIRE_OBSERVATION, NUMBERS(WIRE_SAW_DRIVER_CAST, node->id), NULL);
    for (uint32_t i = 0; i < node->list_count; i++)
        for (const Node *child = node->firsts[i]; child; child = child->next)
            any |= report_casts(driver, child, cast);
    return any;
}

static void finish(Driver *driver, bool succeeded) {
    CLOCK_PAUSED(channel_control());
    Run *run = driver->run;
    /* A conversion may also fail after its commit, over casts that are left. */
    bool is_committed = succeeded;
    for (guint i = 0; i < driver->journal->len; i++) {
        const DriverNote *note = &g_array_index(driver->journal, DriverNote, i);
        is_committed |= note->is_mark && !note->op->real && note->op->id < driver->first_node;
    }
    driver_undo(driver, 0);
    run->mirror->is_converting = false;
    bool has_steps = run_steps() > driver->frame.first_step;
    driver->is_unaudited = !run_compare_if_affordable(run, driver->scope);
    bool has_changed = run_sync(run, &(Cause){0});
    if (!driver->is_unaudited && library_is_hooked(SYMBOL_insertedInConversion))
        is_committed |=
            report_casts(driver, driver->scope, channel_word("builtin.unrealized_conversion_cast"));
    const char *name = is_committed ? "commit" : "rollback";
    Cause cause = driver_own_cause(
        driver, !succeeded && driver->cannot_roll_back ? "fail, with no rollback" : name);
    cause.undoes = is_committed ? 0 : driver->frame.first_step + 1;
    cause.verifying = driver->is_unaudited ? NULL : driver->scope;
    if (has_changed || !succeeded || has_steps)
        run_send(run, &cause);
    driver_end(driver, succeeded);
}

static uintptr_t convert(const Call *call) {
    bool is_of_one = call->symbol == SYMBOL_convertPartly || call->symbol == SYMBOL_convertFully;
    bool is_full = call->symbol == SYMBOL_convertFully || call->symbol == SYMBOL_convertEachFully;
    const Operation *const *ops = is_of_one ? (const void *)call->registers : call->registers[0];
    size_t count = is_of_one ? 1 : GPOINTER_TO_SIZE(call->registers[1]);
    /* The overload for one op calls the other. */
    if (converting() && driver_calling())
        return library_forward(call);
    bool is_whole =
        count == 1 && ops[0]->region_count && !ops[0]->result_count && !op_operands(ops[0]).count;
    g_auto(Entry) entry = session_enter(is_whole ? ops[0] : driver_ancestor(ops, count), true);
    if (!entry.run || !entry.node)
        return library_forward(call);
    g_autoptr(GArray) journal = g_array_new(FALSE, FALSE, sizeof(DriverNote));
    Driver driver = {
        .kind = DRIVER_CONVERSION, .journal = journal, .first_node = channel_control()->nodes + 1};
    driver_begin(&driver, &entry, WIRE_FRAME_CONVERSION, is_full ? "full" : "partial", "",
                 "cast operands");
    entry.run->mirror->is_converting = true;
    uintptr_t result = library_forward(call);
    entry.failed = !is_true(result);
    if (entry.run == run_watched())
        finish(&driver, is_true(result));
    return result;
}

/* The op may be one that the running pattern has just made. */
static Node *mark(Driver *driver, const Operation *op, WireOpFlag flag) {
    Mirror *mirror = driver->run->mirror;
    Node *node = mirror_node_for(mirror, op, false);
    if (!node->mark)
        g_array_append_vals(driver->journal, &(DriverNote){.op = node, .is_mark = true}, 1);
    node->mark = flag;
    mirror_suspect(mirror, node);
    return node;
}

static bool on_mark(void *const *arguments, WireOpFlag flag,
                    const void *(*replacement)(void *const *, uint32_t)) {
    Driver *driver = converting();
    if (!driver || driver->run->opaque > 1)
        return false;
    CLOCK_SAMPLED(channel_control());
    Node *node = mark(driver, arguments[1], flag);
    for (uint32_t i = 0; replacement && i < node->value_count; i++)
        mirror_note_replacement(driver->run->mirror, node, i, replacement(arguments, i));
    return false;
}

static const void *result_of_other(void *const *arguments, uint32_t index) {
    const Operation *other = arguments[2];
    return index < other->result_count ? op_result(other, index) : NULL;
}

/* A ValueRange is its base and its length. */
static const void *value_in_range(void *const *arguments, uint32_t index) {
    return HAS(valueInRange) && index < GPOINTER_TO_SIZE(arguments[3])
               ? CALL(valueInRange, const void *, (void *const *, ptrdiff_t))(&arguments[2], index)
               : NULL;
}

static bool on_erased(void *const *arguments) {
    return on_mark(arguments, WIRE_OP_ERASED, NULL);
}

static bool on_replaced_by_op(void *const *arguments) {
    return on_mark(arguments, WIRE_OP_REPLACED, result_of_other);
}

static bool on_replaced_by_values(void *const *arguments) {
    return on_mark(arguments, WIRE_OP_REPLACED, value_in_range);
}

static bool on_replaced_by_many(void *const *arguments) {
    return on_mark(arguments, WIRE_OP_REPLACED, NULL);
}

static uintptr_t try_fold(const Call *call) {
    Driver *driver = driver_calling() ? converting() : NULL;
    const Operation *op = call->registers[1];
    if (!driver)
        return library_forward(call);
    /* A materialization that folds what it builds is no step. */
    Node *node = mirror_find(driver->run->mirror, op) ? driver_prepare(driver, op) : NULL;
    if (!node)
        return driver_forward_unseen(call);
    Cause attempt = {.rule = run_rule(WIRE_STEP_FOLD, "", node), .op = node};
    if (driver_approve(driver, &attempt, NULL))
        return false;
    driver_start(driver, &attempt);
    uintptr_t result = library_forward(call);
    driver_stop(driver, &attempt);
    if (!is_true(result)) {
        if (driver_failure_changed(driver, &attempt))
            driver_record_failure(driver, attempt);
        clock_run(channel_clock());
        return result;
    }
    const SmallVector *results = call->registers[2];
    g_array_append_vals(
        driver->journal,
        &(DriverNote){.op = node, .fold_step = results->count ? run_steps() + 1 : 0}, 1);
    if (results->count)
        mark(driver, op, WIRE_OP_REPLACED);
    for (uint32_t i = 0; i < results->count; i++)
        mirror_note_replacement(driver->run->mirror, node, i, ((void *const *)results->items)[i]);
    driver_record_success(driver, attempt);
    clock_run(channel_clock());
    return result;
}

void hook_conversions(void) {
    const Symbol drivers[] = {SYMBOL_convertPartly, SYMBOL_convertEachPartly, SYMBOL_convertFully,
                              SYMBOL_convertEachFully};
    for (size_t i = 0; i < G_N_ELEMENTS(drivers); i++)
        if (library_addresses[drivers[i]] && !library_wrap(drivers[i], convert))
            library_lose("the commits and rollbacks of dialect conversions");
    /* An analysis leaves the IR as it was, and may work on a copy. */
    library_wrap(SYMBOL_analyze, driver_forward_unseen);
    library_wrap(SYMBOL_analyzeEach, driver_forward_unseen);
    library_wrap(SYMBOL_tryFold, try_fold);
    library_wrap(SYMBOL_tryFoldAlone, try_fold);
    library_observe(SYMBOL_insertedInConversion, on_insertion);
    library_observe(SYMBOL_markErased, on_erased);
    library_observe(SYMBOL_markReplacedByOp, on_replaced_by_op);
    library_observe(SYMBOL_markReplacedByValues, on_replaced_by_values);
    library_observe(SYMBOL_markReplacedByVectors, on_replaced_by_many);
    library_observe(SYMBOL_markReplacedByRanges, on_replaced_by_many);
}
