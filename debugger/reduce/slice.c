/* The first cut: in the suspects' functions, keep only what lies within a few uses of them. */
#include "debugger/reduce/cut.h"

#include "ir/analysis/uses.h"

static void list_radii(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)table;
    static const uint32_t RADII[] = {8, 4, 2, 1, 0};
    for (size_t i = 0; op == draft->root && i < G_N_ELEMENTS(RADII); i++)
        cut_add_place(places, op, RADII[i]);
}

typedef struct {
    const Draft *draft;
    IrUses *uses;
    GHashTable *kept; /* IrOp */
    GPtrArray *edge;  /* those that were kept last */
} Slice;

static void keep(Slice *slice, const IrOp *op) {
    if (op && g_hash_table_add(slice->kept, (void *)op))
        g_ptr_array_add(slice->edge, (void *)op);
}

static void keep_definitions(Slice *slice, const IrOp *op, bool only_constants) {
    for (uint32_t i = 0; i < op->form->operand_count; i++) {
        const IrValue *value = ir_value(slice->draft->ir, op->refs[i]);
        const IrOp *source = value ? ir_value_op(value) : NULL;
        if (source && (!only_constants || ir_op_has(source, WIRE_TRAIT_CONSTANT)))
            keep(slice, source);
    }
}

static void widen(Slice *slice) {
    g_autoptr(GPtrArray) edge = slice->edge;
    slice->edge = g_ptr_array_new();
    for (guint i = 0; i < edge->len; i++) {
        const IrOp *op = edge->pdata[i];
        keep_definitions(slice, op, false);
        for (uint32_t k = 0; k < op->form->result_count; k++) {
            const GArray *users = ir_uses_of(slice->uses, op->results[k].node.id);
            for (guint n = 0; n < users->len && !ir_op_has(op, WIRE_TRAIT_CONSTANT); n++)
                keep(slice, g_array_index(users, IrUse, n).user);
        }
    }
}

/* Patterns look at constant operands, and an op needs the ops around it. */
static void keep_context(Slice *slice) {
    g_autoptr(GList) kept = g_hash_table_get_keys(slice->kept);
    for (const GList *each = kept; each; each = each->next) {
        for (const IrOp *op = each->data; op; op = ir_op_parent(op)) {
            keep(slice, op);
            keep_definitions(slice, op, true);
        }
    }
}

static void keep_suspects(Slice *slice) {
    const IrOp *root = slice->draft->root;
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (g_hash_table_contains(slice->draft->suspects, GUINT_TO_POINTER(op->node.id)) &&
            !ir_op_has(op, WIRE_TRAIT_ISOLATED))
            for (const IrOp *inner = op; inner; inner = ir_op_walk(op, inner))
                keep(slice, inner);
}

static bool slice_at(Draft *draft, const IrOp *root, uint32_t radius) {
    g_autoptr(IrUses) uses = ir_uses_new(root, NULL, NULL);
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    Slice slice = {draft, uses, kept, g_ptr_array_new()};
    keep_suspects(&slice);
    while (radius--)
        widen(&slice);
    keep_context(&slice);
    g_ptr_array_unref(slice.edge);

    bool changed = false;
    for (const IrOp *op = ir_op_walk(root, root), *next; op; op = next) {
        bool stays = g_hash_table_contains(kept, op);
        next = stays ? ir_op_walk(root, op) : ir_op_walk_over(root, op);
        if (!stays && !ir_op_has(op, WIRE_TRAIT_TERMINATOR) &&
            !ir_op_has(ir_op_parent(op), WIRE_TRAIT_SYMBOL_TABLE))
            changed |= draft_erase_op(draft, op);
    }
    return changed;
}

const Cut cut_slice = {"the slice", list_radii, slice_at, .flags = CUT_ALONE | CUT_KEEPS_ALIVE};
