/* Dominance on the mirror, by the rules of MLIR's verifier.
 *
 * The IR may be invalid. As in MLIR, a block's edges are the successors of its last op; one that
 * leaves the region is ignored. */
#ifndef IR_ANALYSIS_DOMINANCE_H
#define IR_ANALYSIS_DOMINANCE_H

#include "ir/model.h"

/* It analyses a region when first asked about it, and lasts until the mirror changes. */
typedef struct IrDominance IrDominance;

IrDominance *ir_dominance_new(const Ir *ir);
void ir_dominance_free(IrDominance *dominance);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrDominance, ir_dominance_free)

/* A block in its region's control-flow graph and dominator tree. The arrays hold IrFlowNode. */
typedef struct IrFlowNode {
    const IrBlock *block;
    uint32_t index; /* in its region */
    bool reachable;
    GPtrArray *successors, *predecessors;
    const struct IrFlowNode *dominator; /* the immediate one; NULL at the entry or if unreachable */
    GPtrArray *dominated;               /* its children in the tree, in the region's order */
    uint32_t enter, leave; /* when a walk of the tree comes to it and is done with it */
} IrFlowNode;

const IrFlowNode *ir_flow_node(IrDominance *dominance, const IrBlock *block);

/* For two blocks of one region. Every block dominates itself, and all unreachable ones. */
bool ir_block_dominates(IrDominance *dominance, const IrBlock *upper, const IrBlock *lower);

/* For two blocks of one region: the nearest that dominates both. NULL if either is unreachable. */
const IrBlock *ir_common_dominator(IrDominance *dominance, const IrBlock *one,
                                   const IrBlock *other);

/* The blocks (IrBlock) of a shortest path from the entry of its region to `target` that does not
 * pass `avoided`. Empty if there is none. The caller unrefs it. */
GPtrArray *ir_path_avoiding(IrDominance *dominance, const IrBlock *target, const IrBlock *avoided);

/* How many ops come before `op` in its block. */
uint32_t ir_op_position(IrDominance *dominance, const IrOp *op);

/* Whether the order of ops means nothing there. */
bool ir_region_is_graph(const IrRegion *region);

/* `op`, or the op around it, that lies directly in `region`; NULL if `op` is outside it. */
const IrOp *ir_op_in_region(const IrRegion *region, const IrOp *op);

/* Whether `value`, which must be in the IR, may be an operand of `user`. */
bool ir_value_dominates(IrDominance *dominance, const IrValue *value, const IrOp *user);

/* What the verifier asks: the same, but any use in an unreachable block is exempt. */
bool ir_use_is_dominated(IrDominance *dominance, const IrValue *value, const IrOp *user);

#endif
