#include "probe/hooks/rewrites.h"

#include "probe/hooks/session.h"
#include "probe/real.h"

namespace irstep {

/* A rewrite ends after this many events once its blocks are whole, and after that many anyway. */
constexpr unsigned mostEventsOfWholeRewrite = 64;
constexpr unsigned mostEventsOfRewrite = 1024;
constexpr unsigned mostDeadOperands = 16;
constexpr unsigned mostDetachedOps = 8;
/* A constant that has just been made may have taken over very many uses. */
constexpr unsigned mostFollowedUsers = 256;

bool Rewrites::listens() const {
    return !run.driver && !run.opaque && !run.verifying && !run.isWorking && run.frame().passRule &&
           run.frame().passMatches;
}

static bool shareKnownLocation(const OpNode *node, Operation *op) {
    const void *location = node->real ? node->real->getLoc().getAsOpaquePointer() : node->location;
    return location == op->getLoc().getAsOpaquePointer() && !isa<UnknownLoc>(op->getLoc());
}

static OpNode *mirroredAround(const Mirror &mirror, Operation *op) {
    while (op && !(mirror.find(op) && mirror.find(op)->mirrored))
        op = op->getParentOp();
    return op ? mirror.find(op) : nullptr;
}

void Rewrites::touch(Block *block) {
    if (!block)
        return;
    open.lastBlock = run.mirror.nodeFor(block);
    if (open.unfinished.empty() || open.unfinished.back() != open.lastBlock)
        open.unfinished.push_back(open.lastBlock);
}

/* Nothing that the IR had is in the air, and each block that was touched has its terminator. */
bool Rewrites::isWhole() {
    llvm::erase_if(open.detached, [](OpNode *op) { return !op->real || op->real->getBlock(); });
    if (!open.detached.empty() && open.detached.size() <= mostDetachedOps)
        return false;
    open.detached.clear();
    for (; !open.unfinished.empty(); open.unfinished.pop_back()) {
        const BlockNode *block = open.unfinished.back();
        if (block->real && (block->real->getParentOp() ? !endsWell(*block->real) : block->mirrored))
            return false;
    }
    return true;
}

/* Counts an event at `place`, after any rewrite that it shows to have ended. False if the user's
 * filter leaves it out. */
bool Rewrites::begins(OpNode *place, bool isAnother) {
    if (place && !run.symbolMatches(place)) {
        cut();
        isFiltered = true;
        return false;
    }
    if (std::exchange(isFiltered, false))
        run.recordIfChanged({run.frame().rule, run.frame().op});
    if (isAnother && !isInSection && (isWhole() || open.events > mostEventsOfRewrite))
        cut();
    open.events++;
    return true;
}

bool Rewrites::continuesCreation(Operation *op) const {
    if (open.events >= mostEventsOfWholeRewrite || !open.action.empty())
        return false;
    /* Some erase the old op first. */
    if (open.erasures)
        return open.created.empty() && open.erasures == 1 && shareKnownLocation(open.subject, op);
    if (open.created.empty())
        return open.moved.empty();
    Operation *last = open.created.back()->real;
    return !last || (last->getNumResults() && last->use_empty()) ||
           shareKnownLocation(open.created.back(), op) || llvm::is_contained(last->getUsers(), op);
}

void Rewrites::inserting(Operation *op, Block *into) {
    if (!listens())
        return;
    OpNode *node = run.mirror.nodeFor(op);
    if (node->mirrored)
        return moving(op, into);
    /* What is built inside a new op is part of it. */
    OpNode *parent = into->getParentOp() ? run.mirror.find(into->getParentOp()) : nullptr;
    if (!parent || !parent->mirrored || !begins(parent, !continuesCreation(op)))
        return;
    open.created.push_back(node);
    touch(into);
}

void Rewrites::moving(Operation *op, Block *into) {
    OpNode *node = listens() ? run.mirror.find(op) : nullptr;
    if (!node || !node->mirrored || (!open.moved.empty() && open.moved.back() == node))
        return;
    const BlockNode *target = run.mirror.find(into);
    bool continues = llvm::is_contained(open.detached, node) ||
                     (!open.erasures && (!target || !target->mirrored ||
                                         (open.events < mostEventsOfWholeRewrite &&
                                          (!open.created.empty() || !open.reshaped.empty()))));
    if (!begins(node, !continues))
        return;
    open.moved.push_back(node);
    touch(op->getBlock());
    touch(into);
}

/* All of its user's, or of a wide one just that. */
static OperandRange operandsAround(const Use &use) {
    OperandRange all = use.user->real->getOperands();
    size_t index = &use - use.user->refs;
    return use.user->isWide() && index < all.size() ? all.slice(index, 1) : all;
}

bool Rewrites::continuesWithRemovalOf(OpNode *node) const {
    Operation *op = node->real;
    Block *last = open.lastBlock ? open.lastBlock->real : nullptr;
    if (node == open.subject || llvm::is_contained(open.detached, node) ||
        (open.subject && holds(node, open.subject)) ||
        (open.lastBlock && holds(node, open.lastBlock->parent())) ||
        (last && last->getParentOp() && op->isAncestor(last->getParentOp())))
        return true;
    /* The last use of a value went with the last op. */
    if (open.erasures)
        return open.erasures < mostDeadOperands &&
               llvm::any_of(
                   ArrayRef(open.lastErased->refs, open.lastErased->refCount),
                   [&](const Use &use) {
                       return use.value && use.value->id > node->id &&
                              use.value->id <= node->id + node->resultCount;
                   });
    if (op->mightHaveTrait<OpTrait::IsTerminator>() || !open.reshaped.empty())
        return true;
    for (ValueNode &result : node->results())
        if (const OpNode *user = result.uses ? result.uses->user : nullptr; user && user->real)
            for (Value operand : operandsAround(*result.uses))
                if (const OpNode *source = operand && operand.getDefiningOp()
                                               ? run.mirror.find(operand.getDefiningOp())
                                               : nullptr;
                    source && !source->mirrored)
                    return true;
    const OpNode *made = open.created.empty() ? nullptr : open.created.back();
    return made && made->real &&
           (shareKnownLocation(made, op) || made->real->getNextNode() == op ||
            made->real->getPrevNode() == op);
}

void Rewrites::removing(Operation *op) {
    OpNode *node = listens() ? run.mirror.find(op) : nullptr;
    if (!node || !node->mirrored || !begins(node, !continuesWithRemovalOf(node)))
        return;
    open.detached.push_back(node);
    touch(op->getBlock());
}

void Rewrites::erasing(Operation *op) {
    OpNode *node = listens() ? run.mirror.find(op) : nullptr;
    if (!node || !node->mirrored)
        return;
    bool leavesUses =
        llvm::any_of(op->getUsers(), [&](Operation *user) { return !op->isAncestor(user); });
    if (!begins(node, !continuesWithRemovalOf(node)))
        return;
    bool isFirst =
        open.action.empty() && (!open.erasures || open.subject->form->has(WIRE_TRAIT_TERMINATOR));
    if (!open.subject || leavesUses || isFirst || holds(node, open.subject))
        open.subject = node;
    open.lastErased = node;
    open.erasures++;
    open.leavesUses = leavesUses;
    touch(op->getBlock());
}

/* The compiler may well crash before anything else happens. */
void Rewrites::erased() {
    if (open.leavesUses)
        cut();
}

void Rewrites::reshaping(Block *block, Operation *owner) {
    if (!listens())
        return;
    const OpNode *parent = owner ? run.mirror.find(owner) : nullptr;
    BlockNode *node = run.mirror.nodeFor(block);
    if (!node->mirrored && !(parent && parent->mirrored))
        return;
    bool isAnother =
        node != open.lastBlock &&
        (open.erasures || !open.action.empty() || open.events >= mostEventsOfWholeRewrite ||
         (!open.moved.empty() && open.created.empty() && open.reshaped.empty()));
    if (!begins(mirroredAround(run.mirror, owner), isAnother))
        return;
    open.reshaped.push_back(node);
    touch(block);
}

void Rewrites::splicing(Block *from, Block *into) {
    const BlockNode *source = run.mirror.find(from);
    if (!source || !source->mirrored)
        std::swap(from, into);
    reshaping(from, from->getParentOp());
    if (open.events && listens())
        touch(into);
}

void Rewrites::modified(Operation *op) {
    OpNode *node = listens() ? run.mirror.find(op) : nullptr;
    if (!node || !node->mirrored || node->dangles || !run.symbolMatches(node))
        return;
    if (node->isWide() || run.mirror.isOnlyRedirected(node)) {
        if (redirected.empty() || redirected.back() != node)
            redirected.push_back(node);
        return;
    }
    run.mirror.suspect(node);
    if (!open.events && !isInSection && !isFiltered)
        send(node, "update", true);
}

LogicalResult Rewrites::section(StringRef action, Operation *op,
                                function_ref<LogicalResult()> work) {
    OpNode *node = listens() && !isInSection ? run.mirror.find(op) : nullptr;
    if (!node)
        return work();
    cut();
    if (!node->isLive() || !begins(node, false))
        return work();
    open.action = action;
    open.subject = node;
    run.mirror.suspect(node);
    llvm::SaveAndRestore inside(isInSection, true);
    LogicalResult result = work();
    if (failed(result) && open.events == 1)
        open = {};
    return result;
}

/* Operands change with no word to anyone, so it looks where they are likely to have. */
void Rewrites::suspectAround(const Rewrite &rewrite) {
    Mirror &mirror = run.mirror;
    auto suspectUsers = [&](Value value) {
        unsigned left = mostFollowedUsers;
        for (auto use = value.use_begin(); use != value.use_end() && left; ++use, --left)
            if (OpNode *user = mirror.find(use->getOwner());
                user && user->mirrored && !user->isWide())
                mirror.suspect(user);
    };
    for (OpNode *op : rewrite.created)
        if (op->real)
            llvm::for_each(op->real->getResults(), suspectUsers);
    for (OpNode *op : rewrite.moved)
        if (op->real)
            mirror.suspectWithin(op);
    for (BlockNode *block : rewrite.reshaped)
        if (block->real)
            llvm::for_each(block->real->getArguments(), suspectUsers);
}

void Rewrites::cut() {
    if (!open.events)
        return;
    CLOCK_PAUSED(&run.channel.control());
    Rewrite rewrite = std::exchange(open, {});
    suspectAround(rewrite);
    auto made = llvm::find_if(llvm::reverse(rewrite.created), [](OpNode *op) { return op->real; });
    bool creates = made != rewrite.created.rend();
    bool keepsPlaces = rewrite.moved.empty() && rewrite.reshaped.empty();
    if (!rewrite.action.empty() && !rewrite.leavesUses) {
        send(rewrite.subject, rewrite.action, keepsPlaces);
    } else if (rewrite.subject) {
        bool wasUsed = llvm::any_of(rewrite.subject->results(), [](ValueNode &one) {
            return one.uses && one.uses->user->real;
        });
        send(rewrite.subject, (creates || wasUsed) && !rewrite.leavesUses ? "replace" : "erase",
             keepsPlaces);
    } else if (creates) {
        send(*made, "create", keepsPlaces);
    } else if (!rewrite.moved.empty()) {
        send(rewrite.moved.front(), "move", false);
    } else {
        OpNode *owner = rewrite.lastBlock ? rewrite.lastBlock->parent() : nullptr;
        send(rewrite.detached.empty() ? owner : rewrite.detached.front(),
             rewrite.detached.empty() ? "update" : "remove", false);
    }
}

void Rewrites::send(OpNode *subject, StringRef action, bool mayPostpone) {
    CLOCK_PAUSED(&run.channel.control());
    Mirror &mirror = run.mirror;
    llvm::SaveAndRestore postponing(mirror.postponesUses, mayPostpone);
    llvm::SaveAndRestore inferring(mirror.infersReplacements, true);
    mirror.lacksOperands = false;
    Frame &frame = run.frame();
    Cause cause{0, subject ? subject : frame.op};
    cause.isRewrite = true;
    if (run.sync(cause)) {
        if (!cause.op->born)
            cause.op = frame.op;
        if (!cause.symbol)
            cause.symbol = run.symbolAround(cause.op);
        cause.rule =
            run.rules.withAction(frame.passRule, WIRE_STEP_REWRITE, action, nameOf(cause.op));
        frame.hasRewrites = true;
        run.send(cause);
    }
    run.expectChanges();
}

void Rewrites::finish() {
    cut();
    for (OpNode *node : std::exchange(redirected, {})) {
        if (node->isLive() && run.frame().passRule && run.mirror.differs(node)) {
            run.mirror.suspect(node);
            send(node, "update", true);
        }
    }
    isFiltered = false;
}

void hook::finalizeModification(RewriterBase *rewriter, Operation *op) {
    if (Run *run = watched; run && !run->isWorking) {
        CLOCK_SAMPLED(&run->channel.control());
        run->calls.note(WIRE_CALL_CHANGED, run->calls.areWanted() ? run->mirror.find(op) : nullptr);
        run->rewrites.modified(op);
    }
    real::finalizeModification(rewriter, op);
}

static LogicalResult asOneRewrite(StringRef action, Operation *op,
                                  function_ref<LogicalResult()> work) {
    return watched ? watched->rewrites.section(action, op, work) : work();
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
