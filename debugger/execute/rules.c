#include "debugger/execute/rules.h"

/* Its strings are interned: there are only as many as the compiler has rules. */
GHashTable *rules_new_set(void) {
    return g_hash_table_new(g_str_hash, g_str_equal);
}

char *rules_name(const HistoryStep *step) {
    return step->result == HISTORY_APPLIED && !step->frame.auxiliary &&
                   (step->rule.kind == WIRE_STEP_PATTERN || step->rule.kind == WIRE_STEP_REWRITE)
               ? history_step_title(step)
               : NULL;
}

static void unref_set(void *set) {
    g_hash_table_unref(set);
}

GHashTable *rules_by_symbol(History *history, int64_t first, int64_t last, bool with_rewrites) {
    GHashTable *by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_set);
    HistoryStep step;
    for (int64_t number = first; number <= last && history_step(history, number, &step); number++) {
        g_autofree char *name = rules_name(&step);
        if (!name || (!with_rewrites && step.rule.kind == WIRE_STEP_REWRITE))
            continue;
        if (!g_hash_table_contains(by_symbol, step.symbol))
            g_hash_table_insert(by_symbol, g_strdup(step.symbol), rules_new_set());
        g_hash_table_insert(g_hash_table_lookup(by_symbol, step.symbol),
                            (char *)g_intern_string(name),
                            (char *)g_intern_string(step.rule.op_name));
    }
    return by_symbol;
}

static void add_rule(void *name, void *op, void *set) {
    g_hash_table_insert(set, name, op);
}

void rules_add_symbol(GHashTable *set, GHashTable *by_symbol, const char *symbol) {
    GHashTable *own = g_hash_table_lookup(by_symbol, symbol);
    if (own)
        g_hash_table_foreach(own, add_rule, set);
}
