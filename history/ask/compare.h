/* The first step at which two recordings part. Names, locations and auxiliary IR do not count. */
#ifndef HISTORY_ASK_COMPARE_H
#define HISTORY_ASK_COMPARE_H

#include "history/store/cursor.h"
#include "history/store/steps.h"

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
HistoryComparison history_compare(History *first, History *second, Progress progress);

/* Whether the two have the same IR after those steps. It moves the cursors. */
bool history_same_ir(History *const histories[2], HistoryCursor *const cursors[2],
                     const int64_t steps[2]);

typedef struct {
    HistoryRule rule;
    const char *reason; /* "" if it gave none */
    int64_t after_step;
    uint32_t op;
} HistoryDecline;

/* Whether side `which` tried the pattern that the other applied where they part, and it declined.
 */
bool history_compare_decline(const HistoryComparison *comparison, int which,
                             HistoryDecline *decline);

/* The step of `to` that the same rule made on the op from the same place, in the same pass and
 * function, and as often before. Failing that, the place is let go. HISTORY_NONE if there is none.
 */
int64_t history_counterpart(History *from, int64_t step, History *to);

const char *history_parting_word(HistoryParting parting);

#endif
