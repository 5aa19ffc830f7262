#include "views/breakpoints.h"

#include "ir/print/print.h"

struct ViewBreakpoints {
    GPtrArray *all;
    unsigned last_number;
};

static void free_breakpoint(void *element) {
    ViewBreakpoint *breakpoint = element;
    view_match_free(breakpoint->match);
    g_clear_pointer(&breakpoint->around, g_hash_table_unref);
    g_free(breakpoint->text);
    g_free(breakpoint);
}

ViewBreakpoints *view_breakpoints_new(void) {
    ViewBreakpoints *breakpoints = g_new0(ViewBreakpoints, 1);
    breakpoints->all = g_ptr_array_new_with_free_func(free_breakpoint);
    return breakpoints;
}

void view_breakpoints_free(ViewBreakpoints *breakpoints) {
    g_ptr_array_unref(breakpoints->all);
    g_free(breakpoints);
}

GPtrArray *view_breakpoints_all(ViewBreakpoints *breakpoints) {
    return breakpoints->all;
}

static ViewBreakpoint *add(ViewBreakpoints *breakpoints, const char *text) {
    ViewBreakpoint *breakpoint = g_new0(ViewBreakpoint, 1);
    breakpoint->number = ++breakpoints->last_number;
    breakpoint->enabled = true;
    breakpoint->text = g_strdup(text);
    g_ptr_array_add(breakpoints->all, breakpoint);
    return breakpoint;
}

const ViewBreakpoint *view_breakpoints_add(ViewBreakpoints *breakpoints, ViewMatch *match) {
    ViewBreakpoint *breakpoint = add(breakpoints, match->text);
    breakpoint->match = match;
    return breakpoint;
}

const ViewBreakpoint *view_breakpoints_watch(ViewBreakpoints *breakpoints, const Ir *ir,
                                             const IrOp *op) {
    g_autofree char *summary = ir_print_op_summary(ir, op);
    g_autofree char *text = g_strconcat("watch ", summary, NULL);
    ViewBreakpoint *watch = add(breakpoints, text);
    watch->op = op->node.id;
    watch->result_count = op->form->result_count;
    watch->around = g_hash_table_new(NULL, NULL);
    for (; op->block; op = ir_op_parent(op)) {
        g_hash_table_add(watch->around, GUINT_TO_POINTER(op->block->node.id));
        g_hash_table_add(watch->around, GUINT_TO_POINTER(ir_op_parent(op)->node.id));
    }
    return watch;
}

typedef struct {
    const ViewBreakpoint *watch;
    bool named, maybe_erased;
} Sighting;

static bool look_at_edit(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    Sighting *sighting = context;
    const ViewBreakpoint *watch = sighting->watch;
    sighting->named = edit->node >= watch->op && edit->node - watch->op <= watch->result_count &&
                      (edit->node == watch->op || edit->kind == WIRE_EDIT_REPLACE);
    if (edit->kind == WIRE_EDIT_OP_ERASE || edit->kind == WIRE_EDIT_BLOCK_ERASE)
        sighting->maybe_erased |= ir_set_has(watch->around, edit->node);
    return !sighting->named;
}

static bool exists_after(HistoryCursor *spare, int64_t step, uint32_t op) {
    const Ir *ir = history_seek(spare, step);
    return ir && ir_op(ir, op);
}

static bool touches(const ViewBreakpoint *watch, HistoryCursor *spare, int64_t step) {
    Sighting sighting = {.watch = watch};
    history_scan_edits(spare, step, step, look_at_edit, &sighting);
    return sighting.named || (sighting.maybe_erased && exists_after(spare, step - 1, watch->op) &&
                              !exists_after(spare, step, watch->op));
}

const ViewBreakpoint *view_breakpoints_hit(ViewBreakpoints *breakpoints, History *history,
                                           HistoryCursor *spare, const HistoryStep *step) {
    const ViewBreakpoint *first = NULL;
    for (guint i = 0; i < breakpoints->all->len; i++) {
        ViewBreakpoint *breakpoint = breakpoints->all->pdata[i];
        if (breakpoint->enabled &&
            (breakpoint->match ? view_match_step(breakpoint->match, history, step, true)
                               : touches(breakpoint, spare, step->number))) {
            breakpoint->met = true;
            first = first ? first : breakpoint;
        }
    }
    return first;
}
