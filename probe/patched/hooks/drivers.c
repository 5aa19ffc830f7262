/* The pattern drivers, and their applicator. */
#include "probe/patched/hooks/hooks.h"

static GreedyFacts greedy_facts;

/* NULL if the IR cannot be read. */
static Operation *readable(Operation *op) {
    return op && layout_approach(op) == op ? op : NULL;
}

typedef struct {
    Visit visit;
    void *applicator;
    FunctionRef callbacks[3]; /* by VisitCallback */
} Application;

/* The start of a RewriterBase. */
typedef struct {
    void *table, *context, *listener;
} Rewriter;

static bool call_back(Visit *visit, VisitCallback callback, const Pattern *pattern) {
    FunctionRef theirs = ((Application *)visit)->callbacks[callback];
    return !theirs.function || is_true(((uintptr_t (*)(void *, const Pattern *))theirs.function)(
                                   theirs.context, pattern));
}

static bool apply(Visit *visit) {
    const Application *application = (Application *)visit;
    const FunctionRef ours[] = {{(void *)visit_can_apply, visit},
                                {(void *)visit_on_failure, visit},
                                {(void *)visit_on_success, visit}};
    const FunctionRef *with = visit->node ? ours : application->callbacks;
    Rewriter *rewriter = (Rewriter *)visit->rewriter;
    Driver *driver = visit->driver;
    /* A pattern may take the rewriter's listener for the object that its pass put there. */
    bool listens = driver && driver->kind == DRIVER_PLAIN && listener_of_our_own() &&
                   rewriter->context == driver->run->state->context && !rewriter->listener;
    if (listens) {
        rewriter->listener = listener_of_our_own();
        driver->hears_rewriter = true;
    }
    uintptr_t result = CALL(matchAndRewrite, uintptr_t,
                            (void *, Operation *, void *, FunctionRef, FunctionRef, FunctionRef))(
        application->applicator, visit->op, rewriter, with[0], with[1], with[2]);
    if (listens) {
        rewriter->listener = NULL;
        driver->hears_rewriter = false;
    }
    return is_true(result);
}

static bool match_and_rewrite(void *applicator, Operation *op, void *rewriter,
                              FunctionRef can_apply, FunctionRef on_failure,
                              FunctionRef on_success) {
    Application application = {
        {.op = op, .rewriter = rewriter, .apply = apply, .call_back = call_back},
        applicator,
        {can_apply, on_failure, on_success}};
    return visit_run(&application.visit);
}

typedef struct {
    FunctionRef theirs;
    GivenList list;
} CostModel;

static uint16_t ask_cost(CostModel *model, const Pattern *pattern) {
    uint16_t benefit = ((uint16_t (*)(void *, const Pattern *))model->theirs.function)(
        model->theirs.context, pattern);
    LIST_ADD(model->list, ((Given){pattern, benefit == UINT16_MAX}));
    return benefit;
}

static void apply_cost_model(void *applicator, FunctionRef theirs) {
    CostModel model = {.theirs = theirs};
    CALL(applyCostModel, void, (void *, FunctionRef))(applicator,
                                                      (FunctionRef){(void *)ask_cost, &model});
    given_send(&model.list);
}

static void walk_and_apply(Call *call) {
    walk_driver_run(readable(call->registers[0]), NULL, forwarding(call));
}

/* The start of a GreedyRewriteConfig. Its scope comes after the rest up to MLIR 20, and from then
 * on before. */
typedef union {
    struct {
        uintptr_t switches;
        int64_t max_iterations, max_rewrites;
        const Region *scope;
    };
    int64_t words[4];
} Config;

static bool is_limit(int64_t number) {
    return number >= -1 && number <= G_MAXINT32;
}

static void run_greedily(Call *call, Operation *scope, bool iterates) {
    static bool has_run;
    if (!greedy_facts.is_heard && !__atomic_exchange_n(&has_run, true, __ATOMIC_RELAXED))
        report_loss("misuse of the greedy driver's rewriter");
    Config config;
    memcpy(&config, MACHINE_LARGE_ARGUMENT(call, iterates ? 2 : 3), sizeof config);
    if (config.words[3] && is_limit(config.words[3]))
        config = (Config){.words = {0, config.words[2], config.words[3], config.words[0]}};
    GreedyFacts facts = greedy_facts;
    facts.has_limits = is_limit(config.max_iterations) && is_limit(config.max_rewrites);
    facts.max_iterations = iterates ? config.max_iterations : 1;
    facts.max_rewrites = config.max_rewrites;
    for (Operation *op = iterates ? NULL : scope; op && op->block; op = op_parent(op))
        if (config.scope && block_region(op->block) == config.scope && op_parent(op))
            scope = op_parent(op);
    greedy_run(scope, NULL, facts, forwarding(call));
}

