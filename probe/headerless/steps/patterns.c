/* The patterns that a driver tries on an op, as the three callbacks of MLIR's applicator. */
#include "probe/headerless/steps/driver.h"
#include "probe/headerless/steps/hooks.h"
#include "probe/link/choices.h"

/* A RewritePattern has its table of virtual functions in the word before. */
typedef struct {
    const void *root;
    uint32_t root_kind;
    uint16_t benefit;
    uintptr_t context_and_flag;
    SmallVector generated_ops;
    void *inline_ops[2];
    IrSlice debug_name;
    SmallVector labels;
    const void *function; /* in the class that RewritePatternSet::add makes for a function */
} Pattern;

enum { LONGEST_NAME = 1 << 14, IMPOSSIBLE_BENEFIT = 0xffff };

typedef struct {
    Driver *driver;
    Node *op;
    FunctionRef can_apply, on_failure, on_success;
    Cause attempt;
    guint checkpoint;
    uint32_t step, declined_count;
    GString *declined;
} Visit;

static const char *symbol_at(const void *address) {
    static GHashTable *symbols;
    symbols = symbols ? symbols : g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(symbols, address))
        g_hash_table_insert(symbols, (void *)address,
                            g_strdup(stacks_ask_name(&channel.ring, address)));
    return g_hash_table_lookup(symbols, address);
}

/* "" for a PDL pattern. */
static const char *class_of(const Pattern *pattern, bool fits) {
    static const char TABLE[] = "vtable for ";
    const char *symbol = symbol_at(((const void *const *)pattern)[-1]);
    if (!g_str_has_prefix(symbol, TABLE))
        return "";
    bool is_function = fits && strstr(symbol, "mlir::RewritePatternSet::add<") &&
                       g_str_has_suffix(symbol, "::FnPattern");
    return is_function && *symbol_at(pattern->function) ? symbol_at(pattern->function)
                                                        : symbol + strlen(TABLE);
}

/* `name` is set to what the user's globs are matched with, if there are any. */
static uint32_t rule_of(const Pattern *pattern, const Visit *visit, char **name) {
    bool fits = (pattern->context_and_flag & ~(uintptr_t)7) ==
                    (uintptr_t)visit->driver->run->mirror->forms->context &&
                pattern->debug_name.size < LONGEST_NAME;
    IrSlice given = fits ? pattern->debug_name : ir_slice("");
    const char *symbol = given.size ? "" : class_of(pattern, fits);
    if (channel_control()->choices)
        *name = given.size ? g_strndup(given.data, given.size) : g_strdup(symbol);
    return channel_rule(WIRE_STEP_PATTERN, channel_term(given), visit->op->form->name,
                        fits && pattern->benefit != IMPOSSIBLE_BENEFIT ? pattern->benefit : 0,
                        channel_word(symbol));
}

/* Its place in the table differs between versions of MLIR. */
static uintptr_t code_of(const Pattern *pattern) {
    enum { SEARCHED_SLOTS = 6 };
    void *const *table = *class_of(pattern, false) ? ((void *const *const *)pattern)[-1] : NULL;
    for (int slot = 0; table && slot < SEARCHED_SLOTS; slot++)
        if (g_str_has_suffix(symbol_at(table[slot]), "::matchAndRewrite"))
            return (uintptr_t)table[slot];
    return 0;
}

static uintptr_t call_back(FunctionRef callback, const Pattern *pattern) {
    return callback.function ? ((uintptr_t (*)(void *, const Pattern *))callback.function)(
                                   callback.context, pattern)
                             : true;
}

static void decline(Visit *visit, uint32_t reason) {
    put_numbers(visit->declined,
                NUMBERS(visit->attempt.rule, reason, MIN(visit->attempt.nanoseconds, G_MAXUINT32)));
    visit->declined_count++;
}

static void send_declined(Visit *visit, bool is_exhausted) {
    if (visit->declined_count || (is_exhausted && visit->driver->kind == DRIVER_CONVERSION))
        channel_send(
            WIRE_VISIT,
            NUMBERS(visit->op->id, visit->driver->parent, is_exhausted, visit->declined_count),
            visit->declined);
    visit->declined_count = 0;
    g_string_truncate(visit->declined, 0);
}

/* MLIR calls neither on_failure nor on_success for a pattern that an action handler has skipped. */
static void decline_if_skipped(Visit *visit) {
    if (!visit->driver->is_attempting)
        return;
    driver_stop(visit->driver, &visit->attempt);
    __atomic_store_n(&channel_control()->running_rule, 0, __ATOMIC_RELAXED);
    decline(visit, channel_word("skipped by a debug counter, or another action handler"));
}

static bool before(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    clock_pause(channel_clock());
    decline_if_skipped(visit);
    g_autofree char *name = NULL;
    visit->attempt = (Cause){.rule = rule_of(pattern, visit, &name), .op = visit->op};
    driver->pattern_code =
        choices_want_asking(channel_control(), visit->op->id) ? code_of(pattern) : 0;
    const char *objection = driver_approve(driver, &visit->attempt, name ? name : "");
    if (!objection && !is_true(call_back(visit->can_apply, pattern)))
        objection = "the driver did not try it: it may not run on its own results";
    if (objection) {
        decline(visit, channel_word(objection));
        return false;
    }
    visit->checkpoint = driver->journal ? driver->journal->len : 0;
    visit->step = 0;
    driver_start(driver, &visit->attempt);
    return true;
}

