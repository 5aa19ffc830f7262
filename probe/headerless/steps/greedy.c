/* The greedy driver. For each op it asks whether it is dead, folds it, and then tries patterns. */
#include "probe/headerless/steps/driver.h"
#include "probe/headerless/steps/hooks.h"
#include "probe/link/folds.h"

/* The start of a GreedyRewriteConfig. */
typedef struct {
    uintptr_t switches;
    int64_t max_iterations, max_rewrites;
} Config;

static bool is_limit(int64_t number) {
    return number >= -1 && number <= G_MAXINT32;
}

static uintptr_t drive(const Call *call, const Operation *scope, bool iterates) {
    g_auto(Entry) entry = session_enter(scope, true);
    if (!entry.run || !entry.node)
        return library_forward(call);
    Config config;
    memcpy(&config, call->stack, sizeof config);
    g_autofree char *detail =
        is_limit(config.max_iterations) && is_limit(config.max_rewrites)
            ? g_strdup_printf("max-iterations=%" G_GINT64_FORMAT
                              " max-num-rewrites=%" G_GINT64_FORMAT,
                              iterates ? config.max_iterations : 1, config.max_rewrites)
            : NULL;
    Driver driver = {.kind = DRIVER_GREEDY};
    driver_begin(&driver, &entry, WIRE_FRAME_GREEDY, "greedy", detail, "between rewrites");
    uintptr_t result = library_forward(call);
    driver_end(&driver, is_true(result));
    return result;
}

static uintptr_t apply_to_region(const Call *call) {
    return drive(call, ((const Region *)call->registers[0])->owner, true);
}

static uintptr_t apply_to_ops(const Call *call) {
    return drive(call, driver_ancestor(call->registers[0], GPOINTER_TO_SIZE(call->registers[1])),
                 false);
}

static Driver *greedy_calling(void) {
    Driver *driver = driver_calling();
    return driver && driver->kind == DRIVER_GREEDY ? driver : NULL;
}

static uintptr_t test_dead(const Call *call) {
    Driver *driver = greedy_calling();
    if (!driver)
        return library_forward(call);
    Node *op = driver_prepare(driver, call->registers[call->symbol == SYMBOL_isCachedOpDead]);
    uintptr_t is_dead = driver_forward_unseen(call);
    if (op && is_true(is_dead))
        driver->open = (Cause){.rule = run_rule(WIRE_STEP_DCE, "", op), .op = op};
    driver->current = is_true(is_dead) ? NULL : op;
    return is_dead;
}

static uintptr_t fold_as_attempt(const Call *call) {
    Driver *driver = greedy_calling();
    if (!driver)
        return library_forward(call);
    if (!driver->current || driver->current->real != call->registers[0])
        driver->current = driver_prepare(driver, call->registers[0]);
    if (!driver->current || driver->open.rule)
        return driver_forward_unseen(call);
    Cause attempt = {.rule = run_rule(WIRE_STEP_FOLD, "", driver->current), .op = driver->current};
    if (driver_approve(driver, &attempt, NULL))
        return false;
    driver_start(driver, &attempt);
    uintptr_t result = library_forward(call);
    driver_stop(driver, &attempt);
    const SmallVector *results = call->registers[1];
    driver->folded_in_place = results->count == 0;
    if (is_true(result))
        driver->open = attempt;
    else if (driver_failure_changed(driver, &attempt))
        driver_record_failure(driver, attempt);
    clock_run(channel_clock());
    return result;
}

static uintptr_t fold(const Call *call) {
    uintptr_t result = fold_as_attempt(call);
    const Run *run = run_watched();
    const Operation *op = call->registers[0];
    const SmallVector *results = call->registers[1];
    if (run && folds_count(channel_control(), op, is_true(result) && results->count == 0)) {
        const Node *node = mirror_find(run->mirror, op);
        IrSlice name = op_name(op);
        folds_report(channel_control(), node ? node->id : 0, name.data, name.size);
    }
    return result;
}

static bool on_hoisting(void *const *arguments) {
    Driver *driver = greedy_calling();
    if (!driver)
        return false;
    if (driver->open.rule)
        driver_flush(driver);
    driver->passing_work = "hoist constants";
    mirror_suspect(driver->run->mirror, mirror_find(driver->run->mirror, arguments[1]));
    return false;
}

static uintptr_t do_own_work(const Call *call) {
    Driver *driver = greedy_calling();
    if (!driver)
        return library_forward(call);
    /* It drops the arguments of blocks, and the operands of branches, without a word. */
    bool is_simplifying = call->symbol == SYMBOL_simplifyRegions;
    driver_flush(driver);
    if (is_simplifying)
        driver_audit(driver);
    const char *name =
        call->symbol == SYMBOL_eliminateInRegion ? "cse" : "erase unreachable blocks";
    Cause cause = driver_own_cause(driver, is_simplifying ? "simplify regions" : name);
    driver_start(driver, &cause);
    uintptr_t result = library_forward(call);
    driver_stop(driver, &cause);
    if (is_simplifying)
        mirror_suspect_wholly(driver->run->mirror, driver->scope);
    run_record_if_changed(driver->run, cause);
    __atomic_store_n(&channel_control()->running_rule, 0, __ATOMIC_RELAXED);
    clock_run(channel_clock());
    return result;
}

void hook_greedy_driver(void) {
    bool is_seen = library_wrap(HAS(applyPatternsGreedily) ? SYMBOL_applyPatternsGreedily
                                                           : SYMBOL_applyPatternsAndFold,
                                apply_to_region);
    is_seen |= library_wrap(HAS(applyOpPatternsGreedily) ? SYMBOL_applyOpPatternsGreedily
                                                         : SYMBOL_applyOpPatternsAndFold,
                            apply_to_ops);
    if (!is_seen)
        return;
    library_wrap(SYMBOL_isOpTriviallyDead, test_dead);
    library_wrap(SYMBOL_isCachedOpDead, test_dead);
    if (!library_wrap(SYMBOL_fold, fold))
        library_lose("folds as steps of their own");
    library_observe(SYMBOL_insertKnownConstant, on_hoisting);
    const Symbol own_work[] = {SYMBOL_simplifyRegions, SYMBOL_eraseUnreachableBlocks,
                               SYMBOL_eraseUnreachableBlocksIn, SYMBOL_eliminateInRegion};
    for (size_t i = 0; i < G_N_ELEMENTS(own_work); i++)
        library_wrap(own_work[i], do_own_work);
}
