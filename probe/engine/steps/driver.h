/* One call of a pattern driver: its attempts, and the steps that they and the driver make. */
#ifndef PROBE_ENGINE_STEPS_DRIVER_H
#define PROBE_ENGINE_STEPS_DRIVER_H

#include "probe/engine/steps/session.h"

/* A plain one is the walk driver, or a pass's own loop around a PatternApplicator. */
typedef enum { DRIVER_PLAIN, DRIVER_GREEDY, DRIVER_CONVERSION } DriverKind;

/* An op that a conversion has marked or changed, which a rollback restores with no word. */
typedef struct {
    Node *op;
    bool is_mark;
} JournalNote;

/* A conversion legalizes a fold's constants after the call, and may then take the fold back. */
typedef struct {
    size_t checkpoint; /* in the journal */
    uint32_t first_node, end_node, step;
} ConversionFold;

struct Driver {
    DriverKind kind;
    Run *run;
    Mirror *mirror;
    const void *patterns; /* their FrozenRewritePatternSet, or NULL */
    Node *scope;
    uint32_t own_rule, parent;
    /* The back end sets it while it passes on all that the patterns' rewriter announces. */
    bool hears_rewriter;
    bool was_deaf; /* an attempt ran without that, so nothing is known to be unannounced */
    bool is_excused, is_filtered, has_seen_scope_erased, deferred_verdicts;
    unsigned announcements;
    uint32_t reason; /* why the running attempt has failed, as a term */
    Bytes reason_text, unconverted;
    Cause running; /* its attempt is 0 between attempts */
    int64_t body_budget;
    uint64_t started;

    /* A greedy one's */
    Node *current;  /* the op that it took from its worklist */
    Node *unfolded; /* the same, once its fold has failed */
    Cause open;     /* its fold or erasure, which it carries out after the call that decides it */
    bool folded_in_place;

    /* A conversion's */
    const void *rewriter; /* during a visit */
    uint32_t first_node;
    bool may_roll_back;
    Node *last_marked;
    LIST(JournalNote) journal;
    LIST(ConversionFold) folds;
    Map fold_of_op; /* an index in those, by the op's node */
};

/* The driver that a call is from, unless it is from a pattern or a fold. */
static inline Driver *driver_calling(void) {
    return watched && !watched->opaque && !watched->is_working ? watched->driver : NULL;
}

/* The driver that is to hear of what the compiler does now, in a pattern too. */
static inline Driver *driver_hearing(void) {
    return watched && !watched->is_working && !watched->is_blind ? watched->driver : NULL;
}

/* The innermost op that has all of `ops` in its regions, or the root if that is one of them. */
Operation *ancestor_of(Operation *const *ops, size_t count);

/* ---- For the hooks on drivers. `patterns` may be NULL. ---- */

bool walk_driver_run(Operation *op, const void *patterns, Work work);

typedef struct {
    bool has_limits; /* the next two are known */
    int64_t max_iterations, max_rewrites;
    bool only_hoists; /* all its other work is hooked */
    bool is_heard;    /* as `hears_rewriter` */
} GreedyFacts;

bool greedy_run(Operation *scope, const void *patterns, GreedyFacts facts, Work work);
/* `work` returns whether the op is dead. */
bool greedy_test_dead(Operation *op, Work work);
void greedy_hoist(Operation *constant);

/* What a fold gave. Its `work` fills it in. */
typedef struct {
    const ValueRef *values;
    size_t count;
} FoldResults;

/* Any call of an op's folder. */
bool greedy_fold(Operation *op, Work work, const FoldResults *results);
/* Makes a step of work that a driver does with no pattern. `name` must be a literal. */
bool driver_do_own_work(const char *name, Work work);
/* `owner` is that of the regions, or NULL. */
bool driver_simplify_regions(Operation *owner, Work work);

bool conversion_run(Operation *const *ops, size_t count, const void *patterns, bool is_full,
                    bool may_roll_back, Work work);
bool conversion_try_fold(Operation *op, Work work, const FoldResults *results);

/* The values that take the place of each result. */
typedef struct {
    const void *source;
    /* It adds none for an index that is out of range. */
    void (*read)(const void *source, uint32_t index, ValueList *out);
} Replacements;

/* With no `replacements`, the op is erased. */
void conversion_mark(const void *rewriter, Operation *op, const Replacements *replacements);
/* Where to put the type on which the type converter has failed; NULL if that is not wanted. */
Bytes *driver_want_unconverted(void);

/* ---- What the patterns' rewriter announces ---- */

/* It inserts, moves or erases this. */
void driver_hear_op(Driver *driver, Operation *op);
void driver_hear_block(Driver *driver, Block *block);
void driver_hear_change(Driver *driver, Operation *op);
void driver_hear_replacement(Driver *driver, Operation *op, const Replacements *replacements);
/* `explain` puts why a match has failed, and is called only if that is wanted. */
void driver_hear_failure(Driver *driver, void (*explain)(void *context, Bytes *out), void *context);