static void apply_to_region(Call *call) {
    run_greedily(call, readable(region_owner(call->registers[0])), true);
}

static void apply_to_ops(Call *call) {
    Operation *const *ops = call->registers[0];
    size_t count = GPOINTER_TO_SIZE(call->registers[1]);
    run_greedily(call, count && readable(ops[0]) ? ancestor_of(ops, count) : NULL, false);
}

static bool is_dead_by_mlir(void *op) {
    return CALL(isOpTriviallyDead, bool, (Operation *))(op);
}

static bool test_dead(Operation *op) {
    return greedy_test_dead(op, (Work){is_dead_by_mlir, op});
}

static void test_dead_by_cache(Call *call) {
    greedy_test_dead(call->registers[1], forwarding(call));
}

typedef struct {
    Call *call; /* NULL for Operation::fold, which is too hot for that */
    Operation *op;
    SmallVector *vector;
    FoldResults results;
} Folding;

static bool fold_by_mlir(void *context) {
    Folding *folding = context;
    bool has_succeeded =
        folding->call
            ? library_forward(folding->call)
            : is_true(CALL(fold, uintptr_t, (void *, void *))(folding->op, folding->vector));
    folding->results = (FoldResults){folding->vector->items, folding->vector->count};
    return has_succeeded;
}

static bool fold(Operation *op, SmallVector *results) {
    Folding folding = {.op = op, .vector = results};
    return greedy_fold(op, (Work){fold_by_mlir, &folding}, &folding.results);
}

static void try_fold(Call *call) {
    Folding folding = {.call = call, .op = call->registers[1], .vector = call->registers[2]};
    conversion_try_fold(folding.op, (Work){fold_by_mlir, &folding}, &folding.results);
}

static bool on_hoisting(void *const *with) {
    greedy_hoist(with[1]);
    return false;
}

static void do_own_work(Call *call) {
    if (call->symbol == SYMBOL_simplifyRegions)
        driver_simplify_regions(watched && call->registers[2] ? region_owner(call->registers[1])
                                                              : NULL,
                                forwarding(call));
    else
        driver_do_own_work(call->symbol == SYMBOL_eliminateInRegion ? "cse"
                                                                    : "erase unreachable blocks",
                           forwarding(call));
}

/* False if it may run unseen. */
static bool hook_greedy_driver(void) {
    Symbol on_region =
        HAS(applyPatternsGreedily) ? SYMBOL_applyPatternsGreedily : SYMBOL_applyPatternsAndFold;
    Symbol on_ops = HAS(applyOpPatternsGreedily) ? SYMBOL_applyOpPatternsGreedily
                                                 : SYMBOL_applyOpPatternsAndFold;
    greedy_facts.is_heard = hook_listeners();
    bool is_hooked = library_wrap(on_region, apply_to_region);
    if (!library_wrap(on_ops, apply_to_ops) && !is_hooked)
        return !library_misses(on_region) && !library_misses(on_ops);
    library_replace(SYMBOL_isOpTriviallyDead, (void *)test_dead);
    library_wrap(SYMBOL_isCachedOpDead, test_dead_by_cache);
    library.abilities.hears_dead_test = IS_HOOKED(isOpTriviallyDead) || IS_HOOKED(isCachedOpDead);
    if (!library_replace(SYMBOL_fold, (void *)fold))
        report_loss("folds as steps of their own");
    library_observe(SYMBOL_insertKnownConstant, on_hoisting);
    library_wrap(SYMBOL_eliminateInRegion, do_own_work);
    library_wrap(SYMBOL_simplifyRegions, do_own_work);
    library_wrap(SYMBOL_eraseUnreachableBlocks, do_own_work);
    library_wrap(SYMBOL_eraseUnreachableBlocksIn, do_own_work);
    greedy_facts.only_hoists =
        IS_HOOKED(simplifyRegions) && IS_HOOKED(fold) &&
        (IS_HOOKED(eraseUnreachableBlocks) || IS_HOOKED(eraseUnreachableBlocksIn)) &&
        library.abilities.hears_dead_test;
    return !library_misses(on_region) && !library_misses(on_ops);
}

static void convert(Call *call) {
    bool is_of_one = call->symbol == SYMBOL_convertPartly || call->symbol == SYMBOL_convertFully;
    bool is_full = call->symbol == SYMBOL_convertFully || call->symbol == SYMBOL_convertEachFully;
    Operation *const *ops = is_of_one ? (void *)call->registers : call->registers[0];
    size_t count = is_of_one ? 1 : GPOINTER_TO_SIZE(call->registers[1]);
    /* The overload for one op calls the other. Whether it may roll back, the engine finds out. */
    if (!count || (driver_calling() && driver_calling()->kind == DRIVER_CONVERSION) ||
        !readable(ops[0]))
        library_forward(call);
    else
        conversion_run(ops, count, NULL, is_full, true, forwarding(call));
}

