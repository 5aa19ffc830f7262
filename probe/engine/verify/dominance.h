/* Which block of the mirror dominates which. It serves to raise suspicion, never for a verdict. */
#ifndef PROBE_ENGINE_VERIFY_DOMINANCE_H
#define PROBE_ENGINE_VERIFY_DOMINANCE_H

#include "probe/engine/mirror/nodes.h"

/* It holds until a block or a branch of the region changes. Returns how many blocks it has. */
size_t dominance_compute(const Chain *region);

/* As in MLIR, every block dominates one that cannot be reached. */
static inline bool dominance_holds(const Node *over, const Node *block) {
    return !block->rank || (over->rank && over->subtree_start <= block->subtree_start &&
                            block->subtree_start < over->subtree_start + over->subtree_size);
}

#endif
