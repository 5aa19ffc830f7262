/* The code between the runtime's slots and a function's own parameters and results. */
#ifndef DEBUGGER_EXECUTE_WRAPPER_H
#define DEBUGGER_EXECUTE_WRAPPER_H

#include "debugger/execute/function.h"

/* Appends an llvm.func called `name`, which takes an array of RuntimeSlot and calls `function`. */
void wrapper_write(GString *out, const char *name, const Function *function);

#endif
