/* How often each pattern and fold was tried, and how long it took. */
#ifndef HISTORY_ASK_STATS_H
#define HISTORY_ASK_STATS_H

#include "history/store/search.h"

typedef enum {
    HISTORY_BY_TIME,
    HISTORY_BY_ATTEMPTS,
    HISTORY_BY_APPLIED,
    HISTORY_BY_ROLLED_BACK,
    HISTORY_BY_NAME,
} HistoryStatsOrder;

/* One HistoryStat for each pattern or fold on each kind of op, and one of the kind WIRE_STEP_PASS,
 * with no attempts, for the time that each pass spent outside those. The caller unrefs it. */
GArray *history_stats(History *history, HistoryStatsOrder order);

#endif
