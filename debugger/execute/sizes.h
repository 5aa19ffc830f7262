/* Works out which sizes of a function's arguments must agree, from the ops that use them. The
 * guards find what it misses. */
#ifndef DEBUGGER_EXECUTE_SIZES_H
#define DEBUGGER_EXECUTE_SIZES_H

#include "debugger/execute/dialect.h"

/* In place of a dimension: the value itself, which is an index. */
enum { SIZES_NUMBER = RUNTIME_MAX_RANK };

struct Sizes {
    const Ir *ir;
    GHashTable *parents;   /* a forest of the sizes that are tied */
    GHashTable *fixed;     /* by the root of a tree: the static size among them */
    GPtrArray *expansions; /* IrOp * */
};

typedef struct {
    int group;     /* from 0; -1 for a number that is no size */
    int64_t fixed; /* what it must be, or VALUE_DYNAMIC */
    /* If an op expands it: the product of the static parts, and a bit for each argument that is a
     * part. `has_others` says that a part is neither. */
    int64_t factor;
    uint64_t arguments;
    bool has_others;
} SizeTie;

/* SizeTie, for each dimension and then SIZES_NUMBER of each argument. */
GArray *sizes_of_arguments(const Ir *ir, const IrOp *function);
/* The same for the operands of one op, by that op alone. */
GArray *sizes_of_operands(const Ir *ir, const IrOp *op);

static inline SizeTie sizes_at(const GArray *ties, guint argument, unsigned dimension) {
    return g_array_index(ties, SizeTie, (argument * (SIZES_NUMBER + 1)) + dimension);
}

/* For a dialect's descriptor. Values are nodes. */
void sizes_tie(Sizes *sizes, uint32_t one, unsigned dimension, uint32_t other,
               unsigned other_dimension);
void sizes_tie_all(Sizes *sizes, uint32_t one, uint32_t other);
/* `letters` has a word for each operand, and a letter for each of its dimensions, as in
 * "ik kj ij". Equal letters are tied, but for "_". */
void sizes_tie_letters(Sizes *sizes, const IrOp *op, const char *letters);

/* Ties that suit ops of several dialects. */
void sizes_tie_dim(Sizes *sizes, const IrOp *op);
void sizes_tie_allocation(Sizes *sizes, const IrOp *op);
void sizes_tie_expansion(Sizes *sizes, const IrOp *op);
void sizes_tie_subscripts(Sizes *sizes, const IrOp *op);
/* Each result has the sizes of one of the last operands. */
void sizes_tie_destinations(Sizes *sizes, const IrOp *op);

#endif
