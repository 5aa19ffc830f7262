/* All that happens to one top-level IR: its frames, its steps and their verdicts. */
#ifndef PROBE_HEADERLESS_STEPS_RUN_H
#define PROBE_HEADERLESS_STEPS_RUN_H

#include "probe/headerless/library/channel.h"
#include "probe/headerless/mirror/verdict.h"

/* Steps are given as their number + 1, or 0 for none. */
typedef struct {
    uint32_t rule;
    Node *op;
    uint32_t parent, undoes, suspect_from;
    uint64_t attempt, nanoseconds;
    Node *verifying; /* it is verified with all that it holds */
    bool has_failed; /* it said so, and changed the IR all the same */
} Cause;

typedef struct Frame {
    struct Frame *outer;
    Node *op;
    uint32_t rule;     /* what to call changes that are the frame's own */
    Node *first_error; /* the op of the first error in it that has one */
    uint32_t first_step;
    uint32_t compared_at, verified_at; /* steps */
    bool pass_matches;                 /* the user's filter lets its drivers be seen */
} Frame;

typedef struct Driver Driver;

typedef struct {
    Mirror *mirror;
    Verdict verdict;
    Frame base, *frame;
    Uniqued root_location;
    Driver *driver;                 /* the one that is running, if it is seen */
    unsigned opaque;                /* passes and drivers are part of the current step */
    unsigned verifying;             /* the compiler's own verifier is running on our IR */
    const Operation *last_verified; /* by the compiler, with success, at `last_verified_hints` */
    uint64_t last_verified_hints;
    const Operation *translating; /* the innermost op that is being translated to LLVM IR */
    bool is_in_copy;              /* of the process, for a round trip */
    bool is_working;              /* the probe itself is printing or verifying */
    bool is_blind;                /* the IR cannot be read, so only passes are recorded */
    bool was_invalid;
    size_t work_limit; /* mirror->compared may reach this in optional comparisons */
    GString *sent_faults;
    const Operation *awaits_first_pass; /* the op of a pass manager that has yet to begin one */
} Run;

/* The run that this thread is in, or NULL. Hooks have no other way to reach it. */
Run *run_watched(void);
void run_watch(Run *run);

/* Begins with a step that loads `root`. With no `forms`, it is blind. */
Run *run_new(Forms *forms, const Operation *root);
void run_free(Run *run);
/* Goes on with the same IR after a time in which the hooks did not listen. */
void run_resume(Run *run);

/* `name` and `detail` are terms. */
void run_begin(Run *run, Frame *frame, WireFrameKind kind, uint32_t name, uint32_t detail);
void run_end(Run *run, bool succeeded);

static inline uint32_t run_steps(void) {
    return channel_control()->steps;
}

uint32_t run_rule(WireStepKind kind, const char *name, const Node *op);

/* Has the next sync compare `scope`, unless such comparisons have cost too much in this pass. */
bool run_compare_if_affordable(Run *run, Node *scope);
/* Returns whether the IR changed, and then run_send must follow. */
bool run_sync(Run *run, Cause *cause);
/* Returns the step's number + 1, after any pause that irstep asks for. */
uint32_t run_send(Run *run, const Cause *cause);
void run_record_if_changed(Run *run, Cause cause);
/* Makes a step of what the innermost frame did by itself, looking hard at `scope`. */
void run_catch_up(Run *run, Node *scope);
/* `op`, which may be NULL, was verified whole when there were so many steps. */
void run_note_verified(Run *run, const Node *op, uint32_t steps);
/* Verifies the innermost frame's op, and makes a step if that finds what the quick checks missed.
 */
void run_verify_as_backstop(Run *run);

#endif
