/* Whether two recordings of one command end alike. Their top-level runs may come in any order. */
#ifndef DEBUGGER_REPEAT_ENDINGS_H
#define DEBUGGER_REPEAT_ENDINGS_H

#include "debugger/repeat/hashes.h"
#include "history/store/steps.h"

typedef struct {
    HistoryFrame frame; /* it points into the history */
    int64_t last_step;
    uint64_t input, passes, output; /* hashes; the second is of the set of its outermost passes */
    bool has_failed;
} EndingRun;

/* It outlasts its history, for endings_compare. */
typedef struct {
    GArray *runs; /* EndingRun */
    int status;
} Ending;

Ending ending_read(const Hasher *hasher);
void ending_clear(Ending *ending);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Ending, ending_clear)

typedef enum {
    ENDINGS_ALIKE,
    ENDINGS_OUTPUT,   /* a run made other IR from the same input */
    ENDINGS_STATUS,   /* the command's exit status */
    ENDINGS_INPUT,    /* the same passes were given other IR */
    ENDINGS_UNPAIRED, /* the second has no run like one of the first */
} EndingsVerdict;

typedef struct {
    EndingsVerdict verdict;
    const EndingRun *runs[2]; /* for the output and the input */
} EndingsDifference;

/* The first verdict that holds for some run. Runs that only the second has do not count. */
EndingsDifference endings_compare(const Ending *first, const Ending *second);

#endif
