/* Tells a rewrite that will never end from a long one, as the steps arrive.
 *
 * Each step is reduced to hashes of what it did, which name the nodes that were there before a
 * window of steps and say only "new" of the others. Work on the input keeps naming other nodes, and
 * so is never periodic. A window that is periodic throughout feeds on its own output. */
#ifndef HISTORY_EXPLAIN_LOOP_WATCH_H
#define HISTORY_EXPLAIN_LOOP_WATCH_H

#include "history/explain/explainer.h"
#include "history/record/recorder.h"

typedef struct LoopWatch LoopWatch;

LoopWatch *loop_watch_new(void);
void loop_watch_free(LoopWatch *watch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LoopWatch, loop_watch_free)

/* The period is 0 unless this step shows a loop, which happens at most once in a frame. */
ExplainerLoop loop_watch_step(LoopWatch *watch, const HistoryNewStep *step);

/* A limit of a greedy driver, such as "max-iterations", from its frame's detail; -1 for none. */
int64_t loop_watch_limit(const char *detail, const char *name);

#endif
