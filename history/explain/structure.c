/* Terminators, branches, isolation and operands that are gone. */
#include "history/explain/explain.h"

static const char *op_title(const Scene *scene, const IrOp *op) {
    return explain_op(scene, op->form->name, op->form->symbol);
}

static const char *region_title(const Scene *scene, const IrRegion *region) {
    return explain_text(scene, "region #%td of %s", region - region->op->regions,
                        op_title(scene, region->op));
}

static void note_dangling(const Scene *scene, const IrOp *user, uint32_t index) {
    const Ir *before = explain_peek(scene, scene->step - 1);
    const IrOp *former = before ? ir_op(before, user->node.id) : NULL;
    uint32_t id = user->refs[index];
    if (former && index < former->form->operand_count && !id)
        id = former->refs[index];
    const IrValue *value = before ? ir_value(before, id) : NULL;
    if (!value || ir_value(scene->ir, id)) {
        explain_note(scene, user, "operand #%u of %s is %s%s", index, user->form->name,
                     user->refs[index] ? "a value that is not in the IR" : "null",
                     explain_origin(scene, "the user", user));
        return;
    }
    const IrOp *definition = ir_value_op(value);
    explain_note(scene, user,
                 "operand #%u of %s was %%%s, %s #%u of %s\n%s erased that while it "
                 "was still in use",
                 index, user->form->name, value->name, definition ? "result" : "argument",
                 value->index, definition ? definition->form->name : "a block",
                 explain_step(scene, scene->step));
}

static void note_isolation(const Scene *scene, const IrOp *user, uint32_t index) {
    const IrValue *value = ir_value(scene->ir, user->refs[index]);
    const IrOp *definition = ir_value_op(value);
    const char *name = explain_name(scene, value->node.id);
    explain_note(scene, user,
                 "operand #%u, %s, is defined outside %s, which is isolated from above%s", index,
                 name, op_title(scene, ir_isolating_op(value, user)),
                 explain_origin(scene, "the user", user));
    if (definition)
        explain_note(scene, definition, "%s is defined here%s", name,
                     explain_origin(scene, "the definition", definition));
}

static void note_missing_terminator(const Scene *scene, IrDominance *dominance,
                                    const IrBlock *block) {
    const Ir *before = explain_peek(scene, scene->step - 1);
    const IrBlock *former = before ? ir_block(before, block->node.id) : NULL;
    const IrOp *lost = former ? former->last : NULL;
    const char *cause = "";
    if (lost && ir_op_has(lost, WIRE_TRAIT_TERMINATOR))
        cause = explain_text(scene, "\nit ended with %s, which %s %s", lost->form->name,
                             explain_step(scene, scene->step),
                             ir_op(scene->ir, lost->node.id) ? "moved away" : "erased");
    explain_note(scene, block->last ? block->last : block->region->op, "block #%u in %s %s%s",
                 ir_flow_node(dominance, block)->index, region_title(scene, block->region),
                 block->last ? explain_text(scene, "ends with %s, which is no terminator",
                                            block->last->form->name)
                             : "is empty, and so has no terminator",
                 cause);
}

static void note_misplaced_terminator(const Scene *scene, IrDominance *dominance, const IrOp *op) {
    uint32_t after = ir_op_position(dominance, op->block->last) - ir_op_position(dominance, op);
    explain_note(scene, op, "%s must end its block, but has %s after it%s", op->form->name,
                 explain_count(scene, after, "op"), explain_origin(scene, "it", op));
    explain_note(scene, op->next, "%s follows the terminator%s", op->next->form->name,
                 explain_origin(scene, "it", op->next));
}

static void note_successor(const Scene *scene, const IrOp *op, uint32_t index) {
    const IrBlock *target = ir_block(scene->ir, ir_op_successor(op, index));
    const char *fault = "is a block that is not in the IR";
    if (target && target->region == op->block->region)
        fault = explain_text(scene, "is the entry block of %s, which may have no predecessor",
                             region_title(scene, target->region));
    else if (target)
        fault =
            explain_text(scene, "is %s in %s, but a branch cannot leave %s",
                         explain_name(scene, target->node.id), region_title(scene, target->region),
                         region_title(scene, op->block->region));
    explain_note(scene, op, "successor #%u of %s %s%s", index, op->form->name, fault,
                 explain_origin(scene, "the branch", op));
}

void explain_structure(const Scene *scene, IrDominance *dominance, const IrViolation *violation) {
    if (violation->kind == IR_DANGLING_OPERAND)
        note_dangling(scene, violation->op, violation->index);
    else if (violation->kind == IR_OPERAND_ACROSS_ISOLATION)
        note_isolation(scene, violation->op, violation->index);
    else if (violation->kind == IR_MISSING_TERMINATOR)
        note_missing_terminator(scene, dominance, violation->block);
    else if (violation->kind == IR_MISPLACED_TERMINATOR)
        note_misplaced_terminator(scene, dominance, violation->op);
    else
        note_successor(scene, violation->op, violation->index);
}
