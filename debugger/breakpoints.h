/* Breakpoints and watches. They are conditions on a step, so they hold in both directions. */
#ifndef DEBUGGER_BREAKPOINTS_H
#define DEBUGGER_BREAKPOINTS_H

#include "debugger/condition.h"
#include "debugger/watch.h"

typedef struct {
    unsigned number;
    bool enabled;
    bool is_temporary;    /* the first step that meets it uses it up */
    bool met;             /* by any step, since it was set */
    Condition *condition; /* NULL for a watch */
    Watch *watch;
    char *watched; /* the op's text when the watch was set; raw */
} Breakpoint;

typedef struct {
    GPtrArray *all; /* Breakpoint *, which the array owns: removing one deletes it */
    unsigned last_number;
} Breakpoints;

void breakpoints_init(Breakpoints *breakpoints);
void breakpoints_clear(Breakpoints *breakpoints);

/* It takes `condition`. */
Breakpoint *breakpoints_add(Breakpoints *breakpoints, Condition *condition);
Breakpoint *breakpoints_watch(Breakpoints *breakpoints, const Ir *ir, const IrOp *op);

/* NULL if none has that number. */
Breakpoint *breakpoints_find(const Breakpoints *breakpoints, unsigned number);

/* Deletes the temporary ones that were met. */
void breakpoints_drop_spent(Breakpoints *breakpoints);

/* The first enabled one that `step` meets, or NULL. It sets `met`, and may move `cursor`. */
const Breakpoint *breakpoints_hit(Breakpoints *breakpoints, History *history, HistoryCursor *cursor,
                                  const HistoryStep *step);

#endif
