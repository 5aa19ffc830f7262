/* Makes nodes, and notes what may have changed. */
#include "probe/mirror/mirror.h"

namespace irstep {

/* A splice of more ops than this is found by walking the two blocks. */
constexpr unsigned longestNotedSplice = 64;

OpNode *Mirror::nodeFor(Operation *op) {
    OpNode *known = ops.lookup(op);
    const void *name = op->getName().getAsOpaquePointer();
    if (known && known->name == name && known->resultCount == op->getNumResults() &&
        known->regionCount == op->getNumRegions())
        return known;
    if (known)
        release(known);
    auto *node = new (arena.Allocate(sizeof(OpNode) + (op->getNumResults() * sizeof(ValueNode)) +
                                         (op->getNumRegions() * sizeof(BlockChain)),
                                     alignof(OpNode))) OpNode;
    node->real = op;
    node->name = name;
    node->resultCount = op->getNumResults();
    node->regionCount = op->getNumRegions();
    for (auto [result, real] : llvm::zip(node->results(), op->getResults()))
        new (&result) ValueNode{real.getAsOpaquePointer(), real.getType()};
    for (BlockChain &region : node->regions())
        new (&region) BlockChain{nullptr, node};
    return ops[op] = node;
}

BlockNode *Mirror::nodeFor(Block *block) {
    BlockNode *&node = blocks[block];
    if (!node) {
        node = new (arena) BlockNode;
        node->real = block;
        node->label.identity = block;
        node->ops.owner = node;
    }
    return node;
}

uint32_t Mirror::idOf(OpNode *node) {
    if (!node->id) {
        node->id = ++control.nodes;
        for (ValueNode &result : node->results())
            result.id = ++control.nodes;
    }
    return node->id;
}

uint32_t Mirror::idOf(BlockNode *node) {
    if (!node->id)
        node->id = node->label.id = ++control.nodes;
    return node->id;
}

/* It reads `value` but follows no pointer that it finds there, since it may have been freed. */
bool Mirror::isAlive(Value value) const {
    if (auto argument = dyn_cast<BlockArgument>(value))
        return find(argument.getOwner()) &&
               argument.getArgNumber() < argument.getOwner()->getNumArguments() &&
               argument.getOwner()->getArgument(argument.getArgNumber()) == argument;
    auto result = cast<OpResult>(value);
    OpNode *owner = find(result.getOwner());
    return owner && result.getResultNumber() < owner->resultCount;
}

const ValueNode *Mirror::find(Value value) const {
    if (!isAlive(value))
        return nullptr;
    if (auto result = dyn_cast<OpResult>(value))
        return &find(result.getOwner())->results()[result.getResultNumber()];
    auto argument = cast<BlockArgument>(value);
    ArrayRef<ValueNode *> known = find(argument.getOwner())->arguments;
    return argument.getArgNumber() < known.size() ? known[argument.getArgNumber()] : nullptr;
}

uint32_t Mirror::knownIdOf(Value value) const {
    const ValueNode *node = find(value);
    return node ? node->id : 0;
}

StringRef Mirror::knownNameOf(Value value) const {
    const ValueNode *node = find(value);
    return node && node->name ? node->name : "";
}

ValueNode *Mirror::nodeFor(Value value) {
    if (!value)
        return nullptr;
    ValueNode *destroyed =
        destroyedValues.empty() ? nullptr : destroyedValues.lookup(value.getAsOpaquePointer());
    if (destroyed && !isAlive(value))
        return destroyed;
    if (auto result = dyn_cast<OpResult>(value)) {
        OpNode *owner = nodeFor(result.getOwner());
        idOf(owner);
        return &owner->results()[result.getResultNumber()];
    }
    auto argument = cast<BlockArgument>(value);
    BlockNode *owner = nodeFor(argument.getOwner());
    unsigned index = argument.getArgNumber();
    auto isKnown = [&] {
        return index < owner->arguments.size() &&
               owner->arguments[index]->identity == value.getAsOpaquePointer();
    };
    if (!isKnown())
        readArguments(owner);
    return isKnown() ? owner->arguments[index] : destroyedValues.lookup(value.getAsOpaquePointer());
}

uint32_t Mirror::idOf(Value value) {
    ValueNode *node = nodeFor(value);
    return node ? node->id : 0;
}

void Mirror::displace(OpNode *node) {
    if (!node->isRoot && !std::exchange(node->displaced, true))
        displacedOps.push_back(node);
}

void Mirror::displace(BlockNode *node) {
    if (!std::exchange(node->displaced, true))
        displacedBlocks.push_back(node);
}

void Mirror::reshuffle(Block *block) {
    BlockNode *node = nodeFor(block);
    if (!std::exchange(node->reshuffled, true))
        reshuffledBlocks.push_back(node);
}

void Mirror::moving(Block::iterator first, Block::iterator end, Block *from) {
    if (llvm::hasNItemsOrMore(llvm::make_range(first, end), longestNotedSplice)) {
        reshuffle(first->getBlock());
        reshuffle(from);
        return;
    }
    for (Operation &op : llvm::make_range(first, end))
        moving(&op);
}

void Mirror::cloned(Operation *original, Operation *copy) {
    const OpNode *source = find(original);
    if (source)
        nodeFor(copy)->original = source->mirrored ? source->id : source->original;
}

void Mirror::release(ValueNode *value) {
    value->destroyed = true;
    if (value->uses)
        lostValues.push_back(value);
}

void Mirror::release(OpNode *node) {
    ops.erase(std::exchange(node->real, nullptr));
    for (ValueNode &result : node->results())
        release(&result);
    if (node->mirrored)
        displace(node);
}

void Mirror::release(BlockNode *node) {
    blocks.erase(std::exchange(node->real, nullptr));
    release(&node->label);
    for (ValueNode *argument : node->arguments)
        release(argument);
    if (node->mirrored)
        displace(node);
}

void Mirror::noteDestroyed(Operation *op, function_ref<bool(Operation *)> goesToo) {
    for (Region &region : op->getRegions())
        for (Block &block : region)
            noteDestroyed(&block, goesToo);
    for (Value result : op->getResults())
        if (!llvm::all_of(result.getUsers(), goesToo))
            destroyedValues[result.getAsOpaquePointer()] = nodeFor(result);
    if (OpNode *node = find(op))
        release(node);
}

void Mirror::noteDestroyed(Block *block, function_ref<bool(Operation *)> goesToo) {
    for (Operation &op : *block)
        noteDestroyed(&op, goesToo);
    for (Value argument : block->getArguments())
        if (!llvm::all_of(argument.getUsers(), goesToo))
            destroyedValues[argument.getAsOpaquePointer()] = nodeFor(argument);
    if (!llvm::all_of(block->getUsers(), goesToo)) {
        idOf(nodeFor(block));
        destroyedValues[block] = &nodeFor(block)->label;
    }
    if (BlockNode *node = find(block))
        release(node);
}

void Mirror::destroying(Operation *op) {
    noteDestroyed(op, [&](Operation *user) { return op->isAncestor(user); });
}

void Mirror::destroying(Block *block) {
    noteDestroyed(block,
                  [&](Operation *user) { return block->findAncestorOpInBlock(*user) != nullptr; });
}

OpNode *Mirror::announceChange(Operation *op) {
    OpNode *node = nodeFor(op);
    node->announced = round + 1;
    if (node->isWide())
        wideChanges[node].announcements++;
    else
        suspect(node);
    return node;
}

void Mirror::replacing(Value from, ValueRange to) {
    SmallVector<uint32_t, 2> ids;
    for (Value value : to)
        if (value)
            ids.push_back(idOf(value));
    nodeFor(from)->replaced = !ids.empty();
    replacements.emplace_back(nodeFor(from), std::move(ids));
}

void Mirror::mark(OpNode *node, uint8_t mark) {
    if (!mark && node->mark)
        for (ValueNode &result : node->results())
            replacements.push_back({&result, {}});
    node->mark = mark;
    node->announced = round + 1;
    suspect(node);
}

void Mirror::suspectUsers(OpNode *node, unsigned limit) {
    for (ValueNode &result : node->results())
        for (Use *use = result.uses; use && limit; use = use->next, limit--)
            suspect(*use);
}

bool Mirror::hasNews() const {
    return !displacedOps.empty() || !displacedBlocks.empty() || !reshuffledBlocks.empty() ||
           !suspects.empty() || !scopes.empty() || !lostValues.empty() || !wideChanges.empty();
}

} // namespace irstep
