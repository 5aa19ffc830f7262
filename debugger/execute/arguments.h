/* Seeded arguments for a function: the same on every run and machine, and the plainest first. */
#ifndef DEBUGGER_EXECUTE_ARGUMENTS_H
#define DEBUGGER_EXECUTE_ARGUMENTS_H

#include "debugger/execute/function.h"

/* Lists of arguments (GPtrArray of Value *). Empty if they would be too large. They are distinct,
 * unless what functions with no body answer, or a second call, makes up for that. */
GPtrArray *arguments_make(const Function *function);

/* Many more, for a function that few of those suit. Their sizes and indices are such as slices and
 * reshapes ask for. Empty if it has none to choose. */
GPtrArray *arguments_make_fitting(const Function *function);

/* The position of the argument that is an earlier one's buffer, or 0. Such inputs come last. */
guint arguments_shared(const GPtrArray *arguments);

/* A copy in which each float is off by a rounding error of the function's, chosen by `seed`. */
GPtrArray *arguments_nearby(const Function *function, const GPtrArray *arguments, guint32 seed);

#endif
