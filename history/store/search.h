/* Questions that one pass over a table answers faster than a visit to each step would. Each array
 * is the caller's to unref. */
#ifndef HISTORY_STORE_SEARCH_H
#define HISTORY_STORE_SEARCH_H

#include "history/store/steps.h"

typedef struct {
    HistoryRule rule;
    int64_t first_step; /* the first that it made, or HISTORY_NONE */
} HistoryStat;

/* A HistoryStat for each pattern or fold that was tried. Rules that read alike are summed. */
GArray *history_rule_totals(History *history);

/* The steps (int64_t) whose root is `op`, in order. */
GArray *history_rewrites_of(History *history, uint32_t op);

/* The frames (uint32_t) after `*last` that failed or are still open. Moves `*last` to the end. */
GArray *history_unsuccessful_frames(History *history, uint32_t *last);

/* The innermost frame that has not ended, or 0. */
uint32_t history_open_frame(History *history);

/* The first frame of that kind, right inside `parent`, whose first step lies in [from, to]. */
bool history_frame_starting(History *history, uint32_t parent, WireFrameKind kind, int64_t from,
                            int64_t to, HistoryFrame *frame);

typedef struct {
    int64_t step, until_step; /* as in HistoryDiagnostic, but never HISTORY_NONE */
} HistorySpan;

/* The distinct spans (HistorySpan) of the verifier's errors, in order. */
GArray *history_fault_spans(History *history);

/* It changes when an error of the verifier begins or ends, and when a pass or a conversion ends.
 * It is 0 while there has been no such error. */
int64_t history_fault_version(History *history);

/* The first step from `first` on that has C++ lines or reasons, or INT64_MAX. */
int64_t history_next_with_causes(History *history, int64_t first);

#endif
