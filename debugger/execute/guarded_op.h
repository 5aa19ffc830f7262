/* An op of a program in the generic form, and the means to write a guard before it. */
#ifndef DEBUGGER_EXECUTE_GUARDED_OP_H
#define DEBUGGER_EXECUTE_GUARDED_OP_H

#include <glib.h>
#include <stdbool.h>

/* What starts the line that gives the cause, here as in MLIR's runtime verification. */
#define GUARDED_CAUSE_MARK "^ "

/* Every string lasts as long as `texts`. */
typedef struct {
    GString *out;
    const char *program;
    GStringChunk *texts;
    unsigned serial;
    const char *name, *attributes, *types;
    char *const *rest; /* the lines after its own */
    bool is_replaced;
    GStrv operands;
    const char *shape;   /* of the first operand: "4x2x", "" for rank 0, NULL for a scalar */
    const char *element; /* of the first operand */
    unsigned bits;
} GuardedOp;

const char *guarded_text(GuardedOp *guarded, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The first capture of `pattern`, or "". */
const char *guarded_find(GuardedOp *guarded, const char *pattern, const char *subject);
/* The numbers of a property that is an array<i64>. The caller frees them. */
GStrv guarded_read_array(GuardedOp *guarded, const char *name);
/* What each dimension of a transfer's vector runs along: "d1", or "0" for a broadcast. The caller
 * frees them. */
GStrv guarded_read_permutation(GuardedOp *guarded);

/* Types of the op's shape. */
const char *guarded_shaped(GuardedOp *guarded, const char *element);
const char *guarded_integers(GuardedOp *guarded, unsigned bits);

/* These write an op, and return the name of its result. */
const char *guarded_define(GuardedOp *guarded, const char *op);
#define GUARDED_EMIT(guarded, ...) guarded_define((guarded), guarded_text((guarded), __VA_ARGS__))
const char *guarded_constant(GuardedOp *guarded, const char *number, const char *type);

/* Stops the program unless each element of `condition` is true. */
void guarded_require(GuardedOp *guarded, const char *condition, const char *cause);
/* The same unless 0 <= index < bound. the op's shape must be NULL. */
void guarded_require_below(GuardedOp *guarded, const char *index, const char *bound,
                           const char *cause);

#endif
