/* All breaches of the rules that hold for every dialect. MLIR's verifier stops at the first. */
#ifndef IR_ANALYSIS_VIOLATIONS_H
#define IR_ANALYSIS_VIOLATIONS_H

#include "ir/analysis/dominance.h"

typedef enum {
    IR_DANGLING_OPERAND, /* null, or a value that is not in the IR */
    IR_UNDOMINATED_OPERAND,
    IR_OPERAND_ACROSS_ISOLATION,
    IR_MISSING_TERMINATOR,
    IR_MISPLACED_TERMINATOR,
    IR_FOREIGN_SUCCESSOR, /* in another region, or not in the IR */
    IR_ENTRY_SUCCESSOR,
} IrViolationKind;

typedef struct {
    IrViolationKind kind;
    const IrOp *op;       /* for a missing terminator, the op that holds the block */
    const IrBlock *block; /* for a missing terminator only */
    uint32_t index;       /* of the operand or the successor */
} IrViolation;

/* Appends (IrViolation) those of `op` and of its blocks, but not of the ops in them. */
void ir_find_violations(const Ir *ir, IrDominance *dominance, const IrOp *op, GArray *found);

/* The innermost isolated op around `user`, if `value` is defined outside it; or NULL. */
const IrOp *ir_isolating_op(const IrValue *value, const IrOp *user);

#endif
