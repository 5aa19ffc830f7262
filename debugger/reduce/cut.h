/* A cut is one way to make IR smaller. It knows MLIR's conventions and no dialect's rules, so what
 * it makes may be invalid: the compiler decides. */
#ifndef DEBUGGER_REDUCE_CUT_H
#define DEBUGGER_REDUCE_CUT_H

#include "debugger/reduce/draft.h"

/* Where a cut applies. Each cut gives the two numbers a meaning of its own. */
typedef struct {
    uint32_t node, index;
} CutPlace;

typedef enum {
    CUT_ALONE = 1,       /* its places are alternatives, never to be cut together */
    CUT_KEEPS_ALIVE = 2, /* as for draft_mend */
    CUT_WEIGHTLESS = 4,  /* it lessens what draft_weight does not count */
} CutFlag;

typedef struct {
    const char *name; /* what it works on, for the progress line */
    /* Appends the places of one op. `table` is what `make_table` made of the whole draft, or NULL.
     */
    void (*list)(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places);
    /* `op` is the place's node. Earlier places may have changed it. False leaves any state. */
    bool (*apply)(Draft *draft, const IrOp *op, uint32_t index);
    GHashTable *(*make_table)(const Draft *draft);
    DraftFill fill;
    unsigned flags;
} Cut;

static inline void cut_add_place(GArray *places, const IrOp *op, uint32_t index) {
    g_array_append_vals(places, &(CutPlace){op->node.id, index}, 1);
}

/* The places (CutPlace), from the end of the IR to its start, so that cutting one leaves the
 * indices of the rest as they are. The caller unrefs. */
GArray *cut_list(const Cut *cut, const Draft *draft);

/* Cuts at each of the places that allows it, and mends the IR. False if that made nothing smaller,
 * and then the caller undoes it. */
bool cut_apply(const Cut *cut, Draft *draft, const CutPlace *places, size_t count);

/* Whether a discardable attribute tells passes how to compile all that is inside the op, as a
 * target does. Without it they may fail in the same words for a good reason, so no cut drops one.
 */
bool cut_is_setting(const Draft *draft, const IrOp *op, const IrNamedTerm *attribute);

/* slice.c */
extern const Cut cut_slice;
/* cut_ops.c */
extern const Cut cut_symbols, cut_ops, cut_users, cut_bypass, cut_to_constants;
/* cut_regions.c */
extern const Cut cut_regions, cut_wrappers, cut_hoist;
/* cut_blocks.c */
extern const Cut cut_branches, cut_dead_blocks, cut_jumps, cut_block_arguments;
/* cut_values.c */
extern const Cut cut_function_results, cut_function_arguments, cut_results, cut_operands;
/* cut_terms.c */
extern const Cut cut_attributes, cut_elements, cut_shapes;

#endif
