/* What has become of each finding in a new run of the compiler. */
#ifndef DEBUGGER_CHANGES_FATE_H
#define DEBUGGER_CHANGES_FATE_H

#include "history/store/findings.h"

typedef enum {
    FATE_GONE,
    FATE_STILL_THERE,
    FATE_NEW,
    /* For the rest, it is not known. */
    FATE_NOT_ENDED,    /* the new run has not ended */
    FATE_NOT_REACHED,  /* it did not get far enough to show the finding */
    FATE_NEEDS_TEST,   /* only the user's test showed this miscompile */
    FATE_NOT_REPEATED, /* one run cannot show nondeterminism */
    FATE_NOT_RUN,      /* the new program was not run */
    FATE_NOT_COMPARED, /* the function differs by another step, or could not be run */
} FateKind;

typedef struct {
    FateKind kind;
    const HistoryFinding *finding; /* the old one, unless it is new */
    int64_t step;                  /* where the new run has it, or HISTORY_NONE */
} Fate;

typedef struct {
    History *history;
    const GPtrArray *findings;
    GHashTable *unchanged; /* as in BisectResult; NULL if its program was not run */
    int64_t first_step;    /* the other run has nothing for the steps before this */
} FateRun;

/* A Fate for each finding of `before` from its first step on, then for each that only `after` has.
 * They borrow the findings. */
GArray *fate_list(const FateRun *before, const FateRun *after);

#endif
