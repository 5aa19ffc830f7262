/* Every pattern that was tried on an op, and what came of it. */
#ifndef HISTORY_ASK_WHYNOT_H
#define HISTORY_ASK_WHYNOT_H

#include "history/ask/resolve.h"

/* An attempt that applied, or all the attempts of one driver that declined in the same way. */
typedef struct {
    uint32_t frame;
    uint32_t rule;      /* 0: a conversion had no pattern to try */
    const char *reason; /* why it declined; "" if it gave none. Raw */
    int64_t count;
    int64_t after_step;      /* the first attempt saw the IR after this step */
    int64_t step;            /* the step that it made, or HISTORY_NONE if it declined */
    int64_t last_after_step; /* the last attempt saw that after this one */
} HistoryTry;

/* HistoryTry, in order, over the whole recording. The caller unrefs it. */
GArray *history_tries(History *history, uint32_t op);

/* The op that could not be legalized, so that `step` was rolled back. Its `op` is 0 for none. */
HistoryTarget history_obstacle(History *history, const HistoryStep *step);

#endif
