/* For the hooks that hear of every op and block that comes, moves or goes, whoever does it. Each is
 * called just before the change, on any thread, and a change may be heard twice. */
#ifndef PROBE_ENGINE_STEPS_STRUCTURE_H
#define PROBE_ENGINE_STEPS_STRUCTURE_H

#include "probe/engine/steps/session.h"

/* `into` is NULL if the op only leaves its block. */
void structure_move_op(Operation *op, Block *into);
/* From `first` up to `end`, which is NULL for all the rest. */
void structure_move_ops(Block *from, Operation *first, const Operation *end, Block *into);
/* `owner` is the op that it will be in, or was. */
void structure_move_block(Block *block, Operation *owner);
void structure_move_blocks(Region *from, Block *first, const Block *end, Operation *owner);
/* These call `destroy` themselves. */
void structure_destroy_op(Operation *op, void (*destroy)(Operation *));
void structure_destroy_block(Block *block, void (*destroy)(Block *));
/* These two come after the change. A rewriter has finished one in place; `copy` is returned. */
void structure_modify(Operation *op);
Operation *structure_clone(const Operation *original, Operation *copy);
/* The op is about to emit a diagnostic. */
void structure_emit(Operation *op);

#endif
