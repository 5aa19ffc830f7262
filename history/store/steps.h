/* The steps of a recording, the frames that they ran in, and the rules that made them. */
#ifndef HISTORY_STORE_STEPS_H
#define HISTORY_STORE_STEPS_H

#include "history/store/history.h"
#include "history/store/kinds.h"

typedef struct {
    const char *file; /* "" when the location names none */
    uint32_t line, column;
} HistoryLocation;

/* A pattern, a fold, a pass or a kind of the driver's work, on one kind of root op. */
typedef struct {
    uint32_t id;
    WireStepKind kind;
    const char *name; /* "" for an unnamed pattern, a fold, and a dead op's removal */
    const char *op_name;
    const char *cxx_symbol; /* an unnamed pattern's class or function, or "" */
    /* What a rewrite did; "begin" for the part of a pattern before a nested driver; else "". */
    const char *action;
    uint32_t benefit;
    int64_t attempts, applied, rolled_back, nanoseconds; /* `applied` includes `rolled_back` */
} HistoryRule;

/* A run, a pass on one op, or one call of a driver. They nest, and are numbered from 1. */
typedef struct {
    uint32_t id, parent; /* parent 0: a top-level run */
    WireFrameKind kind;
    uint32_t run;  /* top-level runs count from 0 */
    uint32_t root; /* the op at the top of its IR */
    bool auxiliary;
    const char *name;   /* a pass's flag, a conversion's mode, a run's input */
    const char *detail; /* a pass as --pass-pipeline takes it, a greedy driver's limits */
    uint32_t op;
    const char *op_name, *symbol;
    int64_t first_step, end_step; /* it holds [first_step, end_step); HISTORY_NONE while open */
    WireOutcome outcome;
    /* The compiler's time, without irstep's own: when it began in its run, how long it took, and
     * how much of that lies outside its frames, patterns and folds. Each is HISTORY_NONE while the
     * frame runs, in an imported log, and before format 3. */
    int64_t start, nanoseconds, other_nanoseconds;
} HistoryFrame;

typedef struct {
    int64_t number;
    HistoryRule rule;
    HistoryFrame frame;       /* the innermost */
    uint32_t op;              /* the root op of the rewrite; it may be gone after the step */
    const char *symbol;       /* the function around it, without "@" */
    HistoryLocation location; /* of that op */
    int64_t parent;           /* the conversion step whose result this one legalizes */
    WireVerdict verdict;
    HistoryResult result;
    int64_t undone_by;
    int64_t attempt; /* a pattern's or fold's serial among all attempts, to find it in a rerun */
    /* If not HISTORY_NONE, this step only brings to light what some step from that one on did. */
    int64_t suspect_from;
    int64_t nanoseconds; /* in the compiler, without the steps nested in it */
} HistoryStep;

/* False if there is no such row. */
bool history_step(History *history, int64_t number, HistoryStep *step);
bool history_frame(History *history, uint32_t id, HistoryFrame *frame);
bool history_rule(History *history, uint32_t id, HistoryRule *rule);

uint32_t history_rule_count(History *history);

/* The names of the passes around a frame, outermost first. The strings are the history's. */
GPtrArray *history_passes(History *history, uint32_t frame);

/* The innermost frame of `kind` from `id` outwards. */
bool history_enclosing(History *history, uint32_t id, WireFrameKind kind, HistoryFrame *frame);
/* Whether a frame is a pass that a pipeline may name. An adaptor is none: like MLIR's own, which is
 * not recorded, it only runs the passes in it on nested ops. */
bool history_is_pipeline_pass(const HistoryFrame *frame);
/* The outermost frame of `kind` from `id` outwards. Of passes, only those above count. */
bool history_outermost(History *history, uint32_t id, WireFrameKind kind, HistoryFrame *outermost);
/* Whether `inner` is `outer` or lies inside it. */
bool history_frame_holds(History *history, uint32_t outer, uint32_t inner);

/* The final state of the last top-level run, or HISTORY_NONE. */
int64_t history_last_step(History *history);

/* Reads a number, or "last". */
bool history_parse_step(History *history, const char *text, int64_t *number, GError **error);

/* What to call a rule: its name, or else the best identity that it has. Raw; the caller frees. */
char *history_rule_title(const HistoryRule *rule);

/* The same for people to read: without the mark of an anonymous namespace. */
char *history_rule_label(const HistoryRule *rule);
char *history_plain_name(const char *name);

/* One line for a step, without its kind: "AddIAddConstant on arith.addi". Raw; the caller frees. */
char *history_step_title(const HistoryStep *step);

#endif
