/* The rules that made a recording's steps, by names that hold from one recording to another. A set
 * of them is a GHashTable from a name, such as "AddIOpLowering on arith.addi", to that op's. */
#ifndef DEBUGGER_EXECUTE_RULES_H
#define DEBUGGER_EXECUTE_RULES_H

#include "history/store/steps.h"

/* In the set of a lowering that could not be recorded, and may have applied anything. */
#define RULES_UNKNOWN "*"

GHashTable *rules_new_set(void);

/* Of a pattern or a rewrite, and else NULL. Folders have no name: program_hide_operands keeps them
 * from a lowering. The caller frees it. */
char *rules_name(const HistoryStep *step);

/* A table from the name of a symbol to the set of the rules that were applied in it, by the steps
 * [first, last]. */
GHashTable *rules_by_symbol(History *history, int64_t first, int64_t last, bool with_rewrites);

/* Adds those of one symbol to `set`. */
void rules_add_symbol(GHashTable *set, GHashTable *by_symbol, const char *symbol);

static inline bool rules_have(GHashTable *set, const char *name) {
    return g_hash_table_contains(set, name) || g_hash_table_contains(set, RULES_UNKNOWN);
}

#endif
