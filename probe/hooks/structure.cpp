/* The hooks that hear of every op and block that comes, moves or goes, whoever does it, and of the
 * op that emits a diagnostic.
 *
 * They overlap on purpose: --wrap misses calls inside one object file, so each function that is
 * called from outside its own is here. */
#include "probe/hooks/session.h"
#include "probe/real.h"

namespace irstep {

template <typename Unit> static void moving(Unit *unit) {
    if (Run *run = watched)
        run->mirror.moving(unit);
    else
        noteUnwatchedChange(unit->getParentOp());
}

/* The mirror sees all that goes with it at once. */
template <typename Unit> static void destroy(Unit *unit, void (*work)(Unit *)) {
    if (Run *run = watched)
        run->mirror.destroying(unit);
    else
        noteUnwatchedChange(unit->getParentOp());
    llvm::SaveAndRestore<Run *> deaf(watched, nullptr);
    work(unit);
}

void hook::addOp(signature::OpList *list, Operation *op) {
    moving(op);
    real::addOp(list, op);
}

void hook::unlinkOp(signature::OpList *list, Operation *op) {
    moving(op);
    real::unlinkOp(list, op);
}

void hook::transferOps(signature::OpList *list, signature::OpList &from, Block::iterator first,
                       Block::iterator end) {
    Block *source = first == end ? nullptr : first->getBlock();
    real::transferOps(list, from, first, end);
    if (Run *run = watched; run && source)
        run->mirror.moving(first, end, source);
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
    moving(op);
    real::removeOp(op);
}

void hook::moveOpBeforeOp(Operation *op, Operation *other) {
    moving(op);
    real::moveOpBeforeOp(op, other);
}

void hook::moveOpAfterOp(Operation *op, Operation *other) {
    moving(op);
    real::moveOpAfterOp(op, other);
}

void hook::moveOpBefore(Operation *op, Block *block, Block::iterator place) {
    moving(op);
    real::moveOpBefore(op, block, place);
}

void hook::moveOpAfter(Operation *op, Block *block, Block::iterator place) {
    moving(op);
    real::moveOpAfter(op, block, place);
}

void hook::addBlock(signature::BlockList *list, Block *block) {
    moving(block);
    real::addBlock(list, block);
}

void hook::unlinkBlock(signature::BlockList *list, Block *block) {
    moving(block);
    real::unlinkBlock(list, block);
}

void hook::transferBlocks(signature::BlockList *list, signature::BlockList &from,
                          Region::iterator first, Region::iterator end) {
    if (watched)
        for (Block &block : llvm::make_range(first, end))
            moving(&block);
    real::transferBlocks(list, from, first, end);
}

void hook::eraseBlock(Block *block) {
    destroy(block, real::eraseBlock);
}

void hook::destroyBlock(Block *block) {
    destroy(block, real::destroyBlock);
}

static Operation *cloned(Operation *original, Operation *copy) {
    if (Run *run = watched)
        run->mirror.cloned(original, copy);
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
