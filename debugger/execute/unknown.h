/* A compile must take it that an op of an unregistered dialect may do anything, as a function with
 * no body may. So irstep stands in for it in the same way. */
#ifndef DEBUGGER_EXECUTE_UNKNOWN_H
#define DEBUGGER_EXECUTE_UNKNOWN_H

#include "debugger/execute/op.h"

/* Whether it is such an op, and has nothing that a call lacks. The last op of a block may be its
 * terminator. */
bool unknown_is_call(const IrOp *op);

/* The name of the function that stands for it, and for each op with the same name, attributes and
 * types. The caller frees it. */
char *unknown_callee(const Ir *ir, const IrOp *op);

/* As op_signature. */
GPtrArray *unknown_signature(const Ir *ir, const IrOp *op);

#endif
