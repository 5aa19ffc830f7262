/* A compiler that runs under the probe, and the recording that grows from it. */
#ifndef DEBUGGER_LIVE_LIVE_H
#define DEBUGGER_LIVE_LIVE_H

#include "debugger/live/launch.h"
#include "debugger/native/binary.h"
#include "history/store/backtraces.h"
#include "history/store/history.h"

typedef struct Live Live;

typedef enum {
    LIVE_RUNNING,
    LIVE_PAUSED,                /* after a step */
    LIVE_PAUSED_BEFORE_ATTEMPT, /* see live_pause_at_attempt and live_allow_until_call */
    LIVE_ENDED,
} LiveState;

typedef enum {
    LIVE_PASS_THROUGH, /* the compiler's input, output and stderr are as without irstep */
    LIVE_DETACHED,     /* its stderr is only recorded, and its output is dropped */
} LiveStreams;

/* launch->recording must be set, and `launch` must outlive the result. The compiler makes step 0
 * and pauses, until live_allow. */
Live *live_start(const Launch *launch, LiveStreams streams, GError **error);
/* A compiler that is still there is ended, and the recording is left unfinished. */
void live_stop(Live *live);
/* That, and closes the recording. */
void live_free(Live *live);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Live, live_free)
/* The same, but the recording stays open, and is the caller's. So a launch can do without a file.
 */
History *live_hand_over(Live *live);

/* Who alters the run. While it is asked, the compiler waits, and the recording is up to date. */
typedef struct {
    void *context;
    /* After false, no pattern or fold runs until it is asked again, except in a conversion. */
    bool (*allows_attempts)(void *context);
    bool (*allows_pass)(void *context);
    void (*ended)(void *context); /* its processes are gone */
} LiveGuide;

void live_set_guide(Live *live, LiveGuide guide);

/* When the guide is asked. */
typedef struct {
    bool at_frames;       /* before the first attempt after a frame has begun or ended */
    int64_t from_step;    /* before each attempt once this many steps exist; 0 for never */
    uint32_t op;          /* but only if it is on this op; 0 for any */
    uint32_t followed_op; /* as in WireControl */
    const char *pass;     /* when a pass of this name begins; or NULL */
} LiveQuestions;

void live_set_questions(Live *live, LiveQuestions questions);

/* For allows_attempts. The coming attempt's rule never runs on its op; or the compiler stays here.
 */
void live_skip_attempt(Live *live);
void live_pause_at_attempt(Live *live);

/* It may be read whenever live_wait has returned. */
History *live_history(Live *live);
LiveState live_state(const Live *live);

/* Lets the compiler run until `steps` steps exist, or with `pause_on_invalid` until one turns the
 * IR invalid. 0 pauses it after the step that it is in. */
void live_allow(Live *live, int64_t steps, bool pause_on_invalid);

/* Lets it run until a change to the IR, counted from 1: see history_calls_before. It pauses inside.
 */
void live_allow_until_call(Live *live, int64_t call);

/* Records until the compiler pauses or ends, `wake_file` (or -1) can be read, a signal arrives, or
 * about a tenth of a second has passed. Then it commits. */
LiveState live_wait(Live *live, int wake_file);

/* From now on, the rule of each attempt in `skips` (int64_t) never runs on that attempt's op, and
 * no pattern that matches a glob in `disabled` runs at all. Either may be NULL. */
bool live_choose(Live *live, const GArray *skips, char *const *disabled, GError **error);

typedef struct {
    int pid;          /* the process that has the probe, or 0 */
    uint32_t rule;    /* the pattern or fold that is running or about to, or 0 */
    uint32_t op;      /* its root */
    uint64_t address; /* its code, when paused before it; else 0 */
    int thread;
    uint64_t op_address; /* these two are of the followed op, when paused with no rule */
    uint32_t op_facts;
} LivePosition;

LivePosition live_position(const Live *live);
/* As native_binary_at, in that process. */
NativeBinary *live_binary_at(const Live *live, uint64_t address, uint64_t *offset);

/* The MLIR library whose probe is being built, while the compiler waits for it; else NULL. */
const char *live_building(const Live *live);

/* The large programs and libraries that the command has loaded so far. */
GStrv live_files(const Live *live);

/* Where the compiler is, from samples over a moment. NULL if it is not inside MLIR. */
Backtrace *live_backtrace(Live *live);

/* Passes a signal on to the compiler. */
void live_signal(Live *live, int signal_number);

typedef enum {
    LIVE_MISSED_NOTHING,
    LIVE_MISSED_PART,    /* of a compile that was watched, or work that may have been none */
    LIVE_MISSED_COMPILE, /* one ran unwatched, or a process was left running that may do so */
} LiveCoverage;

/* After LIVE_ENDED. The meta key "unseen" has it in words. */
LiveCoverage live_coverage(const Live *live);

/* As timeout(1) has them. */
enum { LIVE_EXIT_STOPPED = 124, LIVE_EXIT_OWN_FAILURE = 125 };

/* After LIVE_ENDED: the status for `irstep record`, or an error if irstep itself failed. */
int live_exit_status(Live *live, GError **error);

#endif
