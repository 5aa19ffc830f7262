/* Guards for what the flags and the traits of an op on floats leave open. */
#ifndef DEBUGGER_EXECUTE_FLOATS_H
#define DEBUGGER_EXECUTE_FLOATS_H

#include "debugger/execute/guards.h"

/* A row's guard: no operand is what `nnan` or `ninf` rules out. */
void floats_guard_finite(Guard *guard);

/* Lets the runtime round the op's result otherwise, and choose the sign of its zero, as far as
 * `traits` permit a compile to. */
void floats_vary_result(Guard *guard, unsigned traits);

/* A row's `respell` for an op that tells an infinity, which MLIR does not lower. */
void floats_compare_with_infinity(Guard *guard);

#define FLOATS_FINITE_ROW(ops)                                                                     \
    {(ops), dialect_has_finite_flags, .traits = OP_POISONS, .guard = floats_guard_finite}

#endif
