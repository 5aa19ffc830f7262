/* The hooks that hear of every op and block that comes, moves or goes, whoever does it, and of the
 * op that emits a diagnostic.
 *
 * They overlap on purpose: --wrap misses calls inside one object file, so each function that is
 * called from outside its own is here. */
#include "probe/hooks/session.h"
#include "probe/real.h"

namespace irstep {

static void noteCall(Run &run, WireCall kind, Operation *op) {
    if (run.calls.areWanted() && !run.isWorking)
        run.calls.note(kind, run.mirror.nodeFor(op));
}

/* `into` is null if the op only leaves its block. */
static void moving(Operation *op, Block *into) {
    Run *run = watched;
    if (!run)
        return noteUnwatchedChange(op->getParentOp());
    CLOCK_SAMPLED(&run->channel.control());
    bool isNew = !op->getBlock() && !run->mirror.nodeFor(op)->mirrored;
    if (!into)
        run->rewrites.removing(op);
    else if (op->getBlock())
        run->rewrites.moving(op, into);
    else
        run->rewrites.inserting(op, into);
    run->mirror.moving(op);
    if (into)
        noteCall(*run, isNew ? WIRE_CALL_CREATED : WIRE_CALL_MOVED, op);
}

static void moving(Block *block, Operation *owner) {
    Run *run = watched;
    if (!run)
        return noteUnwatchedChange(block->getParentOp());
    CLOCK_SAMPLED(&run->channel.control());
    run->rewrites.reshaping(block, owner);
    run->mirror.moving(block);
}

static void destroying(Run &run, Operation *op) {
    CLOCK_SAMPLED(&run.channel.control());
    run.rewrites.erasing(op);
    noteCall(run, WIRE_CALL_ERASED, op);
    run.mirror.destroying(op);
}

static void destroying(Run &run, Block *block) {
    CLOCK_SAMPLED(&run.channel.control());
    run.rewrites.reshaping(block, block->getParentOp());
    run.mirror.destroying(block);
}

/* The mirror sees all that goes with it at once. */
template <typename Unit> static void destroy(Unit *unit, void (*work)(Unit *)) {
    Run *run = watched;
    if (!run) {
        noteUnwatchedChange(unit->getParentOp());
        return work(unit);
    }
    destroying(*run, unit);
    watched = nullptr;
    work(unit);
    watched = run;
    run->rewrites.erased();
}

/* The block or the region that a list is a member of. */
template <typename Owner, typename Unit> static Owner *holderOf(llvm::ilist_traits<Unit> *traits) {
    auto member = Owner::getSublistAccess(static_cast<Unit *>(nullptr));
    ptrdiff_t offset = 0;
    memcpy(&offset, &member, sizeof offset);
    auto *list = static_cast<llvm::iplist<Unit> *>(traits);
    return reinterpret_cast<Owner *>(reinterpret_cast<char *>(list) - offset);
}

void hook::addOp(signature::OpList *list, Operation *op) {
    moving(op, holderOf<Block>(list));
    real::addOp(list, op);
}

void hook::unlinkOp(signature::OpList *list, Operation *op) {
    moving(op, nullptr);
    real::unlinkOp(list, op);
}

void hook::transferOps(signature::OpList *list, signature::OpList &from, Block::iterator first,
                       Block::iterator end) {
    Run *run = first == end ? nullptr : watched;
    Block *source = run ? first->getBlock() : nullptr;
    if (run && std::next(first) == end) {
        run->rewrites.moving(&*first, holderOf<Block>(list));
    } else if (run) {
        run->rewrites.splicing(source, holderOf<Block>(list));
    }
    real::transferOps(list, from, first, end);
    if (run) {
        CLOCK_SAMPLED(&run->channel.control());
        run->mirror.moving(first, end, source);
        noteCall(*run, WIRE_CALL_MOVED, &*first);
    }
}

void hook::deleteOp(Operation *op) {
    destroy(op, real::deleteOp);
}

void hook::eraseOp(Operation *op) {
    destroy(op, real::eraseOp);
}

void hook::destroyOp(Operation *op) {
    destroy(op, real::destroyOp);
}

void hook::removeOp(Operation *op) {
    moving(op, nullptr);
    real::removeOp(op);
}

void hook::moveOpBeforeOp(Operation *op, Operation *other) {
    moving(op, other->getBlock());
    real::moveOpBeforeOp(op, other);
}

void hook::moveOpAfterOp(Operation *op, Operation *other) {
    moving(op, other->getBlock());
    real::moveOpAfterOp(op, other);
}

void hook::moveOpBefore(Operation *op, Block *block, Block::iterator place) {
    moving(op, block);
    real::moveOpBefore(op, block, place);
}

void hook::moveOpAfter(Operation *op, Block *block, Block::iterator place) {
    moving(op, block);
    real::moveOpAfter(op, block, place);
}

void hook::addBlock(signature::BlockList *list, Block *block) {
    moving(block, holderOf<Region>(list)->getParentOp());
    real::addBlock(list, block);
}

void hook::unlinkBlock(signature::BlockList *list, Block *block) {
    moving(block, block->getParentOp());
    real::unlinkBlock(list, block);
}

void hook::transferBlocks(signature::BlockList *list, signature::BlockList &from,
                          Region::iterator first, Region::iterator end) {
    if (Run *run = watched; run && first != end) {
        run->rewrites.reshaping(&*first, holderOf<Region>(list)->getParentOp());
        for (Block &block : llvm::make_range(first, end))
            run->mirror.moving(&block);
    }
    real::transferBlocks(list, from, first, end);
}

void hook::eraseBlock(Block *block) {
    destroy(block, real::eraseBlock);
}

void hook::destroyBlock(Block *block) {
    destroy(block, real::destroyBlock);
}

static Operation *cloned(Operation *original, Operation *copy) {
    if (Run *run = watched) {
        CLOCK_SAMPLED(&run->channel.control());
        run->mirror.cloned(original, copy);
    }
    return copy;
}

/* NOLINTNEXTLINE(performance-unnecessary-value-param): MLIR fixes the type */
Operation *hook::cloneOp(Operation *op, IRMapping &mapping, Operation::CloneOptions options) {
    return cloned(op, real::cloneOp(op, mapping, options));
}

Operation *hook::cloneOpWith(Operation *op, IRMapping &mapping,
                             const Operation::CloneOptions &options) {
    return cloned(op, real::cloneOpWith(op, mapping, options));
}

static void emitting(Operation *op) {
    if (Run *run = watched)
        run->diagnostics.expectFrom(op);
}

InFlightDiagnostic hook::emitError(Operation *op, const Twine &message) {
    emitting(op);
    return real::emitError(op, message);
}

InFlightDiagnostic hook::emitOpError(Operation *op, const Twine &message) {
    emitting(op);
    return real::emitOpError(op, message);
}

InFlightDiagnostic hook::emitWarning(Operation *op, const Twine &message) {
    emitting(op);
    return real::emitWarning(op, message);
}

InFlightDiagnostic hook::emitRemark(Operation *op, const Twine &message) {
    emitting(op);
    return real::emitRemark(op, message);
}

InFlightDiagnostic hook::emitStateWarning(OpState *op, const Twine &message) {
    emitting(op->getOperation());
    return real::emitStateWarning(op, message);
}

InFlightDiagnostic hook::emitStateRemark(OpState *op, const Twine &message) {
    emitting(op->getOperation());
    return real::emitStateRemark(op, message);
}

InFlightDiagnostic hook::emitStateError(OpState *op, const Twine &message) {
    emitting(op->getOperation());
    return real::emitStateError(op, message);
}

InFlightDiagnostic hook::emitStateOpError(OpState *op, const Twine &message) {
    emitting(op->getOperation());
    return real::emitStateOpError(op, message);
}

} // namespace irstep
