/* The engine's view of the IR (probe/engine/base/backend.h), from MLIR's headers. */
#include "probe/headers/engine.h"

#include "mlir/IR/RegionKindInterface.h"

namespace irstep {

template <typename List, typename Item> ACCESSOR Item *itemAfter(List &list, Item *item) {
    auto place = item ? std::next(item->getIterator()) : list.begin();
    return place == list.end() ? nullptr : &*place;
}

template <typename List, typename Item> ACCESSOR Item *itemBefore(List &list, Item *item) {
    auto place = item ? item->getIterator() : list.end();
    return place == list.begin() ? nullptr : &*std::prev(place);
}

template <typename Used> ACCESSOR UseRef firstUseOf(Used &&used) {
    return used.use_empty() ? nullptr : static_cast<detail::IROperandBase *>(&*used.use_begin());
}

static ACCESSOR detail::IROperandBase *operandOf(UseRef use) {
    return static_cast<detail::IROperandBase *>(const_cast<void *>(use));
}

// clang-format off
ACCESSOR Operation *backend_stand_in() { return nullptr; }
ACCESSOR void *op_context(Operation *op) { return op->getContext(); }
ACCESSOR Uniqued op_kind(Operation *op) { return op->getName().getAsOpaquePointer(); }
ACCESSOR Uniqued op_location(Operation *op) { return op->getLoc().getAsOpaquePointer(); }
ACCESSOR Uniqued op_attributes(Operation *op) { return op->getRawDictionaryAttrs().getAsOpaquePointer(); }
ACCESSOR uint32_t op_property_count(Operation *op) { return op->getPropertiesStorageSize() / sizeof(void *); }
ACCESSOR const void *const *op_properties(Operation *op) { return op->getPropertiesStorage().as<const void **>(); }
ACCESSOR uint64_t op_hash_properties(Operation *op) { return op->hashProperties(); }
ACCESSOR Block *op_block(Operation *op) { return op->getBlock(); }
ACCESSOR uint32_t op_operand_count(Operation *op) { return op->getNumOperands(); }
ACCESSOR ValueRef op_operand(Operation *op, uint32_t index) { return op->getOperand(index).getAsOpaquePointer(); }
ACCESSOR uint32_t op_successor_count(Operation *op) { return op->getNumSuccessors(); }
ACCESSOR Block *op_successor(Operation *op, uint32_t index) { return op->getSuccessor(index); }
ACCESSOR uint32_t op_result_count(Operation *op) { return op->getNumResults(); }
ACCESSOR ValueRef op_result(Operation *op, uint32_t index) { return op->getResult(index).getAsOpaquePointer(); }
ACCESSOR uint32_t op_region_count(Operation *op) { return op->getNumRegions(); }
ACCESSOR Region *op_region(Operation *op, uint32_t index) { return &op->getRegion(index); }

ACCESSOR Operation *region_owner(Region *region) { return region->getParentOp(); }
ACCESSOR Block *region_next(Region *region, Block *block) { return itemAfter(*region, block); }
ACCESSOR Block *region_previous(Region *region, Block *block) { return itemBefore(*region, block); }
ACCESSOR bool region_is_graph(Region *region) { return !mayHaveSSADominance(*region); }

ACCESSOR Region *block_region(Block *block) { return block->getParent(); }
ACCESSOR Operation *block_next(Block *block, Operation *op) { return itemAfter(*block, op); }
ACCESSOR Operation *block_previous(Block *block, Operation *op) { return itemBefore(*block, op); }
ACCESSOR uint32_t block_argument_count(Block *block) { return block->getNumArguments(); }
ACCESSOR ValueRef block_argument(Block *block, uint32_t index) { return block->getArgument(index).getAsOpaquePointer(); }
ACCESSOR UseRef block_first_use(Block *block) { return firstUseOf(*block); }

ACCESSOR Uniqued value_type(ValueRef value) { return valueOf(value).getType().getAsOpaquePointer(); }
ACCESSOR Block *argument_block(ValueRef argument) { return cast<BlockArgument>(valueOf(argument)).getOwner(); }
ACCESSOR Uniqued argument_location(ValueRef argument) { return cast<BlockArgument>(valueOf(argument)).getLoc().getAsOpaquePointer(); }
ACCESSOR UseRef value_first_use(ValueRef value) { return firstUseOf(valueOf(value)); }

ACCESSOR UseRef use_next(UseRef use) { return operandOf(use)->getNextOperandUsingThisValue(); }
ACCESSOR Operation *use_owner(UseRef use) { return operandOf(use)->getOwner(); }
// clang-format on

ACCESSOR Operation *value_op(ValueRef value) {
    auto result = dyn_cast<OpResult>(valueOf(value));
    return result ? result.getOwner() : nullptr;
}

ACCESSOR uint32_t value_index(ValueRef value) {
    auto result = dyn_cast<OpResult>(valueOf(value));
    return result ? result.getResultNumber() : cast<BlockArgument>(valueOf(value)).getArgNumber();
}

Text kind_name(Uniqued kind) {
    return textOf(OperationName::getFromOpaquePointer(kind).getStringRef());
}

bool kind_has(Uniqued kind, uint32_t trait) {
    OperationName name = OperationName::getFromOpaquePointer(kind);
    switch (trait) {
#define TRAIT(bit, Trait)                                                                          \
    case bit:                                                                                      \
        return name.hasTrait<OpTrait::Trait>();
#include "probe/traits.def"
    case WIRE_TRAIT_REGION_BRANCH:
        return name.hasInterface<RegionBranchOpInterface>();
    default:
        return !name.isRegistered();
    }
}

} // namespace irstep
