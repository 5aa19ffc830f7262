/* The one place where a mirror changes. */
#ifndef IR_APPLY_H
#define IR_APPLY_H

#include "ir/model.h"

/* Applies the edits of step `step`, or a keyframe to an empty mirror. The edits are untrusted.
 * After a failure the mirror is fit only for ir_free, or for ir_undo if the step was `undoable`. A
 * step that is not also makes all earlier ones final. */
bool ir_apply_edits(Ir *ir, IrEdits edits, uint32_t step, bool undoable, GError **error);
/* The same for the wire's form. */
bool ir_apply(Ir *ir, IrSlice edits, uint32_t step, bool undoable, GError **error);

/* How many of the latest steps ir_undo can take back. Old ones are dropped to bound memory. */
size_t ir_undo_depth(const Ir *ir);
void ir_undo(Ir *ir);

#endif
