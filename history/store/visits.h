/* The visits of drivers to ops. There are several for each step, so they are stored in runs. */
#ifndef HISTORY_STORE_VISITS_H
#define HISTORY_STORE_VISITS_H

#include "history/store/history.h"

typedef struct {
    uint32_t rule;
    const char *reason; /* "" if the pattern gave none */
} HistoryAttempt;

/* One visit of a driver to one op: the patterns that declined, up to one that applied if any did.
 * A conversion also keeps the visits in which it had no pattern to try. */
typedef struct {
    int64_t after_step;
    uint32_t op;
    uint32_t frame;   /* the driver's */
    int64_t parent;   /* the conversion step whose result was being legalized */
    bool exhausted;   /* no pattern was left; otherwise the next step is the one that applied */
    uint32_t trial;   /* the number of its list of attempts, or 0 for an empty one */
    GArray *attempts; /* HistoryAttempt */
} HistoryVisit;

/* Those with after_step in [first, last], in order; on `op` alone unless that is 0. */
GArray *history_visits(History *history, int64_t first, int64_t last, uint32_t op);

/* Equal lists of attempts are stored once, as a trial. */
void history_put_attempt(History *history, uint32_t trial, uint32_t position, uint32_t rule,
                         uint32_t reason);

/* The visits that are not saved yet. It starts zeroed, but for an empty `later`. */
typedef struct {
    int64_t saved; /* how many came before these */
    uint32_t count;
    HistoryVisit first, last;
    GString *later;
} HistoryVisitRun;

/* It ignores visit->attempts. */
void history_put_visit(History *history, HistoryVisitRun *run, const HistoryVisit *visit);
/* Before each commit. */
void history_save_visits(History *history, HistoryVisitRun *run);

/* The SQL that makes the view visit_rows, which has a row for each visit. */
char *history_visits_view(void);

#endif
