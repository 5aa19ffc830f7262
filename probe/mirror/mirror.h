/* Keeps irstep's mirror equal to the compiler's IR.
 *
 * While the compiler works, hooks and listeners only note which ops and blocks may have changed:
 * an op is often incomplete at that time. `sync` then looks at those, and writes the edits. */
#ifndef PROBE_MIRROR_MIRROR_H
#define PROBE_MIRROR_MIRROR_H

#include "probe/mirror/edits.h"
#include "probe/mirror/names.h"
#include "probe/mirror/nodes.h"
#include "probe/mirror/slabs.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace irstep {

class Mirror final : public Numbering {
  public:
    Mirror(WireControl &control, Terms &terms, SourceNames &source)
        : control(control), terms(terms), forms(terms), names(source) {
        ops.reserve(source.size());
    }

    /* ---- What happens to the IR (events.cpp). ---- */

    void moving(Operation *op) { displace(nodeFor(op)); }
    void moving(Block *block) { displace(nodeFor(block)); }
    /* These ops name their new block already. */
    void moving(Block::iterator first, Block::iterator end, Block *from);
    void cloned(Operation *original, Operation *copy);
    void destroying(Operation *op);
    void destroying(Block *block);

    /* A rewriter says that it inserts, moves or erases this. */
    void announce(Operation *op) { nodeFor(op)->announced = round + 1; }
    void announce(Block *block) { nodeFor(block)->announced = round + 1; }
    OpNode *announceChange(Operation *op);
    void replacing(Value from, ValueRange to);
    /* WIRE_OP_REPLACED, WIRE_OP_ERASED or 0. */
    void mark(OpNode *node, uint8_t mark);

    /* Asks the next sync to look at the op, or at the op and all that it holds. */
    void suspect(OpNode *node) {
        if (!std::exchange(node->suspected, true))
            suspects.push_back(node);
    }
    /* The same for the user, of which only this operand may have changed. */
    void suspect(Use &use) {
        if (use.user->isWide())
            wideChanges[use.user].uses.push_back(&use);
        else
            suspect(use.user);
    }
    void suspectWithin(OpNode *node) { scopes.insert(node); }
    void suspectUsers(OpNode *node, unsigned limit);

    OpNode *find(Operation *op) const { return ops.lookup(op); }
    BlockNode *find(Block *block) const { return blocks.lookup(block); }
    OpNode *nodeFor(Operation *op);
    BlockNode *nodeFor(Block *block);
    /* 0 and "" for a value that the mirror does not have. It may have been freed. */
    uint32_t knownIdOf(Value value) const;
    StringRef knownNameOf(Value value) const;
    uint32_t idOf(OpNode *node);
    uint32_t idOf(Operation *op) override { return idOf(nodeFor(op)); }
    uint32_t idOf(Value value) override;

    /* ---- Bringing the mirror up to date (sync.cpp). ---- */

    /* Whether the next sync has anything to look at. */
    bool hasNews() const;
    /* Returns whether there are edits, which the caller must then send and clear. */
    bool sync();
    /* The same when hooks were not listening, so that any known op may be gone. */
    bool syncBlindly(OpNode *root);

    OpNode *addRoot(Operation *op);
    /* Forgets the root and all that it holds, with no edit. */
    void dropRoot(OpNode *root);

    /* Whether the op is not as the mirror has it. It does not look into regions. */
    bool differs(OpNode *node) const;
    /* Whether it differs only in using other values of the same types, or none. */
    bool isOnlyRedirected(OpNode *node);

    /* Whether its own verifier has passed it in the last sync. */
    bool wasJustChecked(const OpNode *node) const { return node->checked == round; }

    Edits edits;
    Changes changes;
    size_t opCount = 0, refCount = 0;
    size_t compared = 0;     /* ops looked at so far, as a measure of work */
    bool converting = false; /* ops may fail their verifiers by design */
    bool committing = false;
    /* With no listener to say so, a value that is erased was replaced by what its users use now. */
    bool infersReplacements = false;
    /* A pass may redirect all uses first, and erase the ops later. While this is set, a comparison
     * leaves such users for the step that erases the op. */
    bool postponesUses = false;
    bool lacksOperands = false; /* a user that it left has a null operand */
    bool hasSeenBranches = false;
    SmallVector<OpNode *> unannouncedCasts; /* made while either is set */

