/* Seeded arguments for a function: the same on every run and machine, and the plainest first. */
#ifndef DEBUGGER_EXECUTE_ARGUMENTS_H
#define DEBUGGER_EXECUTE_ARGUMENTS_H

#include "debugger/execute/function.h"

/* Distinct lists of arguments (GPtrArray of Value *). Empty if they would be too large. */
GPtrArray *arguments_make(const Function *function);

/* The elements from a buffer's start to past its last. */
int64_t arguments_extent(const Value *value);

/* Sets the strides of a value that has its sizes, with no gaps. */
void arguments_pack(Value *value);

#endif