/* ---- A call of PatternApplicator::matchAndRewrite (attempts.c) ---- */

typedef enum { VISIT_CAN_APPLY, VISIT_ON_FAILURE, VISIT_ON_SUCCESS } VisitCallback;

typedef struct Visit {
    Operation *op;
    const void *rewriter;
    /* Makes the call: if `node` is set, with the three functions below for its callbacks, and else
     * with the caller's. If `driver` is set, it may have that hear the rewriter meanwhile. */
    bool (*apply)(struct Visit *visit);
    /* One of the caller's. True if there is none, or if it returns nothing. */
    bool (*call_back)(struct Visit *visit, VisitCallback callback, const Pattern *pattern);

    Driver *driver;
    Node *node;
    Cause attempt;
    size_t checkpoint;
    uint32_t step, declined_count, last_node;
    bool is_running;
    Bytes declined;
} Visit;

/* The first four fields are set, and the rest are zeros. */
bool visit_run(Visit *visit);
bool visit_can_apply(Visit *visit, const Pattern *pattern);
void visit_on_failure(Visit *visit, const Pattern *pattern);
bool visit_on_success(Visit *visit, const Pattern *pattern);

/* ---- A call of PatternApplicator::applyCostModel (given.c) ---- */

typedef struct {
    const Pattern *pattern;
    bool is_dropped;
} Given;
typedef LIST(Given) GivenList;

/* It frees the list. */
void given_send(GivenList *list);

/* ---- For the rest of the engine ---- */

/* Whether a pass's own loop around an applicator is to be recorded now. */
static inline bool run_sees_own_loops(const Run *run) {
    return !run->opaque && !run->is_working && !run->is_blind && run->frame->pass_matches &&
           backend_abilities().sees_every_driver;
}

/* irstep may then skip the attempt, refuse it with those after it, or keep the compiler here. */
RARE void follow_ask(const Run *run, uint32_t rule, uint32_t op, uint64_t address);
/* If `scope` holds the op that irstep traces, pauses. At a pass's start, `legality_test` is 0. */
void follow_offer(Run *run, const Node *scope, uintptr_t legality_test);

/* With no frame yet. */
void driver_open(Driver *driver, Run *run, DriverKind kind, const void *patterns);
void driver_close(Driver *driver);

#define DRIVER(name, run, kind, patterns)                                                          \
    __attribute__((cleanup(driver_close))) Driver name = {};                                       \
    driver_open(&(name), run, kind, patterns)

/* Opens its frame. `own_work` is what to call changes between attempts. */
void driver_begin(Driver *driver, WireFrameKind kind, const char *name, const char *detail,
                  Node *scope, const char *own_work);
/* Runs the backstops and closes the frame. */
void driver_end(Driver *driver, bool has_succeeded);
/* A pattern or a fold calls a driver or a pass manager, whose steps lie between these two. What the
 * pattern has done so far is a step too. The first is false if that cannot be shown. */
bool driver_suspend(Driver *driver);
void driver_resume(Driver *driver);
/* A driver nested in the current attempt works on `op`, and announces nothing to this one. */
void driver_excuse(Driver *driver, const Operation *op);

Cause driver_own_cause(const Driver *driver, const char *name);
/* For changes that were found, and that no step accounts for. */
Cause driver_unannounced_cause(const Driver *driver);
/* Closes the step that the driver is in, and makes one of its own work since. */
void driver_flush(Driver *driver);
/* Makes steps of all that came before work on `op`. NULL if that work is not to be seen. */
Node *driver_prepare(Driver *driver, Operation *op);
/* The same, for a caller that is in no CLOCK_SAMPLED scope. */
Node *driver_prepare_timed(Driver *driver, Operation *op);
/* Numbers the attempt and obeys irstep. Returns why it must not be made, or NULL. `pattern` is NULL
 * for a fold. */
const char *driver_approve(const Driver *driver, Cause *attempt, const Pattern *pattern);
void driver_start(Driver *driver, const Cause *attempt);
/* With `pauses_clock`, all until the next attempt or clock_run is irstep's own time. */
void driver_stop(Driver *driver, Cause *attempt, bool pauses_clock);
uint32_t driver_record_success(Driver *driver, Cause attempt);
/* Whether a failed attempt has changed the IR all the same. Then run_send must follow. */
bool driver_failure_changed(Driver *driver, Cause *attempt);
/* Makes an attempt of a fold, and a step if it fails and changes the IR. */
bool driver_attempt_fold(Driver *driver, Cause *attempt, Work work);
void driver_note_change(Driver *driver, Node *op, bool is_mark);
void driver_undo(Driver *driver, size_t checkpoint);
void driver_record_rollback(Driver *driver, Node *op, uint32_t step);

/* Before the patterns are tried on `op`. The first returns its node if that needs no
 * driver_prepare, since it was compared when its fold failed. */
Node *greedy_begin_visit(Driver *driver, const Operation *op);
void conversion_begin_visit(Driver *driver, const Operation *op);

#endif
