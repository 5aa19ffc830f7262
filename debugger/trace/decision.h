/* What a path shows of how a pattern, a folder or a callback came to its answer. */
#ifndef DEBUGGER_TRACE_DECISION_H
#define DEBUGGER_TRACE_DECISION_H

#include "debugger/trace/path.h"
#include "debugger/trace/statement.h"
#include "history/store/calls.h"

/* The last test that one function made. */
typedef struct {
    HistoryCxxLine at;
    Statement statement;
    bool is_newer;  /* the source was written after its binary */
    bool passes_on; /* it only returns what the next one gave */
} DecisionLine;

typedef struct {
    char *name;   /* of a function, or of a class */
    bool is_cast; /* it tested for that class of op, type, attribute, trait or interface */
    char *answer; /* "true", "false", "null", "nothing", "a value", a rank or a count; NULL if its
                     type is not known */
    char *helper; /* the function that made it, or NULL for the one that was traced */
} DecisionCall;

/* DecisionLine: that of the user's function, and then of each helper that its test rested on. It is
 * empty if the code has no line tables. Source files are read through `history`, the rerun's, or
 * are those that `recorded` has kept. */
GArray *decision_lines(const Path *path, History *history, History *recorded,
                       const PathPoint **last_call);

/* DecisionCall: the last few, in order; or only `last_call`, if the source is at hand. */
GArray *decision_calls(const Path *path, Live *live);
GArray *decision_call_alone(const PathPoint *last_call);

/* Whether a conversion gave up before the pattern's own code, on the type of an operand. */
bool decision_lacks_operand_type(const Path *path);

#endif
