/* What irstep and irstep-runtime.so, which mlir-runner loads beside a program, tell each other.
 * Both files lie in the runner's directory, and are read by the machine that wrote them. */
#ifndef DEBUGGER_EXECUTE_RUNTIME_H
#define DEBUGGER_EXECUTE_RUNTIME_H

#include <stdint.h>

#define RUNTIME_CALLS_FILE "calls"
#define RUNTIME_RESULTS_FILE "results"

enum {
    RUNTIME_MAX_RANK = 8,
    RUNTIME_MAX_ELEMENTS = 1 << 20, /* that are reported of one value */
};

/* MLIR's memref descriptor, with room for any rank. A scalar or a vector lies in a buffer too. The
 * wrapper of a function gets one for each argument, then one for each result. */
typedef struct {
    char *allocated, *aligned;
    int64_t offset;
    int64_t dimensions[2 * RUNTIME_MAX_RANK]; /* `rank` sizes, then as many strides */
} RuntimeSlot;

/* In the calls file. `value_count` RuntimeValues follow it. */
typedef struct {
    uint32_t function, value_count;
    uint32_t is_guarded; /* of the original: it gets less time once other calls have been quick */
    uint32_t is_twice;   /* repeat it with other garbage in memory, and expect the same */
    int64_t microseconds;
} RuntimeCall;

/* `pool_count` elements follow it, which are repeated until the buffer is full. */
typedef struct {
    uint32_t rank, element_bytes, pool_count, is_reported;
    int64_t buffer_bytes; /* negative if the function makes the buffer */
    RuntimeSlot slot;
} RuntimeValue;

/* Those that the child chooses are its exit status, so they keep clear of a program's own. */
typedef enum {
    RUNTIME_NOT_CALLED = 0,
    RUNTIME_RETURNED = 200,
    RUNTIME_ABORTED,
    RUNTIME_OVERRAN, /* it wrote outside a buffer */
    RUNTIME_TOO_LARGE,
    RUNTIME_CRASHED,
    RUNTIME_TIMED_OUT,
    RUNTIME_UNSTABLE,
} RuntimeEnding;

/* In the results file. What the call printed follows it; then for each reported value its sizes
 * (int64_t) and its elements. */
typedef struct {
    uint32_t function, call; /* calls count from 0 for each function */
    uint32_t ending, signal;
    int64_t microseconds, printed_bytes, value_bytes;
} RuntimeResult;

#endif
