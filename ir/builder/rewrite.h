/* Changes that keep an op's form, its operands and its users in step. An op whose form changes
 * turns generic. Each returns false or 0, with nothing changed, if it does not fit; so does one
 * that would change the form of an op from a log, which has no generic form.
 *
 * Those that reach a value's users cost a walk of its ir_use_scope. */
#ifndef IR_BUILDER_REWRITE_H
#define IR_BUILDER_REWRITE_H

#include "ir/builder/builder.h"

/* The op takes their types. `values` may be more or fewer than it had. */
bool ir_rewrite_set_operands(IrBuilder *builder, uint32_t op, const uint32_t *values,
                             uint32_t count);
/* It also shortens the operand's segment, if the op has operandSegmentSizes. */
bool ir_rewrite_erase_operand(IrBuilder *builder, uint32_t op, uint32_t index);
bool ir_rewrite_add_operand(IrBuilder *builder, uint32_t op, uint32_t value);
/* `index` is as in IrUse, so `node` is a value or a block. */
bool ir_rewrite_set_use(IrBuilder *builder, uint32_t op, uint32_t index, uint32_t node);
/* Of a value or a block. */
bool ir_rewrite_replace_uses(IrBuilder *builder, uint32_t node, uint32_t replacement);

/* Of a result or a block's argument, in its users too. */
bool ir_rewrite_set_type(IrBuilder *builder, uint32_t value, uint32_t type);

/* Makes it another kind of op, with all else the same. */
bool ir_rewrite_set_name(IrBuilder *builder, uint32_t op, const char *name);

/* `value` is as MLIR prints it, and "" for a unit attribute; NULL removes it. A property of that
 * name is set in place of an attribute. */
bool ir_rewrite_set_attribute(IrBuilder *builder, uint32_t op, const char *name, const char *value);

/* Appends an argument, and returns it. */
uint32_t ir_rewrite_add_argument(IrBuilder *builder, uint32_t block, uint32_t type);
/* These two refuse a value that is in use. */
bool ir_rewrite_erase_argument(IrBuilder *builder, uint32_t value);
/* A new op takes the old one's place, regions and other uses, and is returned. */
uint32_t ir_rewrite_erase_result(IrBuilder *builder, uint32_t value);

/* Moves `op` to just before `other`, which may be an op around it. */
bool ir_rewrite_move_before(IrBuilder *builder, uint32_t op, uint32_t other);

#endif
