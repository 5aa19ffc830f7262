/* All that irstep knows of a dialect stands in its descriptor, a file of dialects/: how its ops
 * are lowered, what is undefined, and how their floats may differ. */
#ifndef DEBUGGER_EXECUTE_DIALECT_H
#define DEBUGGER_EXECUTE_DIALECT_H

#include "debugger/execute/op.h"

typedef struct Emitter Emitter;
typedef struct Guard Guard;
typedef struct Sizes Sizes;

typedef enum {
    /* How its floats may differ after a sound compile. They count only for an op on floats. */
    OP_APPROXIMATES = 1 << 0,
    OP_REORDERS = 1 << 1,
    OP_ANY_ZERO = 1 << 2,    /* either sign */
    OP_FINITE_ONLY = 1 << 3, /* what it makes of an infinity or a NaN is not defined */
    OP_CANCELS = 1 << 4,     /* a small error of an operand may be all that is left */
    OP_FLOAT_TRAITS = (1 << 5) - 1,
    OP_ROUNDS_FREELY = OP_APPROXIMATES | OP_REORDERS,

    OP_LOOPS = 1 << 5,
    OP_IS_PARALLEL = 1 << 6,   /* its iterations may run in any order */
    OP_NEEDS_NATURAL = 1 << 7, /* a negative index is undefined, and no guard sees it */
    OP_SAME_SHAPES = 1 << 8,   /* its operands and results of one rank have the same sizes */

    /* Its folder must not see where its operands come from, or that they are constants. */
    OP_HIDES_OPERANDS = 1 << 9,
    OP_HIDES_CONSTANTS = 1 << 10,
    OP_HIDES_TENSORS = 1 << 11,
    OP_IS_SEALED = 1 << 12,     /* nothing may be added to its regions */
    OP_FIXES_BODY = 1 << 13,    /* a guard may be added to them, but no call */
    OP_NEEDS_SYMBOLS = 1 << 14, /* its indices must be affine symbols, which no call's result is */

    /* Its lowering is taken as its definition, since no program runs without the likes of it. */
    OP_IS_TRUSTED = 1 << 15,
    /* Its undefined behaviour is not seen, so an original may have it only at the user's word. */
    OP_IS_UNGUARDED = 1 << 16,
    /* Where this row's guard fails, that lane of the op's one result is poison. */
    OP_POISONS = 1 << 17,
    /* Its lowering goes wrong on a form that its folder removes. */
    OP_MUST_FOLD = 1 << 18,
    /* A compile may run its body in any order, and more than once for one iteration. */
    OP_IS_UNORDERED = 1 << 19,
    /* It may have a race that no guard sees, which a compile may turn into a parallel loop's. */
    OP_MAY_RACE = 1 << 20,
    /* A compile may take it that no two arguments of its function are one buffer. */
    OP_NEEDS_DISTINCT = 1 << 21,
    /* A compile may return its operand's buffer in place of a new one. */
    OP_MAY_SHARE = 1 << 22,
    /* Some bytes of its operand are floats, whose NaNs may have any bits. */
    OP_VIEWS_FLOATS = 1 << 23,
    OP_MAY_NOT_END = 1 << 24, /* a loop with no bound */
    /* Those of an op that irstep does not know. */
    OP_FOREIGN_TRAITS = OP_LOOPS | OP_MAY_RACE | OP_NEEDS_DISTINCT | OP_MAY_SHARE,
} OpTrait;

/* A lowering runs its passes in this order. The early ones spell ops out as others that can be
 * guarded. */
typedef enum {
    STAGE_NONE,
    STAGE_SHAPE,
    STAGE_TOSA,
    STAGE_ELEMENTWISE,
    STAGE_SPARSE,
    STAGE_EARLY_AFFINE,
    STAGE_SCRIPT,
    STAGE_FIRST_LATE = STAGE_SCRIPT,
    STAGE_VERIFY_TENSORS,
    STAGE_MASKS,
    STAGE_BUFFERIZE,
    STAGE_BUFFERIZATION_OPS,
    STAGE_LOOPS,
    STAGE_REALLOC,
    STAGE_AFFINE,
    STAGE_VERIFY_MEMREFS,
    STAGE_MULTI_REDUCTION,
    STAGE_TRANSFERS,
    STAGE_RESHAPE,
    STAGE_STRIDES,
    STAGE_POWERS,
    STAGE_COMPLEX,
    STAGE_SMALL_FLOATS,
    STAGE_CONTROL_FLOW,
    STAGE_MATH,
    STAGE_VECTOR,
    STAGE_SPIRV,
    STAGE_LLVM,
    STAGE_COUNT,
} DialectStage;

