/* Writes the rows of a recording. A name is a term that history_put_name has stored, or 0.
 * Nothing here returns an error: after one, history_failure has it and no more is written. */
#ifndef HISTORY_STORE_ROWS_H
#define HISTORY_STORE_ROWS_H

#include "history/store/evidence.h"
#include "ir/edit.h"

void history_put_name(History *history, uint32_t term, IrSlice text);
void history_put_source(History *history, IrSlice name, IrSlice text);
void history_put_stderr(History *history, int64_t step, IrSlice text);
/* Gives `last` the text of the steps after it, which never came. */
void history_clamp_stderr(History *history, int64_t last);

/* docs/format.md gives the layout of each `data`. */
void history_put_terms(History *history, uint32_t first_term, IrSlice data);
void history_put_large_term(History *history, uint32_t term, IrSlice data);
void history_put_edits(History *history, int64_t first_step, IrSlice data);
void history_put_keyframe(History *history, int64_t step, IrSlice data);

typedef struct {
    uint32_t id;
    WireStepKind kind;
    uint32_t name, op_name, benefit, cxx_symbol, action;
    int64_t attempts, applied, rolled_back, nanoseconds;
} HistoryRuleRow;

void history_put_rule(History *history, const HistoryRuleRow *rule);
void history_update_rule_totals(History *history, const HistoryRuleRow *rule);

typedef struct {
    uint32_t id, parent, run, root;
    WireFrameKind kind;
    bool auxiliary;
    uint32_t name, detail, op, op_name, symbol;
    int64_t first_step;
    int64_t began_at;          /* by the compiler's clock; HISTORY_NONE if it has none */
    int64_t inner_nanoseconds; /* so far, in its frames, patterns and folds */
} HistoryFrameRow;

/* As in HistoryFrame. */
typedef struct {
    int64_t start, nanoseconds, other_nanoseconds;
} HistoryFrameTimes;

void history_put_frame(History *history, const HistoryFrameRow *frame);
/* With HISTORY_NONE and WIRE_OUTCOME_OPEN, it only stores the times so far. */
void history_end_frame(History *history, uint32_t id, int64_t end_step, WireOutcome outcome,
                       HistoryFrameTimes times);

typedef struct {
    int64_t number;
    uint32_t frame, rule, op, symbol;
    IrLocation location;
    int64_t parent, attempt, suspect_from, nanoseconds;
    WireVerdict verdict;
    HistoryResult result;
} HistoryStepRow;

/* So many at once take much less time than one by one. */
enum { HISTORY_STEP_BATCH = 64 };

void history_put_steps(History *history, const HistoryStepRow *steps, size_t count);
/* Marks the patterns and folds from `first` on as undone by step `by`, and returns the rule
 * (uint32_t) of each. The caller unrefs it. */
GArray *history_roll_back_steps(History *history, int64_t first, int64_t by);
/* The valid steps from `first` on become unchecked. */
void history_withdraw_verdicts(History *history, int64_t first);

typedef struct {
    int64_t parent; /* HISTORY_NONE unless it is a note */
    int64_t step, until_step;
    uint32_t frame;
    bool from_verifier;
    WireSeverity severity;
    uint32_t op;
    IrSlice message, file;
    uint32_t line, column;
} HistoryDiagnosticRow;

/* Returns its id. */
int64_t history_put_diagnostic(History *history, const HistoryDiagnosticRow *diagnostic);
/* With its notes. */
void history_end_diagnostic(History *history, int64_t id, int64_t until_step);

void history_put_observation(History *history, int64_t step, WireObservation kind, uint32_t op,
                             IrSlice details);
void history_put_reason(History *history, int64_t step, uint32_t op, IrSlice text);

#endif
