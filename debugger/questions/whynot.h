/* The parts of `whynot`. */
#ifndef DEBUGGER_QUESTIONS_WHYNOT_H
#define DEBUGGER_QUESTIONS_WHYNOT_H

#include "debugger/questions/answer.h"
#include "debugger/trace/trace.h"

/* ---- whynot_pattern.c ---- */

/* Whether a word that names no op is to be taken for a pattern's name. */
bool whynot_names_pattern(History *history, const char *word);
/* The rows for the patterns that match `glob`. */
json_t *whynot_patterns(const QuestionScope *scope, const char *glob);

/* ---- whynot_trace.c ---- */

/* Asks the user, and traces. `plan` lacks its history, launch and progress. */
bool whynot_trace(const QuestionScope *scope, const json_t *arguments, TracePlan plan,
                  const Answer *answer, TraceResult *result, GError **error);
/* Adds `cxx` and `trace` to a row. `trace` may be NULL. */
json_t *whynot_add_trace(json_t *row, const Trace *trace);
/* `facts` are WireOpFact, or 0 for only what the recording knows. */
json_t *whynot_facts(const Ir *ir, const IrOp *op, uint32_t facts);

#endif
