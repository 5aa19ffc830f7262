/* A conversion pattern that builds its new op from the old op's operand, and not the adaptor's. */
#include "history/explain/explain.h"
#include "ir/analysis/uses.h"

enum { MAX_REPLACEMENTS = 64 };

static bool is_cast_since(const IrOp *op, int64_t step) {
    return op && op->stamp.born >= step &&
           g_str_equal(op->form->name, "builtin.unrealized_conversion_cast");
}

/* A conversion gives a block new types by moving its ops into a new one, and tells no one which
 * argument stands for which. NULL unless that has become of `value`, one for one. */
static const IrValue *new_argument(const Ir *ir, const Ir *start, const IrValue *value) {
    const IrValue *old =
        start && (!value->owner || value->node.erased) ? ir_value(start, value->node.id) : NULL;
    const IrBlock *block = old && old->owner && !ir_value_op(old) ? ir_value_block(old) : NULL;
    const IrOp *moved = NULL;
    for (const IrOp *op = block ? block->first : NULL; op && !moved; op = op->next)
        moved = ir_op(ir, op->node.id);
    return moved && moved->block && moved->block->argument_count == block->argument_count
               ? moved->block->arguments[old->index]
               : NULL;
}

/* What the adaptor holds for `value`, if that has another type. `start` is the IR before the
 * conversion. */
static const IrValue *converted(const Ir *ir, const Ir *start, const HistoryStep *step,
                                const IrValue *value) {
    int64_t first = step->frame.first_step;
    const IrValue *argument = new_argument(ir, start, value);
    const IrValue *found = argument ? argument : value;
    const IrOp *source = value->owner && !value->node.erased ? ir_value_op(value) : NULL;
    /* A driver that cannot roll back puts a cast of the new value in the old one's place. */
    if (is_cast_since(source, first) && source->form->operand_count == 1)
        found = ir_value(ir, source->refs[0]);
    for (int left = MAX_REPLACEMENTS; left > 0 && found && found->replacement; left--)
        found = ir_value(ir, found->replacement);
    g_autoptr(GArray) uses = found == value ? ir_find_uses_of(ir, value->node.id) : NULL;
    for (guint i = 0; uses && i < uses->len; i++) {
        const IrOp *user = g_array_index(uses, IrUse, i).user;
        if (is_cast_since(user, first) && user->form->result_count == 1)
            found = user->results;
    }
    return found && found->type != value->type ? found : NULL;
}

/* Only a conversion pattern has an adaptor, and only such a one changes types. An argument that has
 * a new type is wrong in any pattern. */
static bool changes_types(const Ir *ir, const Ir *start, const HistoryStep *step, const IrOp *root,
                          const IrOp *made) {
    for (uint32_t i = 0; i < root->form->operand_count; i++) {
        const IrValue *operand = ir_referenced_value(ir, root->refs[i]);
        const IrValue *other = operand ? converted(ir, start, step, operand) : NULL;
        if (other && (new_argument(ir, start, operand) ||
                      (other->owner && is_cast_since(ir_value_op(other), step->number))))
            return true;
        for (uint32_t j = 0; other && j < made->form->operand_count; j++)
            if (made->refs[j] == other->node.id)
                return true;
    }
    const IrOp *marked = ir_op(ir, root->node.id);
    for (uint32_t i = 0; marked && i < marked->form->result_count; i++) {
        const IrValue *other = ir_value(ir, marked->results[i].replacement);
        if (other && other->type != marked->results[i].type)
            return true;
    }
    return false;
}

static bool note_slip(const Scene *scene, const Ir *start, const HistoryStep *step,
                      const IrOp *root, const IrOp *made, uint32_t index) {
    const IrValue *value = ir_referenced_value(scene->ir, made->refs[index]);
    bool is_in_place = index < root->form->operand_count && root->refs[index] == made->refs[index];
    uint32_t own = is_in_place ? index : 0;
    while (own < root->form->operand_count && root->refs[own] != made->refs[index])
        own++;
    const IrValue *other =
        value && own < root->form->operand_count ? converted(scene->ir, start, step, value) : NULL;
    if (!other || !changes_types(scene->ir, start, step, root, made))
        return false;
    explain_note(scene, made,
                 "operand #%u of this %s is %s : %s, which is the old %s's operand #%u\n"
                 "the adaptor has %s : %s for it; take operands from the adaptor, not from the op",
                 index, made->form->name, explain_name(scene, value->node.id),
                 explain_type(scene, value->type), root->form->name, own,
                 explain_name(scene, other->node.id), explain_type(scene, other->type));
    history_finding_set(scene->finding, "unconverted_operand", json_integer(own));
    return true;
}

bool explain_adaptor_slip(const Scene *scene, int64_t born, uint32_t op) {
    HistoryStep step;
    if (!history_step(scene->history, born, &step) || step.rule.kind != WIRE_STEP_PATTERN ||
        step.frame.kind != WIRE_FRAME_CONVERSION)
        return false;
    /* Cursors of its own leave the caller's IR alone. */
    g_autoptr(HistoryCursor) before = history_cursor_new(scene->history);
    g_autoptr(HistoryCursor) after = history_cursor_new(scene->history);
    g_autoptr(HistoryCursor) first = history_cursor_new(scene->history);
    const Ir *start = history_seek(first, step.frame.first_step - 1);
    Scene then = {scene->explainer, scene->history, scene->finding, born,
                  history_seek(after, born)};
    const IrOp *made = then.ir ? ir_op(then.ir, op) : NULL;
    const IrOp *root = made ? ir_op(then.ir, step.op) : NULL;
    const Ir *earlier = made && !root ? history_seek(before, born - 1) : NULL;
    root = earlier ? ir_op(earlier, step.op) : root;
    for (uint32_t i = 0; root && !is_cast_since(made, born) && i < made->form->operand_count; i++)
        if (note_slip(&then, start, &step, root, made, i))
            return true;
    return false;
}
