/* The first step at which two recordings part. Names, locations and auxiliary IR do not count. */
#ifndef HISTORY_ASK_COMPARE_H
#define HISTORY_ASK_COMPARE_H

#include "history/report.h"
#include "history/store/cursor.h"

typedef enum {
    HISTORY_PART_NEVER,
    HISTORY_PART_INPUT,   /* they loaded different IR */
    HISTORY_PART_REWRITE, /* different patterns, folds or passes ran */
    HISTORY_PART_EFFECT,  /* the same one ran, and left different IR */
    HISTORY_PART_END,     /* one has no more steps, or crashed */
} HistoryParting;

typedef struct {
    History *history;
    int64_t step; /* where it parts; HISTORY_NONE if it has ended */
    uint32_t op;  /* the first op that differs after that step, or 0 */
} HistorySide;

typedef struct {
    HistoryParting parting;
    int64_t common_steps;
    bool same_ending; /* the final IR is the same all the same */
    HistorySide sides[2];
} HistoryComparison;

/* The caller checks both histories for a failure. If `progress` interrupts, the result is void. */
HistoryComparison history_compare(History *first, History *second,
                                  bool (*show)(void *context, const char *text), void *context);

HistoryReport *history_compare_report(const HistoryComparison *comparison);

/* The step of `to` that the same rule made on the op from the same place, in the same pass and
 * function, and as often before. Failing that, the place is let go. HISTORY_NONE if there is none.
 */
int64_t history_counterpart(History *from, int64_t step, History *to);

const char *history_parting_word(HistoryParting parting);

#endif
