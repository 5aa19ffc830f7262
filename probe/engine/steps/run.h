/* All that happens to one top-level IR: its frames, its steps and their verdicts. */
#ifndef PROBE_ENGINE_STEPS_RUN_H
#define PROBE_ENGINE_STEPS_RUN_H

#include "probe/engine/base/guard.h"
#include "probe/engine/steps/calls.h"
#include "probe/engine/steps/rewrites.h"
#include "probe/engine/steps/rules.h"
#include "probe/engine/verify/verdict.h"

typedef struct Driver Driver;

/* What belongs to one MLIR context. */
typedef struct {
    void *context;
    Forms forms;
    SourceNames source_names;
} ContextState;

/* Steps are given as their number + 1, or 0 for none. */
typedef struct {
    uint32_t rule;
    Node *op;
    uint32_t parent, undoes, suspect_from;
    uint64_t attempt, nanoseconds;
    Node *verifying;      /* it is verified with all that it holds */
    uint32_t observation; /* a WireObservation, or 0 */
    uint32_t symbol;      /* set by run_sync */
    bool must_announce;   /* changes that no rewriter announced are reported */
    bool is_rewrite;      /* the pass may be halfway through something */
} Cause;

static inline Cause cause_of(uint32_t rule, Node *op) {
    Cause cause = {};
    cause.rule = rule;
    cause.op = op;
    return cause;
}

typedef struct Frame {
    struct Frame *outer;
    WireFrameKind kind;
    Node *op;
    uint32_t rule;      /* what to call changes that are the frame's own */
    uint32_t pass_rule; /* that of the innermost pass, if the frame is no driver's */
    uint32_t first_step, compared_at, verified_at; /* these count steps */
    uint32_t unaudited;    /* the first step of a driver in it that had no backstop */
    Node *first_error;     /* the op of the first error in it */
    uint64_t started;      /* by the compiler's clock */
    size_t work_limit;     /* the mirror's `compared` may reach this in optional comparisons */
    bool may_have_changed; /* since `compared_at` */
    bool pass_matches;     /* the user's filter lets its drivers be seen */
    bool has_rewrites;
    bool compiler_verified; /* its op, and no pass or driver has run in it since */
} Frame;

static inline bool frame_is_driver(const Frame *frame) {
    return frame->kind == WIRE_FRAME_GREEDY || frame->kind == WIRE_FRAME_CONVERSION ||
           frame->kind == WIRE_FRAME_WALK;
}

struct Run {
    Driver *driver;       /* the one that is running, if it is seen */
    Frame *frame;         /* the innermost */
    unsigned opaque;      /* passes and drivers are part of the current step */
    unsigned verifying;   /* the compiler's own verifier is running on our IR */
    bool is_working;      /* the probe itself is printing or verifying */
    bool defers_verdicts; /* a pattern has left the IR invalid, and has yet to return */
    bool is_blind;        /* the IR cannot be read, so only passes are recorded */
    bool was_invalid, has_sent_faults;
    uint32_t unchecked_from; /* the first of the last steps, if none of those has a verdict */
    int64_t full_check_budget;
    WireControl *control;
    Channel *channel;
    Rules *rules;
    ContextState *state;
    Verdict *verdict;                   /* of the innermost root */
    Operation *translating;             /* the innermost op that is being translated to LLVM IR */
    const Operation *awaits_first_pass; /* the op of a pass manager that has yet to begin one */
    Mirror mirror;
    Diagnostics diagnostics;
    Rewrites rewrites;
    Calls calls;
    Map consumed_handles;
    Map reasons; /* by an op's node: Bytes, with a NUL after each reason for its next change */
    Bytes sent_faults;
    Bytes declined; /* these two are kept for their memory */
    ValueList replacing;
};

/* The run that this thread's hooks report to. There is none outside a pass manager or a driver. */
extern PER_THREAD Run *watched;
/* The hash of the IR that this thread has last verified outside any run, or 0. */
extern PER_THREAD uint64_t verified_hash;
/* Another thread has changed the watched IR, so the mirror may point to ops that are gone. */
extern bool run_changed_elsewhere;

/* The watched run, if the hooks on lists keep its mirror. */
static inline Run *run_hearing_lists(void) {
    return watched && !watched->is_blind && backend_abilities().hears_lists ? watched : NULL;
}

Run *run_new(Rules *rules, ContextState *state);
void run_free(Run *run);
/* Begins the run, or an auxiliary one in it, with a step that loads `op`. */
void run_load(Run *run, Operation *op);
/* Ends the innermost auxiliary one. ring_end_run ends the run itself. */
void run_unload(Run *run, bool has_succeeded);
/* Goes on with the same IR after a time in which the hooks did not listen. */
void run_resume(Run *run);

void run_begin(Run *run, WireFrameKind kind, Text name, Text detail, Node *op, uint32_t rule);
void run_end(Run *run, bool has_succeeded);

static inline Node *run_root(const Run *run) {
    return run->verdict->root;
}

static inline uint32_t run_steps(const Run *run) {
    return run->control->steps;
}

/* Whether each attempt is followed by a comparison, and each step by a verification, of all. */
bool run_checks_fully(const Run *run);
/* These have the next sync compare `scope`; the second unless such comparisons have cost too much
 * in this pass. */
void run_compare(Run *run, Node *scope);
bool run_compare_if_affordable(Run *run, Node *scope);
/* The compiler's code is about to run, so no earlier comparison holds. */
void run_expect_changes(const Run *run);

/* Returns whether the IR changed, and then run_send must follow. */
bool run_sync(Run *run, Cause *cause);
/* Returns the step's number + 1, after any pause that irstep asks for. */
uint32_t run_send(Run *run, const Cause *cause);
void run_record_if_changed(Run *run, Cause cause);
/* Makes a step of what the innermost frame did by itself, looking hard at `scope`. */
void run_catch_up(Run *run, Node *scope);

/* Verifies the innermost frame's op, and makes a step if that finds what the incremental check
 * missed. */
void run_verify_as_backstop(Run *run);
/* Takes the innermost frame's op for verified as it is now. */
void run_trust_verified(const Run *run);
bool run_is_large_and_valid(const Run *run);
/* Whether the IR is valid now, with no word to irstep of what is wrong. */
bool run_is_valid_so_far(Run *run);

RARE void run_observe(const Run *run, uint32_t observation, const Node *op);
/* Has the next step that changes `op` say why. */
void run_explain_later(Run *run, const Node *op, Text reason);

/* The term of the nearest symbol's name, or 0. */
uint32_t symbol_around(const Node *op);
/* Whether the user's filter lets work on `op` be seen. */
bool run_symbol_matches(const Run *run, const Node *op);

/* For the back end, with each diagnostic of a context that it listens to. Returns whether it is the
 * probe's own, which no other handler may see. */
bool diagnostic_hear(Diagnostic *diagnostic);
/* The same for a remark of MLIR's remark engine, which may go to a file and to no handler. */
void remark_hear(Uniqued location, Text message);

#endif