  private:
    uint32_t idOf(BlockNode *node);
    ValueNode *nodeFor(Value value);
    bool isAlive(Value value) const;
    const ValueNode *find(Value value) const;
    void displace(OpNode *node);
    void displace(BlockNode *node);
    void reshuffle(Block *block);
    void noteDestroyed(Operation *op, function_ref<bool(Operation *)> goesToo);
    void noteDestroyed(Block *block, function_ref<bool(Operation *)> goesToo);
    void release(OpNode *node);
    void release(BlockNode *node);
    void release(ValueNode *value);
    template <typename Element> MutableArrayRef<Element> allocate(size_t count) {
        Element *start = arena.Allocate<Element>(count);
        std::uninitialized_value_construct_n(start, count);
        return {start, count};
    }

    OpNode *settle(Operation *op);
    BlockNode *settle(Block *block);
    template <typename Node> void settleIn(Node *node, typename Node::Home &chain);
    template <typename Node> void place(Node *node, typename Node::Home &chain, Node *after);
    template <typename Node, typename List>
    void arrange(typename Node::Home &chain, List &list, bool deep);
    bool isLeafAndUnchanged(const OpNode *node);
    static bool isLeafAndUnchanged(const BlockNode * /*node*/) { return false; }
    void descend(OpNode *node, bool deep);
    void descend(BlockNode *node, bool deep);
    void insert(OpNode *node, OpChain *chain, OpNode *after);
    void insert(BlockNode *node, BlockChain *chain, BlockNode *after);
    void move(OpNode *first, OpNode *last, OpChain &chain, OpNode *after);
    void move(BlockNode *first, BlockNode *last, BlockChain &chain, BlockNode *after);
    void settleAll();
    void refreshAll();
    void eraseAll();
    void finishEdits();
    void drop(OpNode *node, bool forget);
    void drop(BlockNode *node, bool forget);
    void noteEdge(OpNode *node);
    void noteBlockChange(BlockNode *node);
    void noteIfSilent(WireObservation kind, OpNode *node);

    /* ---- One op's or block's own state (state.cpp). ---- */

    bool isPlainlyUnchanged(const OpNode *node) const;
    bool refsMatch(const OpNode *node) const;
    bool usesRetypedValue(const OpNode *node) const;
    bool relink(OpNode *node);
    void describe(OpNode *node, uint64_t content);
    void writeState(OpNode *node);
    void writeInsertion(OpNode *node, uint32_t parent, uint32_t after);
    /* `reprint` makes its form again even if the op itself is as it was. */
    void refresh(OpNode *node, bool reprint);
    struct WideChange {
        SmallVector<Use *, 2> uses;
        unsigned announcements = 0;
    };
    bool redirect(OpNode *node, WideChange &change);
    void readArguments(BlockNode *node);
    void writeArguments(BlockNode *node);
    void setType(ValueNode *value, Type type);
    void nameResults(OpNode *node, uint32_t scope);
    const char *nameFromSource(const ValueNode &value, const void *location, uint32_t scope,
                               StringRef prefix);
    void rescope(OpNode *node);
    void rescope(BlockNode *node);
    void rescope(MutableArrayRef<ValueNode> values, uint32_t scope);
    static uint32_t scopeWithin(OpNode *node);

    WireControl &control;
    Terms &terms;
    Forms forms;
    Names names;
    Slabs arena;
    AddressMap<Operation *, OpNode *> ops;
    DenseMap<Block *, BlockNode *> blocks;
    DenseMap<const void *, ValueNode *> destroyedValues; /* destroyed while still in use */
    uint32_t round = 1;
    bool blind = false;

    SmallVector<OpNode *> displacedOps, suspects, reprints;
    llvm::SmallSetVector<OpNode *, 4> scopes;
    llvm::MapVector<OpNode *, WideChange> wideChanges;
    SmallVector<BlockNode *> displacedBlocks, reshuffledBlocks;
    SmallVector<ValueNode *> lostValues;  /* their users must have changed */
    SmallVector<ValueNode *> strayValues; /* used, and perhaps not in the mirror */
    SmallVector<std::pair<ValueNode *, SmallVector<uint32_t, 2>>> replacements;
};

} // namespace irstep

#endif
