/* Seeded arguments for a function: the same on every run and machine, and the plainest first. */
#ifndef DEBUGGER_EXECUTE_ARGUMENTS_H
#define DEBUGGER_EXECUTE_ARGUMENTS_H

#include "debugger/execute/function.h"

/* Distinct lists of arguments (GPtrArray of Value *). Empty if they would be too large. */
GPtrArray *arguments_make(const Function *function);

/* A copy in which each float is off by a rounding error of the function's, chosen by `seed`. */
GPtrArray *arguments_nearby(const Function *function, const GPtrArray *arguments, guint32 seed);

#endif
