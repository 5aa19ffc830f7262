/* The patterns that drivers were given, whether or not they tried them. */
#ifndef HISTORY_STORE_PATTERNS_H
#define HISTORY_STORE_PATTERNS_H

#include "history/store/steps.h"
#include "ir/bytes.h"

/* Its texts are raw, and never NULL. */
typedef struct {
    const char *name, *cxx_symbol; /* as in a HistoryRule */
    /* Its root op; for one on an interface or a trait, all such ops with a space after each, or ""
     * if those are not known; or WIRE_ANY_ROOT. */
    const char *ops;
    uint32_t benefit;
    /* If its code has line tables: the file, what tells that build of it from others, and where its
     * methods start, as numbers. */
    const char *binary, *build;
    IrSlice code;
} HistoryPattern;

/* All (HistoryPattern), by their numbers less one. None in a recording of format 1 or 2. The texts
 * are the history's, and the caller unrefs the array. */
GArray *history_patterns(History *history);

/* False if that list may be short, as the format or the probe could not tell. */
bool history_lists_patterns(History *history);

/* Its root if it has just one, and otherwise "". */
const char *history_pattern_root(const HistoryPattern *pattern);
/* Whether a driver is known to offer it ops of this name. */
bool history_pattern_takes(const HistoryPattern *pattern, const char *op);
/* Whether the rule counts attempts of the pattern. */
bool history_pattern_has_rule(const HistoryPattern *pattern, const HistoryRule *rule);
/* The rule that it would have on ops of this name. That has no number and no totals. */
HistoryRule history_pattern_rule(const HistoryPattern *pattern, const char *op);

typedef struct {
    uint32_t pattern; /* its index in history_patterns, if the recording is sound */
    bool is_dropped;  /* the driver ruled it out before it looked at any op */
} HistoryGiven;

/* HistoryGiven: what the drivers of one frame had. */
GArray *history_given(History *history, uint32_t frame);
/* The frames (uint32_t), in order, that had a pattern whose flag in `is_wanted` is set. */
GArray *history_frames_given(History *history, const GByteArray *is_wanted);

/* ---- For the recorder. Patterns and sets are numbered from 1. ---- */

void history_put_pattern(History *history, uint32_t number, const HistoryPattern *pattern);
void history_given_write(GString *set, HistoryGiven given);
void history_put_pattern_set(History *history, uint32_t number, IrSlice set);
void history_put_given(History *history, uint32_t frame, uint32_t set);

#endif
