/* Where the compiler's time went apart from its steps: samples of its C++ stack in passes, and the
 * time outside MLIR's passes. */
#ifndef HISTORY_STORE_SAMPLES_H
#define HISTORY_STORE_SAMPLES_H

#include "history/store/history.h"

/* `functions` are the numbers (uint32_t) of those on the stack, innermost first. */
typedef void (*HistorySampleVisitor)(void *context, uint32_t frame, const GArray *functions);
void history_scan_samples(History *history, HistorySampleVisitor visitor, void *context);

/* Raw; the caller frees it. */
char *history_function_name(History *history, uint32_t function);

typedef enum {
    HISTORY_WORK_OWN,   /* the program's own code, or what could not be told */
    HISTORY_WORK_START, /* the same, before the recording's first step */
    HISTORY_WORK_LLVM,
    HISTORY_WORK_MLIR, /* such as printing or freeing the IR */
} HistoryWork;

/* NULL if the number stands for none. */
const char *history_work_word(unsigned work);

typedef struct {
    char *program;
    HistoryWork work;
    int64_t nanoseconds;
} HistoryOutside;

/* An empty array of HistoryOutside that owns their strings. */
GArray *history_outside_new(void);
/* The longest first. The caller unrefs it. */
GArray *history_outside(History *history);

/* ---- For the recorder. ---- */

void history_put_function(History *history, uint32_t function, const char *name);
void history_put_sample(History *history, uint32_t frame, const GArray *functions);
void history_put_outside(History *history, const HistoryOutside *outside);

#endif
