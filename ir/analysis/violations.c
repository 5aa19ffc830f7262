#include "ir/analysis/violations.h"

const IrOp *ir_isolating_op(const IrValue *value, const IrOp *user) {
    const IrBlock *home = ir_value_block(value);
    while (user->block && !(home && user->block->region == home->region)) {
        const IrRegion *region = user->block->region;
        user = region->op;
        if (ir_op_has(user, WIRE_TRAIT_ISOLATED))
            return home && ir_op_in_region(region, home->region->op) ? NULL : user;
    }
    return NULL;
}

static void add(GArray *found, IrViolation violation) {
    g_array_append_val(found, violation);
}

static void check_operands(const Ir *ir, IrDominance *dominance, const IrOp *op, GArray *found) {
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        const IrValue *value = ir_value(ir, op->refs[i]);
        if (!value)
            add(found, (IrViolation){IR_DANGLING_OPERAND, op, NULL, i});
        else if (ir_isolating_op(value, op))
            add(found, (IrViolation){IR_OPERAND_ACROSS_ISOLATION, op, NULL, i});
        else if (!ir_use_is_dominated(dominance, value, op))
            add(found, (IrViolation){IR_UNDOMINATED_OPERAND, op, NULL, i});
    }
}

static void check_successors(const Ir *ir, const IrOp *op, GArray *found) {
    if (op->next && (op->form->successor_count || ir_op_has(op, WIRE_TRAIT_TERMINATOR)))
        add(found, (IrViolation){IR_MISPLACED_TERMINATOR, op, NULL, 0});
    for (uint32_t i = 0; i < op->form->successor_count; i++) {
        const IrBlock *target = ir_block(ir, ir_op_successor(op, i));
        if (!target || target->region != op->block->region)
            add(found, (IrViolation){IR_FOREIGN_SUCCESSOR, op, NULL, i});
        else if (!target->previous)
            add(found, (IrViolation){IR_ENTRY_SUCCESSOR, op, NULL, i});
    }
}

/* An unregistered op might have any trait. A misplaced terminator is reported as that. */
static bool lacks_terminator(const IrBlock *block) {
    const IrRegion *region = block->region;
    if (region->first == region->last &&
        ir_op_has(region->op, WIRE_TRAIT_NO_TERMINATOR | WIRE_TRAIT_UNREGISTERED))
        return false;
    if (block->last && ir_op_has(block->last, WIRE_TRAIT_UNREGISTERED))
        return false;
    const IrOp *op = block->last;
    while (op && !ir_op_has(op, WIRE_TRAIT_TERMINATOR))
        op = op->previous;
    return !op;
}

void ir_find_violations(const Ir *ir, IrDominance *dominance, const IrOp *op, GArray *found) {
    if (op->block) {
        check_operands(ir, dominance, op, found);
        check_successors(ir, op, found);
    }
    for (uint32_t i = 0; i < op->form->region_count; i++)
        for (const IrBlock *block = op->regions[i].first; block; block = block->next)
            if (lacks_terminator(block))
                add(found, (IrViolation){IR_MISSING_TERMINATOR, op, block, 0});
}
