#include "debugger/reduce/cut.h"

GArray *cut_list(const Cut *cut, const Draft *draft) {
    g_autoptr(GHashTable) survey = cut->survey ? cut->survey(draft) : NULL;
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(CutSite));
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op))
        cut->list(draft, op, survey, sites);
    for (guint i = 0; i < sites->len / 2; i++) {
        CutSite first = g_array_index(sites, CutSite, i);
        g_array_index(sites, CutSite, i) = g_array_index(sites, CutSite, sites->len - 1 - i);
        g_array_index(sites, CutSite, sites->len - 1 - i) = first;
    }
    return sites;
}

bool cut_apply(const Cut *cut, Draft *draft, const CutSite *sites, size_t count) {
    uint64_t weight = draft_weight(draft);
    bool changed = false;
    g_array_set_size(draft->unused, 0);
    for (size_t i = 0; i < count; i++) {
        IrBuilderMark mark = ir_builder_mark(draft->builder);
        const IrOp *op = ir_op(draft->ir, sites[i].node);
        if (op && cut->apply(draft, op, sites[i].index))
            changed = true;
        else
            ir_builder_undo(draft->builder, mark);
    }
    return changed && draft_mend(draft, cut->fill, cut->flags & CUT_KEEPS_ALIVE) &&
           draft_weight(draft) < weight + ((cut->flags & CUT_WEIGHTLESS) != 0);
}
