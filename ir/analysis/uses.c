#include "ir/analysis/uses.h"

struct IrUses {
    GHashTable *lists; /* by node */
    GArray *none;
};

static GArray *new_list(void) {
    return g_array_new(FALSE, FALSE, sizeof(IrUse));
}

GArray *ir_find_uses(const IrOp *scope, IrUseFilter filter, const void *context) {
    GArray *found = new_list();
    for (const IrOp *op = scope; op; op = ir_op_walk(scope, op))
        for (uint32_t i = 0; i < op->form->operand_count + op->form->successor_count; i++)
            if (op->refs[i] && (!filter || filter(op->refs[i], context)))
                g_array_append_vals(found, &(IrUse){op, i}, 1);
    return found;
}

const IrOp *ir_use_scope(const IrOp *op) {
    const IrOp *scope = op->form->result_count && op->block ? ir_op_parent(op) : op;
    while (scope->block && !ir_op_has(scope, WIRE_TRAIT_ISOLATED))
        scope = ir_op_parent(scope);
    return scope;
}

static bool is_node(uint32_t node, const void *wanted) {
    return node == *(const uint32_t *)wanted;
}

GArray *ir_find_uses_of(const Ir *ir, uint32_t node) {
    const IrValue *value = ir_value(ir, node);
    const IrBlock *block = ir_block(ir, node);
    if (!value && !block)
        return new_list();
    return ir_find_uses(ir_use_scope(value ? ir_value_owner(value) : block->region->op), is_node,
                        &node);
}

static void unref_list(void *list) {
    g_array_unref(list);
}

IrUses *ir_uses_new(const IrOp *scope, IrUseFilter filter, const void *context) {
    IrUses *uses = g_new(IrUses, 1);
    *uses = (IrUses){g_hash_table_new_full(NULL, NULL, NULL, unref_list), new_list()};
    g_autoptr(GArray) all = ir_find_uses(scope, filter, context);
    for (guint i = 0; i < all->len; i++) {
        IrUse use = g_array_index(all, IrUse, i);
        void *node = GUINT_TO_POINTER(use.user->refs[use.index]);
        GArray *list = g_hash_table_lookup(uses->lists, node);
        if (!list) {
            list = new_list();
            g_hash_table_insert(uses->lists, node, list);
        }
        g_array_append_val(list, use);
    }
    return uses;
}

void ir_uses_free(IrUses *uses) {
    if (!uses)
        return;
    g_hash_table_unref(uses->lists);
    g_array_unref(uses->none);
    g_free(uses);
}

const GArray *ir_uses_of(const IrUses *uses, uint32_t node) {
    const GArray *list = g_hash_table_lookup(uses->lists, GUINT_TO_POINTER(node));
    return list ? list : uses->none;
}

bool ir_uses_any_result(const IrUses *uses, const IrOp *op) {
    for (uint32_t i = 0; i < op->form->result_count; i++)
        if (ir_uses_of(uses, op->results[i].node.id)->len)
            return true;
    return false;
}
