/* Makes a program stop where it would have undefined behaviour or make poison, which MLIR's own
 * runtime verification checks only for some ops on memrefs and tensors. A dialect's descriptor says
 * which op needs what, and writes it with the means below. */
#ifndef DEBUGGER_EXECUTE_GUARDS_H
#define DEBUGGER_EXECUTE_GUARDS_H

#include "debugger/execute/dialect.h"
#include "debugger/execute/emit.h"

#define GUARD_OUT_OF_BOUNDS "out-of-bounds access"
#define GUARD_WRONG_SHAPES "shapes that do not match"

typedef struct {
    bool is_original; /* else it gets only the checks */
    bool is_first;    /* no earlier call has guarded what this program came of */
    bool is_last;     /* no later call will guard what comes of this program */
    bool is_sparse;   /* the sparsifier is yet to run, and knows no assertion in a linalg op */
    /* If it is not the original: poison gets a wrong value, which shows if it reaches a result. */
    bool spoils_poison;
    bool spoils_infinities; /* so does that of `nnan` and `ninf`, which the original did without */
    bool varies_floats;     /* as in floats_vary_result */
} GuardPlan;

struct Guard {
    Emitter *emitter; /* it stands before the op */
    const Ir *ir;
    const IrOp *op;
    GuardPlan plan;
    bool has_unguarded;  /* the program has an op with OP_IS_UNGUARDED */
    bool collects;       /* what is required stops nothing, and is added to the next */
    uint32_t is_defined; /* for each lane; or 0 */
};

/* Into each function of the emitter's module. */
void guards_insert(Emitter *emitter, GuardPlan plan);

/* Those of arith.cmpi. */
typedef enum {
    GUARD_EQ,
    GUARD_NE,
    GUARD_SLT,
    GUARD_SLE,
    GUARD_SGT,
    GUARD_SGE,
    GUARD_ULT,
    GUARD_ULE,
    GUARD_UGT,
    GUARD_UGE,
} GuardPredicate;

/* Some of those of arith.cmpf. */
typedef enum {
    GUARD_SAME = 1,
    GUARD_GREATER = 2,
    GUARD_LESS = 4,
    GUARD_ORDERED = 7,
    GUARD_NOT_SAME = 13,
} GuardFloatPredicate;

/* Whether a call may stand beside the op. */
bool guard_may_call(const Guard *guard);

/* Each returns a value. `name` is that of an op of arith. */
uint32_t guard_index(Guard *guard, int64_t number);
uint32_t guard_constant_like(Guard *guard, uint32_t value, const char *number);
uint32_t guard_binary(Guard *guard, const char *name, uint32_t left, uint32_t right);
uint32_t guard_convert(Guard *guard, const char *name, uint32_t value, const char *element);
uint32_t guard_compare(Guard *guard, GuardPredicate predicate, uint32_t left, uint32_t right);
uint32_t guard_compare_floats(Guard *guard, GuardFloatPredicate predicate, uint32_t left,
                              uint32_t right);
uint32_t guard_size(Guard *guard, uint32_t buffer, unsigned dimension);
/* An operand as a signless integer, or a vector of them. 0 if it is neither. */
uint32_t guard_integer_operand(Guard *guard, uint32_t position);

/* The sizes in an attribute, as values (uint32_t). The dynamic ones are operands from `first` on.
 */
GArray *guard_sizes(Guard *guard, const char *name, uint32_t first);
static inline uint32_t guard_value(const GArray *values, guint position) {
    return g_array_index(values, uint32_t, position);
}

/* Gives each of `uses` (IrUse) that value. */
void guard_redirect(Guard *guard, const GArray *uses, uint32_t value);

/* These stop the program unless all lanes of the condition are true. */
void guard_require(Guard *guard, uint32_t condition, const char *cause);
void guard_require_that(Guard *guard, GuardPredicate predicate, uint32_t left, uint32_t right,
                        const char *cause);
/* That `wide` is the same after it is cut to `bits`, and extended with "extsi" or "extui". */
void guard_require_fit(Guard *guard, const char *extension, uint32_t wide, unsigned bits);

/* Guards that suit ops of several dialects. */
void guard_poison(Guard *guard);
void guard_division(Guard *guard);
void guard_signed_division(Guard *guard);
void guard_shift(Guard *guard);
void guard_float_to_signed(Guard *guard);
void guard_float_to_unsigned(Guard *guard);
void guard_nan_bits(Guard *guard);   /* of its last operand */
void guard_allocation(Guard *guard); /* its first operands are the dynamic sizes of its result */
void guard_dim(Guard *guard);
void guard_expansion(Guard *guard);
void guard_reshape(Guard *guard);
/* For a row's `scale`: an op that gives vscale. */
void guard_fix_vscale(Guard *guard);
/* Those of arith's flags, for its ops and their like in the llvm dialect. */
void guard_exact(Guard *guard);
void guard_overflow(Guard *guard);
void guard_not_negative(Guard *guard);
/* A check for an op with offsets and sizes. A compile may soundly make a slice outside its source
 * that is empty, or that is hoisted from where it would not have been reached. */
void guard_excuse_slice(Guard *guard);

#endif
