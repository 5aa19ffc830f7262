/* The patterns that a driver had for an op, and never tried on it. */
#ifndef HISTORY_ASK_UNTRIED_H
#define HISTORY_ASK_UNTRIED_H

#include "history/ask/whynot.h"
#include "history/store/patterns.h"

typedef struct {
    const HistoryPattern *pattern;
    int64_t winner; /* the step that applied in its place, or HISTORY_NONE */
    char *reason;   /* raw */
} HistoryUntried;

/* Those (HistoryUntried) of one frame, by benefit. `patterns` is from history_patterns, and `tries`
 * is from history_tries for an op of the name `op`. The caller unrefs it. */
GArray *history_untried(History *history, const GArray *patterns, const GArray *tries,
                        uint32_t frame, const char *op);

#endif
