/* Changes a mirror of its own, one edit at a time, and keeps the edits.
 *
 * Ops, blocks and values are given as nodes. What does not fit the IR changes nothing, and returns
 * false or 0. The builder knows no dialect, so only MLIR can say whether the result is valid: to
 * add an argument to a function, for one, set its function_type too. ir/builder/rewrite.h has the
 * changes that take several edits. */
#ifndef IR_BUILDER_BUILDER_H
#define IR_BUILDER_BUILDER_H

#include "ir/model.h"

typedef struct IrBuilder IrBuilder;

/* With no IR and no terms. */
IrBuilder *ir_builder_new(void);
/* With a copy of `ir`, whose nodes and terms keep their numbers. The terms of `ir` must outlive the
 * builder, and are not added to. */
IrBuilder *ir_builder_copy(const Ir *ir);
void ir_builder_free(IrBuilder *builder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(IrBuilder, ir_builder_free)

/* The same mirror for the builder's life. Print it in the generic form: the custom syntax of an op
 * may tell of nested ops that have changed. */
const Ir *ir_builder_ir(const IrBuilder *builder);

/* The edits of the current step. */
IrSlice ir_builder_edits(const IrBuilder *builder);
void ir_builder_next_step(IrBuilder *builder);

/* A point of the current step to go back to. */
typedef struct {
    size_t edit_count, edit_bytes;
    IrEditBase base;
} IrBuilderMark;

IrBuilderMark ir_builder_mark(const IrBuilder *builder);
/* False, with nothing undone, if millions of ops have changed since. */
bool ir_builder_undo(IrBuilder *builder, IrBuilderMark mark);

/* The term of a name, or of a type or an attribute as MLIR prints it. 0 for "". */
uint32_t ir_builder_term(IrBuilder *builder, const char *text);
/* The form with the fields of `shape`, but for its term and its syntax. With NULL for `syntax` it
 * prints in the generic form. */
const IrForm *ir_builder_form(IrBuilder *builder, const IrForm *shape, const char *syntax);

/* Any edit. Its nodes, if new, must be higher than ir_builder_last_node. */
bool ir_builder_apply(IrBuilder *builder, const IrEdit *edit);
uint32_t ir_builder_last_node(const IrBuilder *builder);

/* For both ops and blocks, 0 for `after` means the front. An op with block 0 is a root. `refs`
 * holds the operands and then the successors. New values and blocks get names that no other has. */
uint32_t ir_builder_insert_op(IrBuilder *builder, uint32_t block, uint32_t after,
                              const IrForm *form, const uint32_t *refs, IrLocation location);
uint32_t ir_builder_insert_block(IrBuilder *builder, uint32_t op, uint32_t region, uint32_t after,
                                 const uint32_t *argument_types, uint32_t argument_count);

/* The form must have as many results and regions as before. */
bool ir_builder_update_op(IrBuilder *builder, uint32_t op, const IrForm *form,
                          const uint32_t *refs);
/* An argument with node 0 is new, and needs only its type. */
bool ir_builder_set_arguments(IrBuilder *builder, uint32_t block, const IrEditValue *arguments,
                              uint32_t count);

bool ir_builder_move_op(IrBuilder *builder, uint32_t op, uint32_t block, uint32_t after);
bool ir_builder_move_block(IrBuilder *builder, uint32_t block, uint32_t op, uint32_t region,
                           uint32_t after);

/* With all that they hold. Uses of what they defined are left dangling. */
bool ir_builder_erase_op(IrBuilder *builder, uint32_t op);
bool ir_builder_erase_block(IrBuilder *builder, uint32_t block);

#endif
