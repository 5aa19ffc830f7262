/* Reruns a compile, and follows the code that leaves one op as it is: the patterns that decline it,
 * its folder, and the callbacks that call it legal. The rerun is an experiment. */
#ifndef DEBUGGER_TRACE_TRACE_H
#define DEBUGGER_TRACE_TRACE_H

#include "debugger/trace/decision.h"
#include "history/ask/whynot.h"

typedef enum { TRACE_PATTERN, TRACE_FOLD, TRACE_LEGAL, TRACE_ILLEGAL } TraceKind;

/* Its numbers are those of the recording. */
typedef struct {
    TraceKind kind;
    const HistoryTry *try; /* a pattern's */
    uint32_t frame;
    int64_t after_step;
    GArray *lines, *calls; /* DecisionLine and DecisionCall; NULL if no callback ran */
    bool lacks_operand_type;
    HistoryCxxLine entry; /* the first line of the user's that ran, if that is known */
} Trace;

typedef struct {
    History *history;
    const Launch *launch;
    uint32_t op;
    int64_t step;        /* one at which the op is in the IR */
    const GArray *tries; /* HistoryTry: the last attempt of each decline is traced */
    const char *glob;    /* of the only patterns to trace; NULL for all, with folds and legality */
    Progress progress;
} TracePlan;

typedef struct {
    GArray *traces;   /* Trace, in order */
    uint32_t facts;   /* WireOpFact, at the start of the last pass up to the plan's step; or 0 */
    unsigned lost;    /* attempts that could not be followed to their end */
    bool has_changed; /* a pattern that had declined has applied in the rerun */
} TraceResult;

/* It runs the recording's command, so ask the user first. */
bool trace_run(const TracePlan *plan, TraceResult *result, GError **error);
void trace_result_clear(TraceResult *result);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(TraceResult, trace_result_clear)

#endif
