/* Def-use: the ops that use a value, or branch to a block. The mirror keeps no use lists, which
 * every edit would have to pay for, so finding them costs a walk of a scope. They point into the
 * mirror, and hold until it changes. */
#ifndef IR_ANALYSIS_USES_H
#define IR_ANALYSIS_USES_H

#include "ir/model.h"

typedef struct {
    const IrOp *user;
    uint32_t index; /* in user->refs: an operand's number, or past the operands for a successor */
} IrUse;

/* Whether the uses of a value or a block are wanted. NULL wants all. */
typedef bool (*IrUseFilter)(uint32_t node, const void *context);

/* The uses (IrUse) by `scope` and the ops inside it, in the order of the IR. The caller unrefs. */
GArray *ir_find_uses(const IrOp *scope, IrUseFilter filter, const void *context);

/* The op that holds each valid use of what `op` defines: its results, its blocks, their
 * arguments. */
const IrOp *ir_use_scope(const IrOp *op);

/* Those of one value or block, within that scope. Empty if the node is not in the IR. */
GArray *ir_find_uses_of(const Ir *ir, uint32_t node);

/* An index, for many questions about one state of the IR. */
typedef struct IrUses IrUses;

IrUses *ir_uses_new(const IrOp *scope, IrUseFilter filter, const void *context);
void ir_uses_free(IrUses *uses);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrUses, ir_uses_free)

/* IrUse, in the order of the IR. Never NULL. */
const GArray *ir_uses_of(const IrUses *uses, uint32_t node);

/* Whether a result of `op` has a use. */
bool ir_uses_any_result(const IrUses *uses, const IrOp *op);

#endif
