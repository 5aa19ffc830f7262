/* Puts ops and blocks in their places in the mirror, parents first, and erases last.
 *
 * Nodes that are not `displaced` are in the right order among themselves. So a displaced one is
 * right once it follows its real predecessor, and that costs nothing for the rest of its block. */
#include "probe/mirror/mirror.h"

#include "mlir/IR/BuiltinOps.h"

namespace irstep {

/* An op's syntax may show or depend on a body this short. */
constexpr unsigned longestShortBody = 4;
/* A longer run is checked with its whole region. */
constexpr size_t longestListedMove = 256;

template <typename Node> static void unlink(Node *first, Node *last) {
    (first->previous ? first->previous->next : first->chain->first) = last->next;
    if (last->next)
        last->next->previous = first->previous;
}

template <typename Node>
static void link(Node *first, Node *last, typename Node::Home &chain, Node *after) {
    Node *&before = after ? after->next : chain.first;
    first->previous = after;
    last->next = std::exchange(before, first);
    if (last->next)
        last->next->previous = last;
}

/* Numbers `count` ops from `first` on. Where the gap is too tight it takes in the ops that follow,
 * which keeps the cost logarithmic on average. */
static void order(OpNode *first, OpNode *last, uint64_t count) {
    constexpr uint64_t stride = uint64_t{1} << 28;
    constexpr uint64_t middle = uint64_t{1} << 62;
    uint64_t low = first->previous ? first->previous->order : middle;
    if (!first->previous && last->next)
        low = last->next->order - ((count + 1) * stride);
    for (; last->next && (last->next->order - low) / (count + 1) <= count; count++)
        last = last->next;
    uint64_t step = last->next ? std::min(stride, (last->next->order - low) / (count + 1)) : stride;
    for (OpNode *node = first; node != last->next; node = node->next)
        node->order = low += step;
}

void Mirror::noteIfSilent(WireObservation kind, OpNode *node) {
    if (converting || node->announced == round)
        return;
    for (OpNode *inner = node; inner->parent(); inner = inner->parent())
        if (inner->parent()->announced == round || inner->parent()->born == round)
            return;
    changes.silent.emplace_back(kind, node);
}

/* The op came, goes or changed: what does that mean for its block and its parent? */
void Mirror::noteEdge(OpNode *node) {
    BlockNode *block = node->block();
    if (node->form->symbol)
        changes.symbols.push_back(node->form->symbol);
    if (!block || block->parent()->born == round)
        return;
    OpNode *parent = block->parent();
    bool ends = !node->next || node->form->has(WIRE_TRAIT_TERMINATOR);
    if (ends)
        changes.blocks.push_back(block);
    if (node->refCount && node->refs[node->refCount - 1].value &&
        !node->refs[node->refCount - 1].value->type)
        changes.rewired.push_back(parent);
    if (parent->form->sound &&
        (parent->form->has(WIRE_TRAIT_ISOLATED) || parent->form->has(WIRE_TRAIT_SYMBOL_TABLE)))
        return;
    OpNode *beyond = block->ops.first;
    for (unsigned i = 0; beyond && i < longestShortBody; i++)
        beyond = beyond->next;
    if (ends || !beyond || !parent->form->sound)
        reprints.push_back(parent);
}

void Mirror::noteBlockChange(BlockNode *node) {
    OpNode *parent = node->parent();
    if (parent->born == round)
        return;
    changes.blocks.push_back(node);
    changes.rewired.push_back(parent);
    if (!node->previous || !parent->form->has(WIRE_TRAIT_ISOLATED) || !parent->form->sound)
        reprints.push_back(parent);
}

void Mirror::insert(OpNode *node, OpChain *chain, OpNode *after) {
    node->chain = chain;
    node->mirrored = true;
    node->born = round;
    opCount++;
    refCount += node->refCount;
    if (chain) {
        link(node, node, *chain, after);
        order(node, node, 1);
    }
    writeInsertion(node, chain ? chain->owner->id : 0, after ? after->id : 0);
    changes.touched.push_back(node);
    if (node->form->symbol)
        changes.definitions.push_back(node);
    if (after && after->form->has(WIRE_TRAIT_TERMINATOR))
        changes.touched.push_back(after);
    noteEdge(node);
    noteIfSilent(WIRE_SAW_SILENT_INSERT, node);
    if ((converting || committing) && node->announced != round &&
        isa<UnrealizedConversionCastOp>(node->real))
        unannouncedCasts.push_back(node);
}

void Mirror::insert(BlockNode *node, BlockChain *chain, BlockNode *after) {
    OpNode *parent = chain->owner;
    node->chain = chain;
    node->born = round;
    node->scope = scopeWithin(parent);
    link(node, node, *chain, after);
    idOf(node);
    readArguments(node);
    node->mirrored = node->label.mirrored = true;
    node->label.name = nameFromSource(node->label, nullptr, node->scope, "^bb");
    edits.start(WIRE_EDIT_BLOCK_INSERT, node->id).place(parent->id, after ? after->id : 0);
    edits.number(chain - parent->regions().data()).name(node->label.name);
    writeArguments(node);
    noteBlockChange(node);
    if (node->announced != round && parent->born != round)
        noteIfSilent(WIRE_SAW_SILENT_CHANGE, parent);
}

void Mirror::move(OpNode *first, OpNode *last, OpChain &chain, OpNode *after) {
    bool otherFunction = first->block()->scope != chain.owner->scope;
    bool otherBlock = first->chain != &chain;
    noteEdge(last);
    unlink(first, last);
    link(first, last, chain, after);
    edits.start(WIRE_EDIT_OP_MOVE, first->id).place(chain.owner->id, after ? after->id : 0);
    edits.ref(last->id);
    size_t count = 0;
    for (OpNode *node = first; node != last->next; node = node->next) {
        node->chain = &chain;
        node->settled = round;
        node->displaced = false;
        if (count++ < longestListedMove)
            changes.moved.push_back(node);
        if (node->form->symbol && otherBlock)
            changes.definitions.push_back(node);
        if (otherFunction)
            rescope(node);
    }
    order(first, last, count);
    if (count > longestListedMove)
        changes.rewired.push_back(first->parent());
    if (after && after->form->has(WIRE_TRAIT_TERMINATOR))
        changes.touched.push_back(after);
    noteEdge(last);
    if (chain.owner->announced != round)
        noteIfSilent(WIRE_SAW_SILENT_CHANGE, first);
}

void Mirror::move(BlockNode *first, BlockNode *last, BlockChain &chain, BlockNode *after) {
    for (BlockNode *node = first, *next = nullptr; after != last; after = node, node = next) {
        next = node->next;
        noteBlockChange(node);
        unlink(node, node);
        link(node, node, chain, after);
        node->chain = &chain;
        node->settled = round;
        node->displaced = false;
        edits.start(WIRE_EDIT_BLOCK_MOVE, node->id).place(chain.owner->id, after ? after->id : 0);
        edits.number(&chain - chain.owner->regions().data());
        rescope(node);
        noteBlockChange(node);
        changes.rewired.push_back(chain.owner);
        if (node->ops.first && node->ops.first->form->symbol)
            changes.symbolErased = true;
        if (node->announced != round && chain.owner->born != round)
            noteIfSilent(WIRE_SAW_SILENT_CHANGE, chain.owner);
    }
}

template <typename Node> void Mirror::place(Node *node, typename Node::Home &chain, Node *after) {
    node->displaced = false;
    node->settled = round;
    if (!node->mirrored)
        return insert(node, &chain, after);
    Node *before = node->previous;
    while (node->chain == &chain && before && before->displaced)
        before = before->previous;
    if (node->chain != &chain || before != after)
        move(node, node, chain, after);
}

static Block *listOf(Operation *op) {
    return op->getBlock();
}

static Region *listOf(Block *block) {
    return block->getParent();
}

static OpNode *ownerOf(const OpChain &chain) {
    return chain.owner->parent();
}

static OpNode *ownerOf(const BlockChain &chain) {
    return chain.owner;
}

template <typename Node> void Mirror::settleIn(Node *node, typename Node::Home &chain) {
    SmallVector<Node *> run;
    Node *after = node;
    while (after && (after->displaced || after->chain != &chain)) {
        run.push_back(after);
        auto *before = after->real->getPrevNode();
        after = before ? find(before) : nullptr;
        /* An op that was built at a stale insertion point lies in one block and names another.
         * Only a walk from the top finds where it is. */
        if (before && (!after || listOf(before) != listOf(node->real)))
            return descend(ownerOf(chain)->root(), true);
    }
    for (size_t left = run.size(); left > 0; after = run[left]) {
        Node *first = run[--left];
        if (!first->mirrored || first->chain == &chain) {
            place(first, chain, after);
            continue;
        }
        while (left > 0 && run[left]->next == run[left - 1])
            left--;
        move(first, run[left], chain, after);
    }
    node->settled = round;
    for (Node *placed : llvm::reverse(run))
        if (placed->born == round)
            descend(placed, false);
}

/* These two return nothing for what is not inside a root. */
OpNode *Mirror::settle(Operation *op) {
    OpNode *node = nodeFor(op);
    if (node->isRoot || (node->settled == round && !node->displaced))
        return node;
    BlockNode *block = op->getBlock() ? settle(op->getBlock()) : nullptr;
    if (!block)
        return nullptr;
    settleIn(node, block->ops);
    return node->settled == round ? node : nullptr;
}

BlockNode *Mirror::settle(Block *block) {
    BlockNode *node = nodeFor(block);
    if (node->settled != round || node->displaced) {
        OpNode *parent = block->getParentOp() ? settle(block->getParentOp()) : nullptr;
        if (!parent)
            return nullptr;
        settleIn(node, parent->regions()[block->getParent()->getRegionNumber()]);
        if (node->settled != round)
            return nullptr;
    }
    if (node->reshuffled)
        descend(node, false);
    return node;
}

/* While the op is still in the cache. */
bool Mirror::isLeafAndUnchanged(const OpNode *node) {
    bool isSo = !node->regionCount &&
                (node->born == round || (node->form->sound && isPlainlyUnchanged(node)));
    compared += isSo;
    return isSo;
}

/* Walks the real list beside the chain. It follows only the real list's pointers. */
template <typename Node, typename List>
void Mirror::arrange(typename Node::Home &chain, List &list, bool deep) {
    Node *cursor = chain.first;
    Node *after = nullptr;
    SmallVector<Node *> entered;
    for (auto real = list.begin(); real != list.end(); ++real) {
        while (cursor && cursor->displaced && cursor->real != &*real)
            cursor = cursor->next;
        Node *node = cursor && cursor->real == &*real && !blind ? cursor : nodeFor(&*real);
        if (node == cursor || (node->chain == &chain && !node->displaced)) {
            for (; cursor != node; cursor = cursor->next)
                displace(cursor);
            cursor = node->next;
            node->displaced = false;
            node->settled = round;
        } else if (node->mirrored && node->chain != &chain && !blind) {
            Node *first = node;
            for (; node->next && std::next(real) != list.end() &&
                   node->next->real == &*std::next(real);
                 ++real, node = node->next)
                if (deep)
                    entered.push_back(node);
            move(first, node, chain, after);
        } else {
            bool isNew = !node->mirrored;
            place(node, chain, after);
            if (isNew && !deep)
                entered.push_back(node);
        }
        if (deep && !isLeafAndUnchanged(node))
            entered.push_back(node);
        after = node;
    }
    for (; cursor; cursor = cursor->next)
        displace(cursor);
    for (Node *node : entered)
        descend(node, deep);
}

/* All that a new op holds is compared: patterns often fill one behind the rewriter's back. */
void Mirror::descend(OpNode *node, bool deep) {
    compared++;
    if (deep && node->born != round && !(node->form->sound && isPlainlyUnchanged(node)) &&
        !(postponesUses && isOnlyRedirected(node)))
        refresh(node, !node->form->sound);
    for (auto [chain, region] : llvm::zip(node->regions(), node->real->getRegions()))
        arrange<BlockNode>(chain, region, true);
}

void Mirror::descend(BlockNode *node, bool deep) {
    node->reshuffled = false;
    readArguments(node);
    arrange<OpNode>(node->ops, *node->real, deep);
}

void Mirror::settleAll() {
    for (size_t i = 0; i < reshuffledBlocks.size(); i++) {
        if (reshuffledBlocks[i]->real)
            settle(reshuffledBlocks[i]->real);
        reshuffledBlocks[i]->reshuffled = false;
    }
    reshuffledBlocks.clear();
    for (OpNode *scope : scopes)
        if (scope->real && settle(scope->real))
            descend(scope, true);
    scopes.clear();
    for (size_t block = 0, op = 0; block < displacedBlocks.size() || op < displacedOps.size();) {
        auto settleOrLose = [&](auto *node) {
            if (node->displaced && node->real && blind)
                release(node);
            else if (node->displaced && node->real)
                settle(node->real);
        };
        if (block < displacedBlocks.size())
            settleOrLose(displacedBlocks[block++]);
        else
            settleOrLose(displacedOps[op++]);
    }
}

void Mirror::refreshAll() {
    auto isInPlace = [&](OpNode *node) {
        return blind ? node->settled == round : node->isLive() && settle(node->real);
    };
    while (!lostValues.empty() || !suspects.empty() || !reprints.empty() || !wideChanges.empty()) {
        while (!lostValues.empty())
            for (Use *use = lostValues.pop_back_val()->uses; use; use = use->next)
                suspect(*use);
        for (auto &[node, change] : wideChanges.takeVector())
            if (!node->suspected && isInPlace(node) && !redirect(node, change))
                suspect(node);
        for (size_t i = 0; i < suspects.size(); i++) {
            OpNode *node = suspects[i];
            node->suspected = false;
            if (!isInPlace(node))
                continue;
            refresh(node, false);
            for (BlockChain &region : node->regions())
                if (region.first && region.first->real && !region.first->displaced)
                    readArguments(region.first);
        }
        suspects.clear();
        SmallPtrSet<OpNode *, 8> reprinted;
        for (size_t i = 0; i < reprints.size(); i++) {
            OpNode *node = reprints[i];
            if (reprinted.insert(node).second && isInPlace(node)) {
                refresh(node, true);
                changes.touched.push_back(node);
            }
        }
        reprints.clear();
    }
}

void Mirror::drop(OpNode *node, bool forget) {
    for (BlockChain &region : node->regions())
        while (region.first)
            drop(region.first, forget);
    if (node->form->symbol) {
        changes.symbols.push_back(node->form->symbol);
        changes.symbolErased = true;
    }
    if (node->chain)
        unlink(node, node);
    node->chain = nullptr;
    node->mirrored = false;
    opCount--;
    refCount -= node->refCount;
    for (Use &use : MutableArrayRef(node->refs, node->refCount))
        use.set(nullptr);
    for (ValueNode &result : node->results()) {
        result.mirrored = false;
        if (result.uses)
            strayValues.push_back(&result);
    }
    if (forget && node->real)
        release(node);
}

void Mirror::drop(BlockNode *node, bool forget) {
    while (node->ops.first)
        drop(node->ops.first, forget);
    unlink(node, node);
    node->chain = nullptr;
    node->mirrored = node->label.mirrored = false;
    for (ValueNode *argument : node->arguments)
        argument->mirrored = false;
    /* A conversion redirects the branches to a block that it has retyped, and tells no one. */
    if (node->label.uses)
        lostValues.push_back(&node->label);
    if (forget && node->real)
        release(node);
}

template <typename Node> static bool goesWithParent(const Node *node) {
    for (auto *owner = node->chain ? node->chain->owner : nullptr; owner;) {
        if (owner->displaced || (owner->chain && owner->chain->owner->displaced))
            return true;
        auto *between = owner->chain ? owner->chain->owner : nullptr;
        owner = between && between->chain ? between->chain->owner : nullptr;
    }
    return false;
}

/* What is still displaced is not in the IR. */
void Mirror::eraseAll() {
    for (BlockNode *node : displacedBlocks) {
        if (!node->displaced || !node->mirrored || goesWithParent(node))
            continue;
        edits.start(WIRE_EDIT_BLOCK_ERASE, node->id);
        noteBlockChange(node);
        if (node->announced != round && node->parent()->born != round)
            noteIfSilent(WIRE_SAW_SILENT_CHANGE, node->parent());
        drop(node, blind);
    }
    for (OpNode *node : displacedOps) {
        if (!node->displaced || !node->mirrored || goesWithParent(node))
            continue;
        edits.start(WIRE_EDIT_OP_ERASE, node->id);
        noteEdge(node);
        noteIfSilent(WIRE_SAW_SILENT_ERASE, node);
        drop(node, blind);
    }
    for (BlockNode *node : displacedBlocks)
        node->displaced = false;
    for (OpNode *node : displacedOps)
        node->displaced = false;
    displacedBlocks.clear();
    displacedOps.clear();
}

void Mirror::finishEdits() {
    for (ValueNode *value : strayValues) {
        if (value->mirrored || !value->uses)
            continue;
        if (!value->name)
            value->name = names.number(value->type ? "%" : "^bb").data();
        edits.start(WIRE_EDIT_ORPHAN, value->id).number(value->type ? terms.of(value->type) : 0);
        edits.name(value->name);
        for (Use *use = converting ? nullptr : value->uses; use; use = use->next)
            changes.touched.push_back(use->user);
    }
    strayValues.clear();
    SmallVector<const void *> unused;
    for (const auto &[identity, value] : destroyedValues)
        if (!value->uses)
            unused.push_back(identity);
    for (const void *identity : unused)
        destroyedValues.erase(identity);
    if (destroyedValues.empty())
        destroyedValues.shrink_and_clear();
}

bool Mirror::sync() {
    round++;
    changes.clear();
    settleAll();
    refreshAll();
    bool erases =
        llvm::any_of(displacedOps, [](OpNode *op) { return op->displaced && op->mirrored; });
    for (auto &[value, others] : replacements) {
        if (!value->mirrored || (edits.empty() && !erases))
            continue;
        edits.start(WIRE_EDIT_REPLACE, value->id).number(others.size());
        for (uint32_t other : others)
            edits.ref(other);
    }
    replacements.clear();
    eraseAll();
    refreshAll();
    finishEdits();
    return !edits.empty();
}

bool Mirror::syncBlindly(OpNode *root) {
    blind = true;
    root->settled = round + 1;
    suspectWithin(root);
    bool changed = sync();
    blind = false;
    return changed;
}

OpNode *Mirror::addRoot(Operation *op) {
    OpNode *root = nodeFor(op);
    root->isRoot = true;
    root->displaced = false;
    round++;
    changes.clear();
    insert(root, nullptr, nullptr);
    descend(root, false);
    finishEdits();
    return root;
}

void Mirror::dropRoot(OpNode *root) {
    Operation *op = root->real;
    drop(root, true);
    strayValues.clear();
    if (op && op->getBlock())
        moving(op);
}

} // namespace irstep
