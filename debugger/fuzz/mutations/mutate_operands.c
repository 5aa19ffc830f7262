/* The mutations of what an op uses, and of where it stands. */
#include "debugger/fuzz/mutations/mutation.h"
#include "debugger/reduce/cut.h"
#include "ir/builder/function.h"
#include "ir/builder/rewrite.h"

static void add_if_typed(GPtrArray *values, const IrValue *value, uint32_t type) {
    if (!type || value->type == type)
        g_ptr_array_add(values, (void *)value);
}

GPtrArray *mutator_visible_values(const IrOp *user, uint32_t type) {
    GPtrArray *values = g_ptr_array_new();
    for (const IrOp *scope = draft_scope(user); user != scope; user = ir_op_parent(user)) {
        for (const IrOp *op = user->previous; op; op = op->previous)
            for (uint32_t i = 0; i < op->form->result_count; i++)
                add_if_typed(values, &op->results[i], type);
        const IrBlock *blocks[] = {user->block, user->block->region->first};
        for (size_t k = blocks[0] == blocks[1]; k < G_N_ELEMENTS(blocks); k++)
            for (uint32_t i = 0; i < blocks[k]->argument_count; i++)
                add_if_typed(values, blocks[k]->arguments[i], type);
    }
    return values;
}

bool mutate_operand(Mutator *mutator, const IrOp *op) {
    if (!op->form->operand_count)
        return false;
    guint index = chance_below(mutator->chance, op->form->operand_count);
    uint32_t type = op->form->operand_types[index];
    g_autoptr(GPtrArray) values = mutator_visible_values(op, type);
    const IrValue *other = chance_pick(mutator->chance, values);
    uint32_t value = other && chance_of(mutator->chance, 75)
                         ? other->node.id
                         : draft_stand_in(mutator->draft, op, type, DRAFT_ARGUMENT);
    return value && value != op->refs[index] &&
           ir_rewrite_set_use(mutator->draft->builder, op->node.id, index, value);
}

bool mutate_swap_operands(Mutator *mutator, const IrOp *op) {
    guint one = chance_below(mutator->chance, op->form->operand_count);
    guint other = chance_below(mutator->chance, op->form->operand_count);
    if (one == other || op->form->operand_types[one] != op->form->operand_types[other])
        return false;
    uint32_t first = op->refs[one];
    return ir_rewrite_set_use(mutator->draft->builder, op->node.id, one, op->refs[other]) &&
           ir_rewrite_set_use(mutator->draft->builder, op->node.id, other, first);
}

/* One operand, or for the sake of the op's folder all of them. */
bool mutate_to_constants(Mutator *mutator, const IrOp *op) {
    guint chosen = chance_below(mutator->chance, op->form->operand_count);
    bool takes_all = chance_of(mutator->chance, 30);
    bool has_changed = false;
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        uint32_t constant = takes_all || i == chosen
                                ? mutator_add_constant(mutator, op, op->form->operand_types[i])
                                : 0;
        has_changed |=
            constant && ir_rewrite_set_use(mutator->draft->builder, op->node.id, i, constant);
    }
    return has_changed;
}

bool mutator_return_value(Mutator *mutator, const IrValue *value) {
    Draft *draft = mutator->draft;
    const IrOp *function = ir_value_block(value)->region->op;
    if (!*function->form->symbol)
        return false;
    g_autoptr(GPtrArray) users = ir_function_users(draft->ir, function);
    IrBuilderMark mark = ir_builder_mark(draft->builder);
    if (!users->len && ir_function_add_result(draft->builder, function, value->node.id))
        return true;
    ir_builder_undo(draft->builder, mark);
    return false;
}

bool mutate_return(Mutator *mutator, const IrOp *op) {
    guint index = chance_below(mutator->chance, op->form->result_count);
    return op->form->result_count && mutator_return_value(mutator, &op->results[index]);
}

/* Before any op of its function, however deep. */
bool mutate_move(Mutator *mutator, const IrOp *op) {
    const IrOp *scope = draft_scope(op);
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    for (const IrOp *other = scope; (other = mutator_walk(mutator, scope, other));)
        if (other != op->next && !ir_op_contains(op, other) && draft_scope(other) == scope)
            g_ptr_array_add(places, (void *)other);
    const IrOp *place = chance_pick(mutator->chance, places);
    return place && scope != mutator->draft->root && !ir_op_has(op, WIRE_TRAIT_TERMINATOR) &&
           ir_rewrite_move_before(mutator->draft->builder, op->node.id, place->node.id);
}

/* The reducer's cuts are mutations too. */
bool mutate_cut(Mutator *mutator, const IrOp *op) {
    static const Cut *const cuts[] = {
        &cut_ops,        &cut_users,    &cut_bypass,  &cut_regions,          &cut_wrappers,
        &cut_attributes, &cut_operands, &cut_results, &cut_function_results, &cut_branches};
    const Cut *cut = CHANCE_AMONG(mutator->chance, cuts);
    g_autoptr(GArray) places = cut_list(cut, mutator->draft);
    guint start = chance_below(mutator->chance, places->len);
    for (guint i = 0; i < places->len; i++) {
        const CutPlace *place = &g_array_index(places, CutPlace, (start + i) % places->len);
        if (place->node == op->node.id)
            return cut_apply(cut, mutator->draft, place, 1);
    }
    return false;
}

static bool has_same_arguments(const IrBlock *one, const IrBlock *other) {
    bool is_same = one->argument_count == other->argument_count;
    for (uint32_t i = 0; is_same && i < one->argument_count; i++)
        is_same = one->arguments[i]->type == other->arguments[i]->type;
    return is_same;
}

/* It makes loops, and blocks that nothing reaches. */
bool mutate_successor(Mutator *mutator, const IrOp *op) {
    const IrOp *branch = op->block->last;
    if (!branch->form->successor_count)
        return false;
    guint index = chance_below(mutator->chance, branch->form->successor_count);
    const IrBlock *old = ir_block(mutator->draft->ir, ir_op_successor(branch, index));
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    for (const IrBlock *block = op->block->region->first->next; old && block; block = block->next)
        if (block != old && has_same_arguments(block, old))
            g_ptr_array_add(blocks, (void *)block);
    const IrBlock *target = chance_pick(mutator->chance, blocks);
    return target && ir_rewrite_set_use(mutator->draft->builder, branch->node.id,
                                        branch->form->operand_count + index, target->node.id);
}

/* Tests make and use values with ops that mean nothing, which no function can be run with.
 * Arguments and results take their place. */
bool mutate_drop_unregistered(Mutator *mutator, const IrOp *root) {
    bool has_changed = false;
    for (const IrOp *op = root, *next; op; op = next) {
        next = ir_op_walk(root, op);
        if (ir_op_has(op, WIRE_TRAIT_UNREGISTERED) && !op->form->region_count && op->next)
            has_changed |= draft_erase_op(mutator->draft, op);
    }
    return has_changed && draft_mend(mutator->draft, DRAFT_ARGUMENT, true);
}
