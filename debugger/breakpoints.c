#include "debugger/breakpoints.h"

#include "ir/print/print.h"

static void free_breakpoint(void *element) {
    Breakpoint *breakpoint = element;
    condition_free(breakpoint->condition);
    g_clear_pointer(&breakpoint->watch, watch_free);
    g_free(breakpoint->watched);
    g_free(breakpoint);
}

void breakpoints_init(Breakpoints *breakpoints) {
    *breakpoints = (Breakpoints){.all = g_ptr_array_new_with_free_func(free_breakpoint)};
}

void breakpoints_clear(Breakpoints *breakpoints) {
    g_ptr_array_unref(breakpoints->all);
}

static Breakpoint *add(Breakpoints *breakpoints, Breakpoint fields) {
    Breakpoint *breakpoint = g_memdup2(&fields, sizeof fields);
    breakpoint->number = ++breakpoints->last_number;
    breakpoint->enabled = true;
    g_ptr_array_add(breakpoints->all, breakpoint);
    return breakpoint;
}

Breakpoint *breakpoints_add(Breakpoints *breakpoints, Condition *condition) {
    return add(breakpoints, (Breakpoint){.condition = condition});
}

Breakpoint *breakpoints_watch(Breakpoints *breakpoints, const Ir *ir, const IrOp *op) {
    return add(breakpoints,
               (Breakpoint){.watch = watch_new(op), .watched = ir_print_op_summary(ir, op)});
}

Breakpoint *breakpoints_find(const Breakpoints *breakpoints, unsigned number) {
    for (guint i = 0; i < breakpoints->all->len; i++) {
        Breakpoint *breakpoint = breakpoints->all->pdata[i];
        if (breakpoint->number == number)
            return breakpoint;
    }
    return NULL;
}

static bool is_spent(const Breakpoint *breakpoint) {
    return breakpoint->is_temporary && breakpoint->met;
}

void breakpoints_drop_spent(Breakpoints *breakpoints) {
    for (guint i = breakpoints->all->len; i-- > 0;)
        if (is_spent(breakpoints->all->pdata[i]))
            g_ptr_array_remove_index(breakpoints->all, i);
}

const Breakpoint *breakpoints_hit(Breakpoints *breakpoints, History *history, HistoryCursor *cursor,
                                  const HistoryStep *step) {
    const Breakpoint *first = NULL;
    for (guint i = 0; i < breakpoints->all->len; i++) {
        Breakpoint *breakpoint = breakpoints->all->pdata[i];
        if (breakpoint->enabled && !is_spent(breakpoint) &&
            (breakpoint->watch
                 ? watch_is_hit(breakpoint->watch, cursor, step->number)
                 : condition_holds(breakpoint->condition, history, cursor, step, true))) {
            breakpoint->met = true;
            first = first ? first : breakpoint;
        }
    }
    return first;
}
