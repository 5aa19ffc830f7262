/* A dialect-neutral mirror of the IR at one step.
 *
 * Everything here is read-only: a mirror changes only through ir/apply.h, and pointers into it
 * last until then. Keep node numbers to refer to things across steps. */
#ifndef IR_MODEL_H
#define IR_MODEL_H

#include "ir/edit.h"
#include "ir/terms.h"

typedef struct Ir Ir;
typedef struct IrOp IrOp;
typedef struct IrBlock IrBlock;

typedef enum { IR_NODE_OP, IR_NODE_BLOCK, IR_NODE_VALUE } IrNodeKind;

typedef struct {
    uint32_t id;
    uint8_t kind; /* IrNodeKind */
    bool erased;
} IrNode;

typedef struct {
    IrNode node;
    const char *name; /* without "%"; "r#1" is the second result of the group %r */
    IrNode *owner;    /* an op or a block; NULL for a value that is used but not in the IR */
    uint32_t index;
    uint32_t type;        /* a term */
    uint32_t replacement; /* the first value that takes its place, or 0 */
} IrValue;

typedef struct {
    IrOp *op;
    IrBlock *first, *last;
} IrRegion;

struct IrBlock {
    IrNode node;
    IrRegion *region;
    IrBlock *previous, *next;
    IrOp *first, *last;
    const char *name; /* without "^" */
    IrValue **arguments;
    uint32_t argument_count;
    uint32_t filled; /* a step that moved all the ops that it then had into it, or 0 */
};

struct IrOp {
    IrNode node;
    IrBlock *block; /* NULL for a root */
    IrOp *previous, *next;
    const IrForm *form;   /* it has the counts of the next three */
    const uint32_t *refs; /* the operands' nodes, then the successors'; 0 for a null one */
    IrValue *results;
    IrRegion *regions;
    IrLocation location;
    IrStamp stamp;  /* `touched` may lag; ir_op_stamp has the true one */
    uint32_t flags; /* WireOpFlag */
};

/* `terms` must outlive the mirror. */
Ir *ir_new(IrTerms *terms);
void ir_free(Ir *ir);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ir, ir_free)

IrTerms *ir_terms(const Ir *ir);
size_t ir_op_count(const Ir *ir);

/* Roots are chained by `next`. There is more than one only inside a run on auxiliary IR. */
const IrOp *ir_first_root(const Ir *ir);

/* NULL unless that node is in the IR. */
const IrOp *ir_op(const Ir *ir, uint32_t id);
const IrBlock *ir_block(const Ir *ir, uint32_t id);
const IrValue *ir_value(const Ir *ir, uint32_t id);

/* These also find what was erased but is still referred to; only its name and type are left. */
const IrValue *ir_referenced_value(const Ir *ir, uint32_t id);
const IrBlock *ir_referenced_block(const Ir *ir, uint32_t id);

static inline const IrOp *ir_op_parent(const IrOp *op) {
    return op->block ? op->block->region->op : NULL;
}

static inline IrStamp ir_op_stamp(const IrOp *op) {
    IrStamp stamp = op->stamp;
    stamp.touched = MAX(stamp.touched, op->block ? op->block->filled : 0);
    return stamp;
}

static inline uint32_t ir_op_successor(const IrOp *op, uint32_t index) {
    return op->refs[op->form->operand_count + index];
}

static inline bool ir_op_has(const IrOp *op, WireTrait trait) {
    return (op->form->traits & trait) != 0;
}

/* For a value in the IR: the op that defines it, or NULL for a block argument. */
const IrOp *ir_value_op(const IrValue *value);
/* The same, but for a block argument the op that holds its block. */
const IrOp *ir_value_owner(const IrValue *value);
/* For a value in the IR: the block that it belongs to, or that holds its op. */
const IrBlock *ir_value_block(const IrValue *value);

/* Whether `op` is `ancestor` or lies inside it. */
bool ir_op_contains(const IrOp *ancestor, const IrOp *op);

/* The op after `op` in a pre-order walk of `scope`, or NULL. It needs no stack. */
const IrOp *ir_op_walk(const IrOp *scope, const IrOp *op);
/* The same, but not into the regions of `op`. */
const IrOp *ir_op_walk_over(const IrOp *scope, const IrOp *op);

#endif
