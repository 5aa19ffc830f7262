/* Looks for signs that a step made valid IR invalid, at the cost of what the step changed.
 *
 * It only raises suspicion; the verdict is MLIR's. Checks that cost more than the change are paid
 * from a budget that each step adds to, and past that they are left to the next backstop. */
#ifndef PROBE_ENGINE_VERIFY_INCREMENTAL_H
#define PROBE_ENGINE_VERIFY_INCREMENTAL_H

#include "probe/engine/mirror/mirror.h"

typedef struct {
    Mirror *mirror;
    Changes pending;
    int64_t budget, symbol_count;
    void *symbol_tables;
    Map symbol_users; /* a NodeList, by the symbol's name */
    Map symbol_uses;  /* each name and op in those */
} Incremental;

void incremental_start(Incremental *check, Mirror *mirror);
void incremental_free(Incremental *check);
void incremental_note(Incremental *check, const Changes *changes);
/* Whether what was noted leaves nothing to check, as after the erasure of a dead op. */
bool incremental_is_idle(const Incremental *check);
/* The op that must be verified in view of all that was noted, if any. The caller verifies
 * `covered` in any case, and holds a Capture. */
Node *incremental_take_suspect(Incremental *check, const Node *covered);
/* Whether the checks of this one op fail. */
bool incremental_looks_invalid(Incremental *check, Node *op);

/* Either may be NULL. */
Node *common_ancestor(Node *first, Node *second);
/* Whether the block, which must be in an op, has the terminator that it needs. */
bool block_ends_well(Block *block);

#endif
