/* Changes the signature of a function of any dialect: a symbol with one region and a function_type.
 * Its type, its entry block, its returns and the attributes of its arguments and results stay in
 * step. Its callers are left as they are. After a failure, undo to a mark. */
#ifndef IR_BUILDER_FUNCTION_H
#define IR_BUILDER_FUNCTION_H

#include "ir/builder/builder.h"

/* False if `op` is no function, or has a type of an unknown form. */
bool ir_function_counts(const Ir *ir, const IrOp *op, uint32_t *arguments, uint32_t *results);

/* The ops (IrOp) that name it as a symbol. The caller unrefs. */
GPtrArray *ir_function_users(const Ir *ir, const IrOp *function);

/* The terminators (IrOp) of its blocks that have no successor. The caller unrefs. */
GPtrArray *ir_function_returns(const IrOp *function);

/* Returns the new argument, or 0. */
uint32_t ir_function_add_argument(IrBuilder *builder, const IrOp *function, uint32_t type);
/* It refuses one that is in use. */
bool ir_function_erase_argument(IrBuilder *builder, const IrOp *function, uint32_t index);

/* It needs a function with one return. */
bool ir_function_add_result(IrBuilder *builder, const IrOp *function, uint32_t value);
bool ir_function_erase_result(IrBuilder *builder, const IrOp *function, uint32_t index);

#endif
