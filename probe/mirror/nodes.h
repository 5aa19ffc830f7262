/* What irstep's mirror holds now, tied to the compiler's own ops, blocks and values. A node
 * outlives what it stands for, until its run ends. */
#ifndef PROBE_MIRROR_NODES_H
#define PROBE_MIRROR_NODES_H

#include "probe/mirror/forms.h"

#include "mlir/IR/Operation.h"

namespace irstep {

struct OpNode;
struct BlockNode;
struct Use;

/* A value, or a block as a successor. */
struct ValueNode {
    const void *identity = nullptr;
    Type type; /* none for a block */
    Use *uses = nullptr;
    const char *name = nullptr; /* with its "%" or "^" */
    uint32_t id = 0;
    bool mirrored = false, destroyed = false, replaced = false;
    bool retyped = false; /* at some time while it had users */
};

struct Use {
    ValueNode *value = nullptr;
    Use *next = nullptr;
    Use **link = nullptr;
    OpNode *user = nullptr;

    void set(ValueNode *to) {
        if (value) {
            *link = next;
            if (next)
                next->link = link;
        }
        value = to;
        if (!to)
            return;
        next = std::exchange(to->uses, this);
        link = &to->uses;
        if (next)
            next->link = &next;
    }
};

/* The ops of a block, or the blocks of a region. */
template <typename Node, typename Owner> struct Chain {
    Node *first = nullptr;
    Owner *owner = nullptr;
};
using OpChain = Chain<OpNode, BlockNode>;
using BlockChain = Chain<BlockNode, OpNode>;

template <typename Node, typename RealType, typename ChainType> struct Linked {
    using Real = RealType;
    using Home = ChainType;

    Real *real = nullptr; /* none once it is destroyed */
    Home *chain = nullptr;
    Node *previous = nullptr, *next = nullptr;
    uint32_t id = 0; /* given when it is first needed */
    /* The rounds of Mirror::sync in which it was put in the mirror, known to be in its place, and
     * announced by a rewriter. */
    uint32_t born = 0, settled = 0, announced = 0;
    bool mirrored = false;
    bool displaced = false; /* it may have left its place */
};

struct BlockNode : Linked<BlockNode, Block, BlockChain> {
    bool reshuffled = false; /* too many ops came or went to note each */
    uint32_t scope = 0;      /* for names */
    ValueNode label;
    MutableArrayRef<ValueNode *> arguments;
    OpChain ops;

    OpNode *parent() const { return chain ? chain->owner : nullptr; }
};

struct OpNode : Linked<OpNode, Operation, OpChain> {
    uint8_t mark = 0, sentFlags = 0; /* WireOpFlag */
    bool isRoot = false;
    bool dangles = false; /* it uses something that was destroyed */
    bool suspected = false, awaitsVerdict = false;
    uint32_t resultCount = 0, regionCount = 0, refCount = 0;
    uint32_t checked = 0;  /* the round in which it last passed its own verifier */
    uint32_t original = 0; /* the op that it is a clone of */
    const void *name = nullptr, *location = nullptr;
    const Form *form = nullptr;
    uint64_t content = 0;
    uint64_t fingerprint = 0; /* of the op's own memory, when it was last read whole; else 0 */
    uint64_t order = 0;       /* it grows along the block */
    Use *refs = nullptr;      /* operands, then successors */

    /* Results and regions follow the node in memory. */
    MutableArrayRef<ValueNode> results() {
        return {reinterpret_cast<ValueNode *>(this + 1), resultCount};
    }
    MutableArrayRef<BlockChain> regions() {
        return {reinterpret_cast<BlockChain *>(results().end()), regionCount};
    }
    BlockNode *block() const { return chain ? chain->owner : nullptr; }
    OpNode *parent() const { return chain ? chain->owner->parent() : nullptr; }
    OpNode *root() {
        OpNode *top = this;
        while (top->parent())
            top = top->parent();
        return top;
    }
    bool isWide() const { return refCount > wideOperands; }
    bool isLive() const { return real && mirrored; }
};

/* What one round of Mirror::sync found. */
struct Changes {
    SmallVector<OpNode *> touched;     /* new or changed, or the parent of a changed boundary */
    SmallVector<OpNode *> moved;       /* with all that they hold */
    SmallVector<BlockNode *> blocks;   /* their ends may have changed */
    SmallVector<OpNode *> rewired;     /* the blocks of these ops, or their branches, changed */
    SmallVector<StringAttr> symbols;   /* defined, erased or changed */
    SmallVector<OpNode *> definitions; /* symbols that are new, renamed or in a new place */
    bool symbolErased = false;
    SmallVector<Use *> redirected; /* of wide ops, which are not `touched` for that */
    SmallVector<OpNode *> dangling;
    SmallVector<std::pair<WireObservation, OpNode *>> silent; /* no rewriter announced these */

    void clear() {
        clearAndTrim(touched);
        clearAndTrim(moved);
        clearAndTrim(blocks);
        clearAndTrim(rewired);
        clearAndTrim(symbols);
        clearAndTrim(definitions);
        symbolErased = false;
        clearAndTrim(redirected);
        clearAndTrim(dangling);
        clearAndTrim(silent);
    }
};

inline OperationName nameOf(const OpNode *op) {
    return OperationName::getFromOpaquePointer(op->name);
}

} // namespace irstep

#endif
