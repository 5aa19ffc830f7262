/* What the ops of a function, and of all that it needs, say about it. `symbols` is its
 * function_closure. */
#ifndef DEBUGGER_EXECUTE_MENTIONS_H
#define DEBUGGER_EXECUTE_MENTIONS_H

#include "debugger/execute/function.h"

/* Sets the fields from `traits` to `floats`. Returns the obstacle, or NULL. */
char *mentions_read(Function *function, const Ir *ir, const GPtrArray *symbols,
                    FunctionRunner runner);

/* Those that are new go first. */
void mentions_add_constants(Function *function, const Ir *ir, const GPtrArray *symbols);

/* One op (IrOp *) of each form, and each that is masked or may be a terminator, since no form
 * shows that. */
GPtrArray *mentions_distinct_ops(const GPtrArray *symbols);

#endif