/* An analysis leaves the IR as it was, and may work on a copy. */
static void analyze(Call *call) {
    session_do_unseen(forwarding(call));
}

static void read_result(const void *op, uint32_t index, ValueList *out) {
    if (index < op_result_count((Operation *)op))
        LIST_ADD(*out, op_result((Operation *)op, index));
}

static void read_ranges(const void *source, uint32_t index, ValueList *out) {
    const Range *ranges = source;
    const Range *range = (const Range *)ranges->base + index;
    for (uint32_t i = 0; index < ranges->count && i < range->count; i++)
        read_value_range(range, i, out);
}

static void read_vectors(const void *source, uint32_t index, ValueList *out) {
    typedef struct {
        SmallVector values;
        ValueRef room[6];
    } Values;
    const SmallVector *vectors = source;
    const Values *vector = (const Values *)vectors->items + index;
    for (uint32_t i = 0; index < vectors->count && i < vector->values.count; i++)
        LIST_ADD(*out, ((const ValueRef *)vector->values.items)[i]);
}

#define MARKER(name, replacements)                                                                 \
    static bool name(void *const *with) {                                                          \
        conversion_mark(with[0], with[1], replacements);                                           \
        return false;                                                                              \
    }
MARKER(on_erased, NULL)
MARKER(on_replaced_by_op, (&(Replacements){with[2], read_result}))
MARKER(on_replaced_by_values, (&(Replacements){with + 2, read_value_range}))
MARKER(on_replaced_by_ranges, (&(Replacements){with + 2, read_ranges}))
MARKER(on_replaced_by_vectors, (&(Replacements){with[2], read_vectors}))

static void note_unconverted(Uniqued type) {
    Bytes *reason = type ? driver_want_unconverted() : NULL;
    if (reason)
        type_print(type, reason);
}

/* One that returns a type has failed with none. Those on many types call those on one. */
#define CONVERTER(name, has_failed, type)                                                          \
    static uintptr_t name##_heard(void *converter, const void *given, void *results) {             \
        uintptr_t result =                                                                         \
            CALL(name, uintptr_t, (void *, const void *, void *))(converter, given, results);      \
        if ((has_failed) && watched && given)                                                      \
            note_unconverted(type);                                                                \
        return result;                                                                             \
    }
CONVERTER(convertType, !result, given)
CONVERTER(convertTypeToMany, !is_true(result), given)
CONVERTER(convertTypeOf, !result, value_type(given))
CONVERTER(convertTypeOfToMany, !is_true(result), value_type(given))

/* False if one may run unseen. */
static bool hook_conversions(void) {
    bool sees_all = true;
    for (Symbol symbol = SYMBOL_convertPartly; symbol <= SYMBOL_convertEachFully; symbol++)
        sees_all &= library_wrap(symbol, convert) || !library_misses(symbol);
    library_wrap(SYMBOL_analyze, analyze);
    library_wrap(SYMBOL_analyzeEach, analyze);
    library_wrap(SYMBOL_tryFold, try_fold);
    library_wrap(SYMBOL_tryFoldAlone, try_fold);
    library_observe(SYMBOL_markErased, on_erased);
    library_observe(SYMBOL_markReplacedByOp, on_replaced_by_op);
    library_observe(SYMBOL_markReplacedByValues, on_replaced_by_values);
    library_observe(SYMBOL_markReplacedByVectors, on_replaced_by_vectors);
    library_observe(SYMBOL_markReplacedByRanges, on_replaced_by_ranges);
    library_replace(SYMBOL_convertType, (void *)convertType_heard);
    library_replace(SYMBOL_convertTypeToMany, (void *)convertTypeToMany_heard);
    library_replace(SYMBOL_convertTypeOf, (void *)convertTypeOf_heard);
    library_replace(SYMBOL_convertTypeOfToMany, (void *)convertTypeOfToMany_heard);
    return sees_all;
}

void hook_drivers(void) {
    if (!library_replace(SYMBOL_matchAndRewrite, (void *)match_and_rewrite)) {
        if (HAS(matchAndRewrite) || HAS(applyPatternsGreedily) || HAS(convertPartly))
            report_loss("patterns");
        return;
    }
    library_replace(SYMBOL_applyCostModel, (void *)apply_cost_model);
    library_wrap(SYMBOL_walkAndApplyPatterns, walk_and_apply);
    bool sees_greedy_driver = hook_greedy_driver();
    library.abilities.sees_every_driver =
        hook_conversions() && sees_greedy_driver && !library_misses(SYMBOL_walkAndApplyPatterns);
    if (!library.abilities.sees_every_driver)
        report_loss("the steps of a driver that could not be patched, or misuse of a rewriter");
}
