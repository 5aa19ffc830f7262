/* Breakpoints and watches. They are conditions on a step, so they hold in both directions. */
#ifndef VIEWS_BREAKPOINTS_H
#define VIEWS_BREAKPOINTS_H

#include "history/report.h"
#include "history/store/cursor.h"
#include "views/match.h"

typedef struct ViewBreakpoints ViewBreakpoints;

typedef struct {
    unsigned number;
    bool enabled;
    bool met;         /* by any step, since it was set */
    char *text;       /* raw */
    ViewMatch *match; /* NULL for a watch */
    uint32_t op, result_count;
    GHashTable *around; /* the ops and blocks that held the watched op, whose erasure is its own */
} ViewBreakpoint;

ViewBreakpoints *view_breakpoints_new(void);
void view_breakpoints_free(ViewBreakpoints *breakpoints);

/* It takes `match`. */
const ViewBreakpoint *view_breakpoints_add(ViewBreakpoints *breakpoints, ViewMatch *match);
const ViewBreakpoint *view_breakpoints_watch(ViewBreakpoints *breakpoints, const Ir *ir,
                                             const IrOp *op);

/* ViewBreakpoint *, which the array owns: removing one deletes it. */
GPtrArray *view_breakpoints_all(ViewBreakpoints *breakpoints);

/* The first enabled one that `step` meets, or NULL. It sets `met`, and may move `spare`. */
const ViewBreakpoint *view_breakpoints_hit(ViewBreakpoints *breakpoints, History *history,
                                           HistoryCursor *spare, const HistoryStep *step);

#endif
