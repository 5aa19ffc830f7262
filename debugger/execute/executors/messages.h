/* What irstep and a user's executor tell each other: a line of JSON for each call, and one for its
 * answer. docs/executors.md describes both. */
#ifndef DEBUGGER_EXECUTE_EXECUTORS_MESSAGES_H
#define DEBUGGER_EXECUTE_EXECUTORS_MESSAGES_H

#include "debugger/execute/job.h"
#include "ir/error.h"

void messages_write_call(const Function *function, const JobCall *call, GString *out);

/* Fills `outcome`, but for its time. The error says what is wrong with the line. */
bool messages_read_answer(const Function *function, const char *line, Outcome *outcome,
                          GError **error);

#endif
