/* OpBuilder::tryFold calls a folder for as long as it reports a change in place, and those calls
 * make no steps. This tells irstep when they will not end. */
#ifndef PROBE_LINK_FOLDS_H
#define PROBE_LINK_FOLDS_H

#include "ir/wire.h"

#include <stdbool.h>
#include <stdio.h>

/* A fold that ends may go along a chain of ops, so large IR gives it longer. */
enum { FOLDS_LEAST_REPEATS = 1 << 16, FOLDS_REPEATS_PER_NODE = 4 };

/* Call it after each call of a folder. If it returns true, call folds_report. */
static inline bool folds_count(WireControl *control, const void *op, bool changed_in_place) {
    WireFold *fold = &control->fold;
    if (changed_in_place && fold->address == (uintptr_t)op && fold->attempts == control->attempts)
        return ++fold->repeats ==
               FOLDS_LEAST_REPEATS + ((uint64_t)control->nodes * FOLDS_REPEATS_PER_NODE);
    fold->address = changed_in_place ? (uintptr_t)op : 0;
    fold->attempts = control->attempts;
    fold->repeats = 1;
    __atomic_store_n(&fold->is_endless, 0, __ATOMIC_RELAXED);
    return false;
}

/* `node` is 0 for an op that no step holds yet. */
static inline void folds_report(WireControl *control, uint32_t node, const char *name,
                                size_t size) {
    WireFold *fold = &control->fold;
    fold->op = node;
    snprintf(fold->op_name, sizeof fold->op_name, "%.*s", (int)size, name);
    __atomic_store_n(&fold->is_endless, 1, __ATOMIC_RELEASE);
}

#endif
