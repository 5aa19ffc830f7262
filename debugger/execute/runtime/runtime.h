/* What irstep and irstep-runtime.so, which mlir-runner loads beside a program, tell each other.
 * Both files lie in the runner's directory, and are read by the machine that wrote them. */
#ifndef DEBUGGER_EXECUTE_RUNTIME_RUNTIME_H
#define DEBUGGER_EXECUTE_RUNTIME_RUNTIME_H

#include <stdint.h>

#define RUNTIME_CALLS_FILE "calls"
#define RUNTIME_RESULTS_FILE "results"

/* Before the name of each of a program's own functions. */
#define RUNTIME_PREFIX "irstep.own."
/* What starts the line that gives an assertion's cause, as in MLIR's runtime verification. */
#define RUNTIME_CAUSE_MARK "^ "

enum {
    /* As numbers of any width, one is large, positive and odd, and the other negative and even. As
     * a float the other is tiny, so that it does not come through an addition unchanged. */
    RUNTIME_GARBAGE = 0x55,
    RUNTIME_OTHER_GARBAGE = 0x94, /* for a repeat */
    RUNTIME_MAX_RANK = 8,
    RUNTIME_MAX_ELEMENTS = 1 << 20, /* that are reported of one value */
    RUNTIME_MAX_PASSED_BYTES =
        1 << 20, /* past that, calls of functions with no body are not noted */
};

/* What the answer of a function with no body depends on, besides the seed. */
typedef enum { RUNTIME_BY_TURN, RUNTIME_BY_INTEGERS, RUNTIME_BY_NUMBERS } RuntimeAnswers;

/* MLIR's memref descriptor, with room for any rank. A scalar or a vector lies in a buffer too. The
 * wrapper of a function gets one for each argument, then for each result, then for each global. */
typedef struct {
    char *allocated, *aligned;
    int64_t offset;
    int64_t dimensions[2 * RUNTIME_MAX_RANK]; /* `rank` sizes, then as many strides */
} RuntimeSlot;

#define RUNTIME_FIELD_COUNT(rank) (3 + (2 * (rank)))

/* In the calls file. `value_count` RuntimeValues follow it. */
typedef struct {
    uint32_t wrapper, call, value_count;
    uint32_t is_original; /* it gets less time once other calls have been quick */
    uint32_t is_repeat;   /* of the call before, if that returned, with other garbage in memory */
    uint32_t is_alone;    /* it may change a global, so it gets a process of its own */
    uint32_t is_second;   /* the same call is made before it, in that process */
    /* Of parallel loops: 0 is forwards, 1 backwards, and the rest are mixed. It also chooses the
     * signs of zeros, where the program asks. */
    uint32_t order;
    uint32_t rounding; /* it chooses the errors that the program asks for; 0 for none */
    uint32_t seed;     /* for what functions with no body return */
    uint32_t answers;  /* RuntimeAnswers */
    uint32_t part;     /* of a large value, it chooses the elements that are reported */
    int64_t microseconds;
} RuntimeCall;

/* `pool_count` elements follow it, which are repeated until the buffer is full. */
typedef struct {
    uint32_t rank, element_bytes, pool_count, is_reported;
    uint32_t is_public;   /* a global, which a function with no body reads and writes */
    uint32_t same_as;     /* as in Value */
    int64_t buffer_bytes; /* negative if the function has the buffer */
    RuntimeSlot slot;
} RuntimeValue;

typedef enum {
    RUNTIME_NOT_CALLED = 0,
    RUNTIME_RETURNED,
    RUNTIME_ABORTED,
    RUNTIME_OVERRAN, /* it wrote outside a buffer */
    RUNTIME_TOO_LARGE,
    RUNTIME_CRASHED,
    RUNTIME_TIMED_OUT,
    RUNTIME_UNSTABLE,
    RUNTIME_USED_FREED,
    RUNTIME_FREED_WRONGLY,
    RUNTIME_NEGATIVE_SIZE,
    RUNTIME_ASSERTED, /* an assertion that the original has itself */
} RuntimeEnding;

/* In the results file. Three parts follow it. The first is what the call printed. The second has,
 * for each call of a function with no body, its number (int64_t), the public globals and its
 * arguments. The third has the reported values. A value is its sizes (int64_t), how many elements
 * it skips, how many bytes follow, and those. */
typedef struct {
    uint32_t wrapper, call, is_repeat;
    uint32_t ending, signal, made_poison, was_reordered, unused;
    uint64_t own_buffers; /* a bit for each slot: its buffer is on the heap, and no earlier one's */
    int64_t microseconds, leaked_buffers;
    int64_t printed_bytes, passed_bytes, value_bytes;
} RuntimeResult;

#endif
