#include "ir/print/tally.h"

struct IrTally {
    GHashTable *members;
    GHashTable *inside; /* by op or block: how many members it holds, at any depth */
};

IrTally *ir_tally_new(void) {
    IrTally *tally = g_new(IrTally, 1);
    *tally = (IrTally){g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    return tally;
}

void ir_tally_free(IrTally *tally) {
    g_hash_table_unref(tally->members);
    g_hash_table_unref(tally->inside);
    g_free(tally);
}

static size_t inside(const IrTally *tally, const IrNode *node) {
    return GPOINTER_TO_SIZE(g_hash_table_lookup(tally->inside, GUINT_TO_POINTER(node->id)));
}

static void count_inside(IrTally *tally, const IrNode *node) {
    g_hash_table_insert(tally->inside, GUINT_TO_POINTER(node->id),
                        GSIZE_TO_POINTER(inside(tally, node) + 1));
}

void ir_tally_add(IrTally *tally, const IrOp *op) {
    if (!g_hash_table_add(tally->members, GUINT_TO_POINTER(op->node.id)))
        return;
    for (; op->block; op = ir_op_parent(op)) {
        count_inside(tally, &op->block->node);
        count_inside(tally, &ir_op_parent(op)->node);
    }
}

size_t ir_tally_size(const IrTally *tally) {
    return g_hash_table_size(tally->members);
}

static size_t before_op_in_block(const IrTally *tally, const IrOp *op) {
    size_t all = inside(tally, &op->block->node);
    size_t count = 0;
    for (const IrOp *each = op->block->first; each != op && count < all; each = each->next)
        count += ir_set_has(tally->members, each->node.id) + inside(tally, &each->node);
    return count;
}

/* In the op that has `region`, up to `block` of that region, or to its start if that is NULL. */
static size_t before_block_in_op(const IrTally *tally, const IrRegion *region,
                                 const IrBlock *block) {
    const IrOp *op = region->op;
    size_t all = inside(tally, &op->node);
    size_t count = 0;
    for (const IrRegion *each = op->regions; each < region + (block != NULL); each++)
        for (const IrBlock *other = each->first; other && other != block && count < all;
             other = other->next)
            count += inside(tally, &other->node);
    return count + ir_set_has(tally->members, op->node.id);
}

size_t ir_tally_before(const IrTally *tally, const IrStyle *style, IrPlace place, bool inclusive) {
    const IrOp *op = place.op ? place.op : place.block->region->op;
    size_t count;
    if (!place.op)
        count = before_block_in_op(tally, place.block->region, place.block);
    else if (place.piece == 0)
        count = inclusive && ir_set_has(tally->members, op->node.id);
    else if (place.piece < ir_style_region_count(style, op))
        count = before_block_in_op(tally, ir_style_region(style, op, place.piece, NULL), NULL);
    else
        count = ir_set_has(tally->members, op->node.id) + inside(tally, &op->node);
    for (; op->block; op = ir_op_parent(op))
        count +=
            before_op_in_block(tally, op) + before_block_in_op(tally, op->block->region, op->block);
    return count;
}
