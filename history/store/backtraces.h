/* Where a compiler was when it died or was interrupted: its C++ frames, and the op in hand. */
#ifndef HISTORY_STORE_BACKTRACES_H
#define HISTORY_STORE_BACKTRACES_H

#include "history/store/history.h"

typedef struct {
    char *function; /* "" if the binary has no symbol for it */
    char *file;     /* "" without line tables */
    uint32_t line;
    char *binary;
    uint64_t offset;
    bool is_constant; /* every sample that could be unwound was inside this call */
} BacktraceFrame;

typedef struct {
    uint32_t id; /* 0 if no step holds it yet */
    char *name, *file;
    uint32_t line, column;
    unsigned samples;
} BacktraceOp;

typedef struct {
    GArray *frames; /* BacktraceFrame, innermost first, with inlined calls */
    GArray *ops;    /* BacktraceOp, the one in most samples first */
    unsigned samples;
    bool is_verifying;
    bool is_certain;   /* the first op's verifier does the same when it runs alone */
    uint32_t rule;     /* the pattern or fold that ran through all the samples, or 0 */
    int64_t new_steps; /* made while they were taken */
    int64_t time;      /* of the compiler's clock at the last sample; it is not stored */
} Backtrace;

Backtrace *backtrace_new(void);
void backtrace_free(Backtrace *backtrace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Backtrace, backtrace_free)

/* An empty array of BacktraceFrame that owns their strings. */
GArray *backtrace_frames_new(void);

/* Counts one more sample on `op`, whose strings it copies. */
void backtrace_count_op(Backtrace *backtrace, BacktraceOp op);

/* That of the step that the compiler died in, or that it never came to. NULL if there is none. */
Backtrace *history_backtrace(History *history, int64_t step);
void history_put_backtrace(History *history, int64_t step, const Backtrace *backtrace);

#endif
