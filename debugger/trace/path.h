/* The way that one call of a pattern, a folder or a legality callback took through its own code. */
#ifndef DEBUGGER_TRACE_PATH_H
#define DEBUGGER_TRACE_PATH_H

#include "debugger/live/live.h"
#include "debugger/trace/tracee.h"

/* An instruction that ran. Its frames last as long as the Live. */
typedef struct {
    GPtrArray *frames; /* const BacktraceFrame *, outermost first, with the inlined calls */
    guint real_frame;  /* the last of them that was not inlined */
    bool is_choice;
    /* It is a call or a jump, and the last frame is the function that it led to. */
    bool is_call, is_entered;
    uint64_t result, second_result; /* of a call */
    ResultTest test;                /* what its caller tested of that at once */
    uint64_t globals[2];            /* the addresses that it may have named, or 0 */
} PathPoint;

typedef struct {
    GArray *points; /* PathPoint */
    uint64_t result;
    bool has_virtual_call;
} Path;

/* The tracee stands at a function's first instruction, and is stepped until that returns. It steps
 * over library code. False if the tracee is lost, or the function takes too long. */
bool path_follow(Path *path, Tracee *tracee, Live *live);
void path_clear(Path *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Path, path_clear)

/* NULL if it has no frame that deep. */
static inline const BacktraceFrame *path_frame(const PathPoint *point, guint level) {
    return level < point->frames->len ? point->frames->pdata[level] : NULL;
}

/* Whether it is the user's code, and has a line. */
bool path_is_own(const BacktraceFrame *frame);
/* The level of the outermost such frame, or the count of frames. */
guint path_own_level(const PathPoint *point);
/* In code with no line tables: the helper that the point lies in, or NULL. */
const BacktraceFrame *path_helper(const PathPoint *point);
/* Whether the function's name, without its class, is among these, which have spaces around each. */
bool path_is_named(const BacktraceFrame *frame, const char *names);
/* Whether it only frees what a function has used. */
bool path_is_clean_up(const BacktraceFrame *frame);

#endif
