/* Divides what a pass changes with no driver into steps, each what its author would call one
 * change.
 *
 * The events come from the lists that hold ops and blocks, just before they take effect. A rewrite
 * is sent when the first event of the next one comes, since only that shows that it has ended. */
#ifndef PROBE_HOOKS_REWRITES_H
#define PROBE_HOOKS_REWRITES_H

#include "probe/mirror/mirror.h"

namespace irstep {

class Run;

class Rewrites {
  public:
    explicit Rewrites(Run &run) : run(run) {}

    /* Whether a pass or a transform op is at work by itself. If not, events are ignored. */
    bool listens() const;

    void inserting(Operation *op, Block *into);
    void moving(Operation *op, Block *into);
    /* The op leaves its block, to be erased or to go elsewhere. */
    void removing(Operation *op);
    void erasing(Operation *op);
    void erased();
    /* Several ops move at once. */
    void splicing(Block *from, Block *into);
    /* The block comes, moves or goes. `owner` is the op that it will be in, or was. */
    void reshaping(Block *block, Operation *owner);
    void modified(Operation *op);

    /* Where MLIR itself says that `work` is one change to `op`. `action` must be a literal. */
    LogicalResult section(StringRef action, Operation *op, function_ref<LogicalResult()> work);

    /* Sends all that is left. */
    void finish();

  private:
    struct Rewrite {
        StringRef action; /* that of a section */
        OpNode *subject = nullptr;
        OpNode *lastErased = nullptr;
        BlockNode *lastBlock = nullptr;
        SmallVector<OpNode *> created, moved, detached;
        SmallVector<BlockNode *> reshaped, unfinished;
        unsigned events = 0, erasures = 0;
        bool leavesUses = false;
    };

    bool begins(OpNode *place, bool isAnother);
    void touch(Block *block);
    bool isWhole();
    bool continuesCreation(Operation *op) const;
    bool continuesWithRemovalOf(OpNode *node) const;
    void suspectAround(const Rewrite &rewrite);
    void cut();
    void send(OpNode *subject, StringRef action, bool mayPostpone);

    Run &run;
    Rewrite open;
    SmallVector<OpNode *> redirected; /* a rewriter changed their operands, and nothing else */
    bool isInSection = false, isFiltered = false;
};

} // namespace irstep

#endif
