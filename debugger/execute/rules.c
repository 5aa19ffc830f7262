#include "debugger/execute/rules.h"

#include "debugger/execute/dialect.h"

/* Its strings are interned: there are only as many as the compiler has rules. */
GHashTable *rules_new_set(void) {
    return g_hash_table_new(g_str_hash, g_str_equal);
}

const char *rules_name(const HistoryStep *step) {
    WireStepKind kind = step->rule.kind;
    if (step->result != HISTORY_APPLIED || step->frame.auxiliary ||
        (kind != WIRE_STEP_PATTERN && kind != WIRE_STEP_REWRITE && kind != WIRE_STEP_FOLD))
        return NULL;
    g_autofree char *name = kind == WIRE_STEP_FOLD
                                ? g_strconcat("the fold of ", step->rule.op_name, NULL)
                                : history_step_title(step);
    return g_intern_string(name);
}

bool rules_is_trusted(const HistoryStep *step) {
    return step->rule.kind == WIRE_STEP_FOLD
               ? dialect_of(step->rule.op_name) == &dialect_builtin
               : dialect_named_traits(step->rule.op_name) & OP_IS_TRUSTED;
}

GStrv rules_list_folds(History *history) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    size_t bytes = 0;
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++) {
        if (rule.kind != WIRE_STEP_FOLD || !rule.applied ||
            (dialect_named_traits(rule.op_name) & OP_MUST_FOLD))
            continue;
        g_autofree char *name = g_strconcat("fold of ", rule.op_name, NULL);
        if ((bytes += strlen(name) + 1) < WIRE_GLOB_BYTES)
            g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

static void unref_set(void *set) {
    g_hash_table_unref(set);
}

GHashTable *rules_by_symbol(History *history, int64_t first, int64_t last, bool with_rewrites) {
    GHashTable *by_symbol = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, unref_set);
    HistoryStep step;
    for (int64_t number = first; number <= last && history_step(history, number, &step); number++) {
        const char *name = rules_name(&step);
        if (!name || (!with_rewrites && step.rule.kind == WIRE_STEP_REWRITE))
            continue;
        if (!g_hash_table_contains(by_symbol, step.symbol))
            g_hash_table_insert(by_symbol, g_strdup(step.symbol), rules_new_set());
        g_hash_table_insert(g_hash_table_lookup(by_symbol, step.symbol), (char *)name,
                            GINT_TO_POINTER(rules_is_trusted(&step)));
    }
    return by_symbol;
}

static void add_rule(void *name, void *is_trusted, void *set) {
    g_hash_table_insert(set, name, is_trusted);
}

void rules_add_symbol(GHashTable *set, GHashTable *by_symbol, const char *symbol) {
    GHashTable *own = g_hash_table_lookup(by_symbol, symbol);
    if (own)
        g_hash_table_foreach(own, add_rule, set);
}

GHashTable *rules_take(GHashTable *set, GHashTable *others) {
    GHashTable *taken = rules_new_set();
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (void *name, *is_trusted; g_hash_table_iter_next(&each, &name, &is_trusted);) {
        if (others && rules_have(others, name))
            continue;
        g_hash_table_insert(taken, name, is_trusted);
        g_hash_table_iter_remove(&each);
    }
    return taken;
}

static int by_text(const void *one, const void *other) {
    return strcmp(*(char *const *)one, *(char *const *)other);
}

GPtrArray *rules_list_untrusted(GHashTable *set) {
    GPtrArray *names = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, set);
    for (void *name, *is_trusted; g_hash_table_iter_next(&each, &name, &is_trusted);)
        if (!is_trusted)
            g_ptr_array_add(names, name);
    g_ptr_array_sort(names, by_text);
    return names;
}
