/* The cuts that empty a region, or take ops out of one. */
#include "debugger/reduce/cut.h"

#include "ir/builder/function.h"
#include "ir/builder/rewrite.h"

static void list_regions(const Draft *draft, const IrOp *op, GHashTable *spared, GArray *places) {
    (void)draft;
    bool is_spared = g_hash_table_contains(spared, GUINT_TO_POINTER(op->node.id));
    for (uint32_t i = 0; op->block && i < op->form->region_count; i++)
        if (op->regions[i].first && (i > 0 || (*op->form->symbol && !is_spared)))
            cut_add_place(places, op, i);
}

/* A function becomes a declaration, which cannot be public. */
static bool empty_region(Draft *draft, const IrOp *op, uint32_t index) {
    while (op->regions[index].first)
        if (!ir_builder_erase_block(draft->builder, op->regions[index].first->node.id))
            return false;
    uint32_t arguments;
    uint32_t results;
    return !ir_function_counts(draft->ir, op, &arguments, &results) ||
           ir_rewrite_set_attribute(draft->builder, op->node.id, "sym_visibility", "\"private\"");
}

static bool has_setting(const Draft *draft, const IrOp *op) {
    for (uint32_t i = 0; i < op->form->attribute_count; i++)
        if (cut_is_setting(draft, op, &op->form->attributes[i]))
            return true;
    return false;
}

static void list_wrappers(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)table;
    if (!op->block || ir_op_has(op, WIRE_TRAIT_TERMINATOR) || has_setting(draft, op) ||
        (*op->form->symbol && !ir_op_has(op, WIRE_TRAIT_SYMBOL_TABLE)))
        return;
    for (uint32_t i = op->form->region_count; i-- > 0;)
        if (op->regions[i].first && op->regions[i].first == op->regions[i].last)
            cut_add_place(places, op, i);
}

/* By convention, the last operands of an op go to the last arguments of its block, and those of the
 * terminator to the last results. */
static void replace_from_end(Draft *draft, const IrValue *value, uint32_t count,
                             const IrOp *source) {
    uint32_t from_end = count - value->index;
    uint32_t operands = source->form->operand_count;
    if (from_end <= operands && source->form->operand_types[operands - from_end] == value->type)
        ir_rewrite_replace_uses(draft->builder, value->node.id, source->refs[operands - from_end]);
}

/* The ops of the region take the op's place, as if it ran once. */
static bool unwrap(Draft *draft, const IrOp *op, uint32_t index) {
    const IrBlock *block = op->regions[index].first;
    for (uint32_t i = 0; i < block->argument_count; i++)
        if (block->argument_count - i <= op->form->result_count)
            replace_from_end(draft, block->arguments[i], block->argument_count, op);
    while (block->first && !ir_op_has(block->first, WIRE_TRAIT_TERMINATOR))
        if (!ir_rewrite_move_before(draft->builder, block->first->node.id, op->node.id))
            return false;
    for (uint32_t i = 0; block->last && i < op->form->result_count; i++)
        replace_from_end(draft, &op->results[i], op->form->result_count, block->last);
    return draft_erase_op(draft, op);
}

static bool uses_only_outer_values(const Draft *draft, const IrOp *op) {
    for (const IrOp *inner = op; inner; inner = ir_op_walk(op, inner)) {
        for (uint32_t i = 0; i < inner->form->operand_count; i++) {
            const IrValue *value = ir_value(draft->ir, inner->refs[i]);
            if (!value || ir_value_block(value)->region->op == ir_op_parent(op))
                return false;
        }
    }
    return true;
}

static bool may_hoist(const Draft *draft, const IrOp *op) {
    return op->block && ir_op_parent(op) != draft_scope(op) &&
           !ir_op_has(op, WIRE_TRAIT_TERMINATOR) && uses_only_outer_values(draft, op);
}

static void list_hoists(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)table;
    if (may_hoist(draft, op))
        cut_add_place(places, op, 0);
}

static bool hoist(Draft *draft, const IrOp *op, uint32_t index) {
    (void)index;
    return may_hoist(draft, op) &&
           ir_rewrite_move_before(draft->builder, op->node.id, ir_op_parent(op)->node.id);
}

const Cut cut_regions = {"regions", list_regions, empty_region, .make_table = draft_spared_ops};
const Cut cut_wrappers = {"nests", list_wrappers, unwrap, .flags = CUT_KEEPS_ALIVE};
const Cut cut_hoist = {.name = "nested ops", .list = list_hoists, .apply = hoist};
