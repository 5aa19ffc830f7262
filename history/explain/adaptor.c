/* A conversion pattern that builds its new op from the old op's operand, and not the adaptor's. */
#include "history/explain/explain.h"
#include "ir/analysis/uses.h"

enum { MAX_REPLACEMENTS = 64 };

static bool is_cast_since(const IrOp *op, int64_t step) {
    return op && op->stamp.born >= step &&
           g_str_equal(op->form->name, "builtin.unrealized_conversion_cast");
}

/* What the adaptor holds for `value`, if that has another type. */
static const IrValue *converted(const Ir *ir, const HistoryStep *step, const IrValue *value) {
    int64_t first = step->frame.first_step;
    const IrValue *found = value;
    const IrOp *source = value->owner ? ir_value_op(value) : NULL;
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

/* Only a conversion pattern has an adaptor, and only such a one changes types. */
static bool changes_types(const Ir *ir, const HistoryStep *step, const IrOp *root,
                          const IrOp *made) {
    for (uint32_t i = 0; i < root->form->operand_count; i++) {
        const IrValue *operand = ir_value(ir, root->refs[i]);
        const IrValue *other = operand ? converted(ir, step, operand) : NULL;
        if (other && other->owner && is_cast_since(ir_value_op(other), step->number))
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

static bool note_slip(const Scene *scene, const HistoryStep *step, const IrOp *root,
                      const IrOp *made, uint32_t index) {
    const IrValue *value = ir_value(scene->ir, made->refs[index]);
    bool is_in_place = index < root->form->operand_count && root->refs[index] == made->refs[index];
    uint32_t own = is_in_place ? index : 0;
    while (own < root->form->operand_count && root->refs[own] != made->refs[index])
        own++;
    const IrValue *other =
        value && own < root->form->operand_count ? converted(scene->ir, step, value) : NULL;
    if (!other || !changes_types(scene->ir, step, root, made))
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
    Scene then = {scene->explainer, scene->history, scene->finding, born,
                  history_seek(after, born)};
    const IrOp *made = then.ir ? ir_op(then.ir, op) : NULL;
    const IrOp *root = made ? ir_op(then.ir, step.op) : NULL;
    const Ir *earlier = made && !root ? history_seek(before, born - 1) : NULL;
    root = earlier ? ir_op(earlier, step.op) : root;
    for (uint32_t i = 0; root && !is_cast_since(made, born) && i < made->form->operand_count; i++)
        if (note_slip(&then, &step, root, made, i))
            return true;
    return false;
}
