/* The rules that made a recording's steps, by names that hold from one recording to another. A set
 * of them is a GHashTable from a name, such as "AddIOpLowering on arith.addi", to whether
 * the rule is trusted. */
#ifndef DEBUGGER_EXECUTE_RULES_H
#define DEBUGGER_EXECUTE_RULES_H

#include "history/store/steps.h"

/* In the set of a lowering that could not be recorded, and may have applied anything. */
#define RULES_UNKNOWN "*"

GHashTable *rules_new_set(void);

/* Of a pattern, a fold or a rewrite, and else NULL. It is interned. */
const char *rules_name(const HistoryStep *step);
/* Whether the step's rule needs no second account: see OP_IS_TRUSTED. No fold is an op's
 * definition. */
bool rules_is_trusted(const HistoryStep *step);

/* For live_choose: the folds that a compile has applied, and that a lowering can do without. */
GStrv rules_list_folds(History *history);

/* A table from the name of a symbol to the set of the rules that were applied in it, by the steps
 * [first, last]. */
GHashTable *rules_by_symbol(History *history, int64_t first, int64_t last, bool with_rewrites);

/* Adds those of one symbol to `set`. */
void rules_add_symbol(GHashTable *set, GHashTable *by_symbol, const char *symbol);

/* Takes those that `others` lacks out of `set`, and returns them. NULL lacks all. */
GHashTable *rules_take(GHashTable *set, GHashTable *others);

/* Their names (const char *), sorted. */
GPtrArray *rules_list_untrusted(GHashTable *set);

static inline bool rules_have(GHashTable *set, const char *name) {
    return g_hash_table_contains(set, name) || g_hash_table_contains(set, RULES_UNKNOWN);
}

#endif