/* In place of passes: MLIR's runtime verification, whose options depend on its version. */
#define DIALECT_VERIFICATION "generate-runtime-verification"

/* Each row that matches an op applies to it, in their order. */
typedef struct {
    /* Names without the dialect, with spaces between. "*" is every op, and is matched too by a
     * type of the dialect's name. NULL ends the rows. */
    const char *ops;
    bool (*applies)(const Ir *ir, const IrOp *op); /* NULL: always */
    unsigned traits;                               /* OpTrait */

    /* They put assertions before the op. The first is for what a compile may soundly add, such
     * as poison, so it stops only the original. The second is for what no program may do. */
    void (*guard)(Guard *guard);
    void (*check)(Guard *guard);
    void (*tie)(Sizes *sizes, const IrOp *op); /* says which sizes must agree */
    const char *obstacle;                      /* why the op cannot be run, after "it has " */

    /* In one stage, the passes of a row with `applies` win over those of a row without. */
    DialectStage stage;
    const char *passes;
    const char *other_passes; /* a second way to do the same, or NULL */
    /* Or a change that makes the program a second account of itself: to all of it, or to the op. */
    void (*restate)(Emitter *emitter);
    void (*restate_op)(Guard *guard);
    const char *same_as;           /* for an op that no pass lowers: one that means the same */
    void (*respell)(Guard *guard); /* or it puts several such in the op's place */
    /* Makes the op suit its types once those are no longer scalable. It may replace it. */
    void (*scale)(Guard *guard);
    const char *brings;  /* the dialects, as "scf.", and the ops that the passes may make */
    const char *script;  /* ops of the transform dialect, on %root */
    const char *library; /* one of mlir-runner's, which the lowered op calls */
} DialectRow;

typedef struct {
    const char *name;
    const DialectRow *rows;
} Dialect;

extern const Dialect dialect_affine, dialect_arith, dialect_bufferization, dialect_builtin,
    dialect_cf, dialect_complex, dialect_func, dialect_index, dialect_linalg, dialect_llvm,
    dialect_math, dialect_memref, dialect_scf, dialect_shape, dialect_sparse_tensor, dialect_spirv,
    dialect_tensor, dialect_tosa, dialect_ub, dialect_vector;

/* That of an op's name, or NULL. */
const Dialect *dialect_of(const char *name);

/* The next row after `row`, or the first if that is NULL, which matches. NULL at the end. */
const DialectRow *dialect_next_row(const Ir *ir, const IrOp *op, const DialectRow *row);
/* The same by name alone, so no row with `applies` matches. */
const DialectRow *dialect_next_named_row(const char *name, const DialectRow *row);

/* Those of all the rows that match, and of its fast-math flags. */
unsigned dialect_traits(const Ir *ir, const IrOp *op);
/* The same by name alone. */
unsigned dialect_named_traits(const char *name);

/* As "<nnan,nsz>", or empty. The caller frees it. */
char *dialect_fast_math_flags(const Ir *ir, const IrOp *op);

/* The format with the fewest digits among its operands and results, or NULL. */
const FloatFormat *dialect_narrowest_float(const Ir *ir, const IrOp *op);

/* Conditions for a row. */
bool dialect_is_on_tensors(const Ir *ir, const IrOp *op);
bool dialect_is_on_small_floats(const Ir *ir, const IrOp *op);
bool dialect_has_finite_flags(const Ir *ir, const IrOp *op);
bool dialect_has_results(const Ir *ir, const IrOp *op);

/* Rows that several dialects have. */
#define DIALECT_ELEMENTWISE_ROW                                                                    \
    {"*", dialect_is_on_tensors, .stage = STAGE_ELEMENTWISE,                                       \
     .passes = "convert-elementwise-to-linalg", .brings = "linalg."}

#endif