static uintptr_t succeeded(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    driver_stop(driver, &visit->attempt);
    send_declined(visit, false);
    visit->step = driver_record_success(driver, visit->attempt);
    clock_run(channel_clock());
    uint32_t parent = driver->parent;
    driver->parent = driver->kind == DRIVER_CONVERSION ? visit->step : 0;
    uintptr_t result = call_back(visit->on_success, pattern);
    driver->parent = parent;
    return result;
}

static void failed(Visit *visit, const Pattern *pattern) {
    Driver *driver = visit->driver;
    if (driver->is_attempting)
        driver_stop(driver, &visit->attempt);
    call_back(visit->on_failure, pattern);
    driver_undo(driver, visit->checkpoint);
    if (visit->step) {
        if (driver->kind == DRIVER_CONVERSION && !driver->cannot_roll_back)
            driver_record_rollback(driver, visit->op, visit->step);
    } else if (driver_failure_changed(driver, &visit->attempt)) {
        send_declined(visit, false);
        driver_record_failure(driver, visit->attempt);
    } else {
        decline(visit, driver->reason);
    }
}

/* The driver legalizes a fold's constants after the call, and may then take the fold back. */
static void undo_fold_of(Driver *driver, Node *op) {
    for (guint i = op && op->mark && driver->journal ? driver->journal->len : 0; i-- > 0;) {
        DriverNote note = g_array_index(driver->journal, DriverNote, i);
        if (note.op == op && note.fold_step) {
            driver_undo(driver, i);
            driver_record_rollback(driver, op, note.fold_step);
            return;
        }
    }
}

typedef uintptr_t Applicator(void *applicator, const Operation *op, void *rewriter,
                             FunctionRef can_apply, FunctionRef on_failure, FunctionRef on_success);

static uintptr_t match_and_rewrite(void *applicator, const Operation *op, void *rewriter,
                                   FunctionRef can_apply, FunctionRef on_failure,
                                   FunctionRef on_success) {
    Applicator *real = (Applicator *)library_addresses[SYMBOL_matchAndRewrite];
    Run *run = run_watched();
    if (!run || run->opaque || run->is_blind || !run->frame->pass_matches)
        return real(applicator, op, rewriter, can_apply, on_failure, on_success);
    Driver alone = {.run = run, .scope = run->frame->op, .own_rule = run->frame->rule};
    Driver *outer = run->driver;
    Driver *driver = run->driver = outer ? outer : &alone;
    /* The greedy driver could not make a constant of what a fold gave, so it goes on to patterns.
     */
    if (driver->open.rule && !driver->folded_in_place) {
        run_record_if_changed(run, driver->open);
        driver->open = (Cause){0};
    }
    driver->current = NULL;
    undo_fold_of(driver, mirror_find(run->mirror, op));
    Visit visit = {driver,     driver_prepare(driver, op),  can_apply, on_failure,
                   on_success, .declined = g_string_new("")};
    uintptr_t result;
    if (visit.op) {
        result =
            real(applicator, op, rewriter, (FunctionRef){(void *)before, &visit},
                 (FunctionRef){(void *)failed, &visit}, (FunctionRef){(void *)succeeded, &visit});
        decline_if_skipped(&visit);
        send_declined(&visit, !is_true(result));
        clock_run(channel_clock());
    } else {
        run->opaque++;
        result = real(applicator, op, rewriter, can_apply, on_failure, on_success);
        run->opaque--;
    }
    g_string_free(visit.declined, TRUE);
    run->driver = outer;
    return result;
}

/* The first reason is the pattern's own, and later ones come from the helpers that called it. */
static bool on_match_failure(void *const *arguments) {
    Run *run = run_watched();
    if (!run || !run->driver || !run->driver->is_attempting || run->driver->reason ||
        run->is_working)
        return false;
    CLOCK_PAUSED(channel_control());
    run->is_working = true;
    run->driver->reason =
        diagnostic_reason(arguments[1], (FunctionRef){arguments[2], arguments[3]});
    run->is_working = false;
    return false;
}

static uintptr_t walk_and_apply(const Call *call) {
    g_auto(Entry) entry = session_enter(call->registers[0], true);
    if (!entry.run || !entry.node)
        return library_forward(call);
    Driver driver = {.kind = DRIVER_PLAIN};
    driver_begin(&driver, &entry, WIRE_FRAME_WALK, "walk", "", "between rewrites");
    uintptr_t result = library_forward(call);
    driver_end(&driver, true);
    return result;
}

bool hook_patterns(void) {
    if (!library_replace(SYMBOL_matchAndRewrite, (void *)match_and_rewrite)) {
        if (HAS(matchAndRewrite) || HAS(applyPatternsGreedily) || HAS(convertPartly))
            library_lose("patterns");
        return false;
    }
    library_wrap(SYMBOL_walkAndApplyPatterns, walk_and_apply);
    library_observe(SYMBOL_greedyMatchFailure, on_match_failure);
    library_observe(SYMBOL_conversionMatchFailure, on_match_failure);
    return true;
}
