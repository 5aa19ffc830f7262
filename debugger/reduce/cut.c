#include "debugger/reduce/cut.h"

GArray *cut_list(const Cut *cut, const Draft *draft) {
    g_autoptr(GHashTable) table = cut->make_table ? cut->make_table(draft) : NULL;
    GArray *places = g_array_new(FALSE, FALSE, sizeof(CutPlace));
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op))
        cut->list(draft, op, table, places);
    for (guint i = 0; i < places->len / 2; i++) {
        CutPlace first = g_array_index(places, CutPlace, i);
        g_array_index(places, CutPlace, i) = g_array_index(places, CutPlace, places->len - 1 - i);
        g_array_index(places, CutPlace, places->len - 1 - i) = first;
    }
    return places;
}

bool cut_apply(const Cut *cut, Draft *draft, const CutPlace *places, size_t count) {
    uint64_t weight = draft_weight(draft);
    bool changed = false;
    g_array_set_size(draft->unused, 0);
    for (size_t i = 0; i < count; i++) {
        IrBuilderMark mark = ir_builder_mark(draft->builder);
        const IrOp *op = ir_op(draft->ir, places[i].node);
        if (op && cut->apply(draft, op, places[i].index))
            changed = true;
        else
            ir_builder_undo(draft->builder, mark);
    }
    return changed && draft_mend(draft, cut->fill, cut->flags & CUT_KEEPS_ALIVE) &&
           draft_weight(draft) < weight + ((cut->flags & CUT_WEIGHTLESS) != 0);
}

bool cut_is_setting(const Draft *draft, const IrOp *op, const IrNamedTerm *attribute) {
    return ir_op_has(op, WIRE_TRAIT_ISOLATED) &&
           (strchr(ir_term_start(draft->terms, attribute->name), '.') ||
            *ir_term_start(draft->terms, attribute->value) == '#');
}
