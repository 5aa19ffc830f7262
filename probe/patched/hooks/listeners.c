/* What a rewriter announces. The greedy driver and a conversion are their rewriters' listeners, and
 * the probe hooks their methods. A rewriter with no listener gets one of the probe's own. */
#include "probe/patched/hooks/hooks.h"

enum {
    MOST_REASONS = 1 << 20, /* each leaves its text in the diagnostic that it is written to */
    LISTENER_SLOTS = 16,
    REWRITER_LISTENER = 1, /* the kind that hears more than a builder's does */
};

/* The arguments are the listener, a location and a function_ref. */
static void explain(void *context, Bytes *out) {
    static DiagnosticWords scratch;
    static size_t reasons;
    void *const *with = context;
    if (!layout.notes_word || ++reasons > MOST_REASONS)
        return;
    scratch.diagnostic.location = with[1];
    scratch.diagnostic.severity = WIRE_REMARK;
    scratch.diagnostic.arguments.count = 0;
    ((void (*)(void *, Diagnostic *))with[2])(with[3], &scratch.diagnostic);
    diagnostic_print(&scratch.diagnostic, out);
}

/* Defines an observer for each of the two drivers, and a method for the probe's own listener. */
#define ANNOUNCEMENT(name, ...)                                                                    \
    static inline bool name##_for(void *const *with, DriverKind kind) {                            \
        Driver *driver = driver_hearing();                                                         \
        if (driver && driver->kind == kind) {                                                      \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        return false;                                                                              \
    }                                                                                              \
    static bool name##_greedily(void *const *with) {                                               \
        return name##_for(with, DRIVER_GREEDY);                                                    \
    }                                                                                              \
    G_GNUC_UNUSED static bool name##_in_conversion(void *const *with) {                            \
        return name##_for(with, DRIVER_CONVERSION);                                                \
    }                                                                                              \
    static void name##_method(void *self, void *first, void *second, void *third) {                \
        name##_for((void *[]){self, first, second, third}, DRIVER_PLAIN);                          \
    }

ANNOUNCEMENT(hear_op, driver_hear_op(driver, with[1]))
ANNOUNCEMENT(hear_block, driver_hear_block(driver, with[1]))
ANNOUNCEMENT(hear_change, if (driver->hears_rewriter) driver_hear_change(driver, with[1]))
ANNOUNCEMENT(hear_replacement,
             driver_hear_replacement(driver, with[1], &(Replacements){with + 2, read_value_range}))
ANNOUNCEMENT(hear_failure, driver_hear_failure(driver, explain, (void *)with))

#define METHOD(symbol, name) {SYMBOL_##symbol, name##_greedily, (void *)name##_method}

static const struct {
    Symbol symbol;
    Observer *observer;
    void *method;
} METHODS[] = {
    METHOD(greedyOpInserted, hear_op),        METHOD(greedyOpErased, hear_op),
    METHOD(greedyBlockInserted, hear_block),  METHOD(greedyBlockErased, hear_block),
    METHOD(greedyOpModified, hear_change),    METHOD(greedyOpReplaced, hear_replacement),
    METHOD(greedyMatchFailure, hear_failure),
};

static struct {
    void **table;
    int kind;
    void *slots[TABLE_HEADER + LISTENER_SLOTS];
} listener;

static void ignore(void) {}

/* The greedy driver's table tells which method has which place. */
static void make_listener(void *const *theirs) {
    void **table = listener.slots + TABLE_HEADER;
    memcpy((void *)listener.slots, (const void *)(theirs - TABLE_HEADER),
           TABLE_HEADER * sizeof(void *));
    for (int slot = 0; slot < LISTENER_SLOTS; slot++)
        table[slot] = (void *)ignore;
    for (size_t i = 0; i < G_N_ELEMENTS(METHODS); i++) {
        int slot = library_slot(theirs, METHODS[i].symbol);
        if (slot < 1 || slot >= LISTENER_SLOTS)
            return;
        table[slot] = METHODS[i].method;
        /* The one before it takes a replacing op, and passes on its results. */
        if (METHODS[i].symbol == SYMBOL_greedyOpReplaced)
            table[slot - 1] = theirs[slot - 1];
    }
    listener.table = table;
    listener.kind = REWRITER_LISTENER;
}

void *listener_of_our_own(void) {
    return listener.table ? &listener : NULL;
}

bool hook_listeners(void) {
    if (HAS(greedyTable))
        make_listener((void *const *)library.addresses[SYMBOL_greedyTable] + TABLE_HEADER);
    bool hears_all = true;
    for (size_t i = 0; i < G_N_ELEMENTS(METHODS); i++)
        hears_all &= library_observe(METHODS[i].symbol, METHODS[i].observer) ||
                     METHODS[i].symbol == SYMBOL_greedyMatchFailure;
    library_observe(SYMBOL_greedyListErased, hear_op_greedily);
    library.abilities.hears_conversions =
        library_observe(SYMBOL_conversionOpInserted, hear_op_in_conversion);
    library_observe(SYMBOL_conversionMatchFailure, hear_failure_in_conversion);
    return hears_all && !library_misses(SYMBOL_greedyListErased);
}
