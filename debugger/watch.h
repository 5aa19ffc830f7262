/* A watch on one op. An op's number holds in one recording only, so a watch also knows where its
 * op came from, and finds it again in a new run. */
#ifndef DEBUGGER_WATCH_H
#define DEBUGGER_WATCH_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

typedef struct Watch Watch;

Watch *watch_new(const IrOp *op);
void watch_free(Watch *watch);

/* 0 while the run has not made it. */
uint32_t watch_op(const Watch *watch);

/* These three may move `cursor`. */

/* Whether `step` makes, changes, replaces or erases the op. */
bool watch_is_hit(Watch *watch, HistoryCursor *cursor, int64_t step);

/* Call it on a recording that is about to give way to that of a new run. */
void watch_leave(Watch *watch, History *history, HistoryCursor *cursor);

/* After that, looks for the op in the steps that have come since the last call. */
void watch_find(Watch *watch, History *history, HistoryCursor *cursor);

#endif
