#include "ir/model.h"

#include "ir/store.h"

Ir *ir_new(IrTerms *terms) {
    Ir *ir = g_new0(Ir, 1);
    ir->terms = terms;
    ir->pages = g_ptr_array_new_with_free_func(g_free);
    ir->writes = g_array_new(FALSE, FALSE, sizeof(IrWrite));
    ir->marks = g_array_new(FALSE, FALSE, sizeof(IrMark));
    ir_edit_reader_init(&ir->reader);
    return ir;
}

void ir_free(Ir *ir) {
    if (!ir)
        return;
    ir_arena_release(&ir->arena, (IrArena){0});
    g_ptr_array_unref(ir->pages);
    g_array_unref(ir->writes);
    g_array_unref(ir->marks);
    ir_edit_reader_clear(&ir->reader);
    g_free(ir);
}

IrTerms *ir_terms(const Ir *ir) {
    return ir->terms;
}

size_t ir_op_count(const Ir *ir) {
    return ir->op_count;
}

const IrOp *ir_first_root(const Ir *ir) {
    return ir->first_root;
}

const IrOp *ir_op(const Ir *ir, uint32_t id) {
    return ir_store_live(ir, id, IR_NODE_OP);
}

const IrBlock *ir_block(const Ir *ir, uint32_t id) {
    return ir_store_live(ir, id, IR_NODE_BLOCK);
}

const IrValue *ir_value(const Ir *ir, uint32_t id) {
    return ir_store_live(ir, id, IR_NODE_VALUE);
}

const IrValue *ir_referenced_value(const Ir *ir, uint32_t id) {
    const IrNode *node = ir_store_node(ir, id);
    return node && node->kind == IR_NODE_VALUE ? (const void *)node : NULL;
}

const IrBlock *ir_referenced_block(const Ir *ir, uint32_t id) {
    const IrNode *node = ir_store_node(ir, id);
    return node && node->kind == IR_NODE_BLOCK ? (const void *)node : NULL;
}

const IrOp *ir_value_op(const IrValue *value) {
    return value->owner->kind == IR_NODE_OP ? (const void *)value->owner : NULL;
}

const IrBlock *ir_value_block(const IrValue *value) {
    const IrOp *op = ir_value_op(value);
    return op ? op->block : (const void *)value->owner;
}

const IrOp *ir_value_owner(const IrValue *value) {
    const IrOp *op = ir_value_op(value);
    return op ? op : ir_value_block(value)->region->op;
}

bool ir_op_contains(const IrOp *ancestor, const IrOp *op) {
    while (op && op != ancestor)
        op = ir_op_parent(op);
    return op != NULL;
}

/* The first op in `block` or a later block, in region `region` of `op` or a later region. */
static const IrOp *first_op_from(const IrOp *op, size_t region, const IrBlock *block) {
    for (;;) {
        for (; block; block = block->next)
            if (block->first)
                return block->first;
        if (++region >= op->form->region_count)
            return NULL;
        block = op->regions[region].first;
    }
}

const IrOp *ir_op_walk_over(const IrOp *scope, const IrOp *op) {
    for (; op != scope && op->block; op = ir_op_parent(op)) {
        if (op->next)
            return op->next;
        const IrRegion *region = op->block->region;
        const IrOp *next =
            first_op_from(region->op, (size_t)(region - region->op->regions), op->block->next);
        if (next)
            return next;
    }
    return NULL;
}

const IrOp *ir_op_walk(const IrOp *scope, const IrOp *op) {
    const IrOp *inner = op->form->region_count ? first_op_from(op, 0, op->regions[0].first) : NULL;
    return inner ? inner : ir_op_walk_over(scope, op);
}
