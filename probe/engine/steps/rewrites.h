/* Divides what a pass changes with no driver into steps, each what its author would call one
 * change.
 *
 * The events come from the lists that hold ops and blocks, just before they take effect. A rewrite
 * is sent when the first event of the next one comes, since only that shows that it has ended. */
#ifndef PROBE_ENGINE_STEPS_REWRITES_H
#define PROBE_ENGINE_STEPS_REWRITES_H

#include "probe/engine/mirror/mirror.h"

typedef struct Run Run;

typedef struct {
    /* Of the rewrite that is open. */
    const char *action; /* that of a section, or NULL */
    Node *subject, *last_erased, *last_block;
    NodeList created, moved, detached, reshaped, unfinished;
    unsigned events, erasures;
    bool leaves_uses;

    NodeList redirected; /* a rewriter changed their operands, and nothing else */
    bool is_in_section, is_filtered;
} Rewrites;

/* Whether a pass or a transform op is at work by itself. The events are for that time alone. */
bool rewrites_listen(const Run *run);

void rewrites_insert(Run *run, Operation *op, Block *into);
void rewrites_move(Run *run, Operation *op, Block *into);
/* The op leaves its block, to be erased or to go elsewhere. */
void rewrites_remove(Run *run, Operation *op);
void rewrites_erase(Run *run, Operation *op);
/* Several ops move at once. */
void rewrites_splice(Run *run, Block *from, Block *into);
/* The block comes, moves or goes. `owner` is the op that it will be in, or was. */
void rewrites_reshape(Run *run, Block *block, Operation *owner);
void rewrites_modify(Run *run, Operation *op);

/* An erasure has taken effect. */
void rewrites_erased(Run *run);
/* Sends all that is left. */
void rewrites_finish(Run *run);
void rewrites_free(Rewrites *rewrites);

/* Where MLIR itself says that `work` is one change to `op`. `action` must be a literal. */
bool rewrites_section(const char *action, Operation *op, Work work);

#endif
