/* The hooks that hear of every op and block that comes, moves or goes, whoever does it, and of the
 * op that emits a diagnostic.
 *
 * They overlap on purpose: --wrap misses calls inside one object file, so each function that is
 * called from outside its own is here. */
#include "probe/headers/engine.h"

#if __has_include("mlir/IR/Remarks.h")
#include "mlir/IR/Remarks.h"
#endif

namespace irstep {

/* The block or the region that a list is a member of. */
template <typename Owner, typename Unit> static Owner *holderOf(llvm::ilist_traits<Unit> *traits) {
    auto member = Owner::getSublistAccess(static_cast<Unit *>(nullptr));
    ptrdiff_t offset = 0;
    memcpy(&offset, &member, sizeof offset);
    auto *list = static_cast<llvm::iplist<Unit> *>(traits);
    return reinterpret_cast<Owner *>(reinterpret_cast<char *>(list) - offset);
}

void hook::addOp(signature::OpList *list, Operation *op) {
    structure_move_op(op, holderOf<Block>(list));
    real::addOp(list, op);
}

void hook::unlinkOp(signature::OpList *list, Operation *op) {
    structure_move_op(op, nullptr);
    real::unlinkOp(list, op);
}

void hook::transferOps(signature::OpList *list, signature::OpList &from, Block::iterator first,
                       Block::iterator end) {
    if (auto *source = holderOf<Block>(&from); first != end)
        structure_move_ops(source, &*first, end == source->end() ? nullptr : &*end,
                           holderOf<Block>(list));
    real::transferOps(list, from, first, end);
}

void hook::deleteOp(Operation *op) {
    structure_destroy_op(op, real::deleteOp);
}

void hook::eraseOp(Operation *op) {
    structure_destroy_op(op, real::eraseOp);
}

void hook::destroyOp(Operation *op) {
    structure_destroy_op(op, real::destroyOp);
}

void hook::removeOp(Operation *op) {
    structure_move_op(op, nullptr);
    real::removeOp(op);
}

void hook::moveOpBeforeOp(Operation *op, Operation *other) {
    structure_move_op(op, other->getBlock());
    real::moveOpBeforeOp(op, other);
}

void hook::moveOpAfterOp(Operation *op, Operation *other) {
    structure_move_op(op, other->getBlock());
    real::moveOpAfterOp(op, other);
}

void hook::moveOpBefore(Operation *op, Block *block, Block::iterator place) {
    structure_move_op(op, block);
    real::moveOpBefore(op, block, place);
}

void hook::moveOpAfter(Operation *op, Block *block, Block::iterator place) {
    structure_move_op(op, block);
    real::moveOpAfter(op, block, place);
}

void hook::addBlock(signature::BlockList *list, Block *block) {
    structure_move_block(block, holderOf<Region>(list)->getParentOp());
    real::addBlock(list, block);
}

void hook::unlinkBlock(signature::BlockList *list, Block *block) {
    structure_move_block(block, block->getParentOp());
    real::unlinkBlock(list, block);
}

void hook::transferBlocks(signature::BlockList *list, signature::BlockList &from,
                          Region::iterator first, Region::iterator end) {
    if (auto *source = holderOf<Region>(&from); first != end)
        structure_move_blocks(source, &*first, end == source->end() ? nullptr : &*end,
                              holderOf<Region>(list)->getParentOp());
    real::transferBlocks(list, from, first, end);
}

void hook::eraseBlock(Block *block) {
    structure_destroy_block(block, real::eraseBlock);
}

void hook::destroyBlock(Block *block) {
    structure_destroy_block(block, real::destroyBlock);
}

void hook::finalizeModification(RewriterBase *rewriter, Operation *op) {
    structure_modify(op);
    real::finalizeModification(rewriter, op);
}

/* NOLINTNEXTLINE(performance-unnecessary-value-param): MLIR fixes the type */
Operation *hook::cloneOp(Operation *op, IRMapping &mapping, Operation::CloneOptions options) {
    return structure_clone(op, real::cloneOp(op, mapping, options));
}

Operation *hook::cloneOpWith(Operation *op, IRMapping &mapping,
                             const Operation::CloneOptions &options) {
    return structure_clone(op, real::cloneOpWith(op, mapping, options));
}

#define EMITTER_HOOK(name, Emitter, op)                                                            \
    InFlightDiagnostic hook::name(Emitter emitter, const Twine &message) {                         \
        structure_emit(op);                                                                        \
        return real::name(emitter, message);                                                       \
    }
EMITTER_HOOK(emitError, Operation *, emitter)
EMITTER_HOOK(emitOpError, Operation *, emitter)
EMITTER_HOOK(emitWarning, Operation *, emitter)
EMITTER_HOOK(emitRemark, Operation *, emitter)
EMITTER_HOOK(emitStateError, OpState *, emitter->getOperation())
EMITTER_HOOK(emitStateOpError, OpState *, emitter->getOperation())
EMITTER_HOOK(emitStateWarning, OpState *, emitter->getOperation())
EMITTER_HOOK(emitStateRemark, OpState *, emitter->getOperation())

#if __has_include("mlir/IR/Remarks.h")
/* Its two words are its engine, and its remark unless the engine's filter has refused that. */
void hook::finishRemark(void *flight) {
    static_assert(sizeof(remark::detail::InFlightRemark) == 2 * sizeof(void *));
    if (const auto *made = static_cast<remark::detail::Remark **>(flight)[1]; made && watched) {
        AUTO_BYTES(text);
        BytesStream stream(text);
        made->print(stream);
        remark_hear(made->getLocation().getAsOpaquePointer(), bytes_text(&text));
    }
    real::finishRemark(flight);
}
#endif

/* The probe's own diagnostics need no printed op or trace. It may not set the context to leave them
 * out: other threads read those settings, and MLIR asserts that no pass manager is running. */
bool hook::printsOpOnDiagnostic(MLIRContext *context) {
    return !capturing && real::printsOpOnDiagnostic(context);
}

bool hook::printsTraceOnDiagnostic(MLIRContext *context) {
    return !capturing && real::printsTraceOnDiagnostic(context);
}

void hook::failAssertion(const char *text, const char *file, unsigned line, const char *function) {
    session_note_assertion(WIRE_SAW_ASSERTION, text, file, line, function);
    real::failAssertion(text, file, line, function);
}

void hook::reachUnreachable(const char *text, const char *file, unsigned line) {
    session_note_assertion(WIRE_SAW_UNREACHABLE, text, file, line, nullptr);
    real::reachUnreachable(text, file, line);
}

template <typename Function>
static LogicalResult asOneRewrite(const char *action, Operation *op, const Function &work) {
    return success(rewrites_section(action, op, workOf(work)));
}

LogicalResult hook::inlineCall(void *inliner, function_ref<void()> cloner, AnyInterface call,
                               AnyInterface callee, Region *body, bool clones) {
    return asOneRewrite("inline", call.op, [&] {
        return real::inlineCall(inliner, cloner, call, callee, body, clones);
    });
}

LogicalResult hook::inlineCallPlainly(void *inliner, AnyInterface call, AnyInterface callee,
                                      Region *body, bool clones) {
    return asOneRewrite("inline", call.op, [&] {
        return real::inlineCallPlainly(inliner, call, callee, body, clones);
    });
}

LogicalResult hook::bufferize(AnyInterface *self, RewriterBase &rewriter, const void *options,
                              void *state) {
    return asOneRewrite("bufferize", self->op,
                        [&] { return real::bufferize(self, rewriter, options, state); });
}

LogicalResult hook::bufferizeStatelessly(AnyInterface *self, RewriterBase &rewriter,
                                         const void *options) {
    return asOneRewrite("bufferize", self->op,
                        [&] { return real::bufferizeStatelessly(self, rewriter, options); });
}

} // namespace irstep
