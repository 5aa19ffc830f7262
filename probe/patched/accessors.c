/* The engine's view of the IR (probe/engine/base/backend.h), by the layouts that were measured, and
 * the engine itself. */
#include "probe/patched/library/layout.h"

// NOLINTBEGIN(performance-no-int-to-ptr): some pointers carry flags.
static inline void *without_flags(uintptr_t word) {
    return (void *)(word & ~(uintptr_t)7);
}
// NOLINTEND(performance-no-int-to-ptr)

static inline Link *link_after(const Link *ring, const Link *link) {
    Link *next = (link ? link : ring)->next;
    return next == ring ? NULL : next;
}

static inline Link *link_before(const Link *ring, const Link *link) {
    Link *previous = without_flags((link ? link : ring)->previous);
    return previous == ring ? NULL : previous;
}

static inline Block *block_or_null(const Link *link) {
    return link ? block_of_link(link) : NULL;
}

// clang-format off
ACCESSOR Abilities backend_abilities(void) { return library.abilities; }

ACCESSOR Uniqued op_kind(Operation *op) { return op->kind; }
ACCESSOR Uniqued op_location(Operation *op) { return op->location; }
ACCESSOR Uniqued op_attributes(Operation *op) { return op->attributes; }
ACCESSOR uint32_t op_property_count(Operation *op) { return op->property_words; }
ACCESSOR const void *const *op_properties(Operation *op) { return (const void *const *)(operands_of(op) + op->has_operands); }
ACCESSOR Block *op_block(Operation *op) { return op->block; }
ACCESSOR uint32_t op_operand_count(Operation *op) { return op->has_operands ? operands_of(op)->count : 0; }
ACCESSOR ValueRef op_operand(Operation *op, uint32_t index) { return operands_of(op)->items[index].target; }
ACCESSOR uint32_t op_successor_count(Operation *op) { return op->successor_count; }
ACCESSOR Block *op_successor(Operation *op, uint32_t index) { return ((const Operand *)(op_properties(op) + op->property_words))[index].target; }
ACCESSOR uint32_t op_result_count(Operation *op) { return op->result_count; }
ACCESSOR uint32_t op_region_count(Operation *op) { return op->region_count; }

ACCESSOR Operation *region_owner(Region *region) { return region->owner; }
ACCESSOR Block *region_next(Region *region, Block *block) { return block_or_null(link_after(&region->blocks, block ? &block->link : NULL)); }
ACCESSOR Block *region_previous(Region *region, Block *block) { return block_or_null(link_before(&region->blocks, block ? &block->link : NULL)); }

ACCESSOR Region *block_region(Block *block) { return without_flags(block->region_and_flag); }
ACCESSOR Operation *block_next(Block *block, Operation *op) { return (Operation *)link_after(&block_body(block)->ops, (Link *)op); }
ACCESSOR Operation *block_previous(Block *block, Operation *op) { return (Operation *)link_before(&block_body(block)->ops, (Link *)op); }
ACCESSOR uint32_t block_argument_count(Block *block) { return (uint32_t)(block_body(block)->arguments_end - block_body(block)->arguments); }
ACCESSOR ValueRef block_argument(Block *block, uint32_t index) { return block_body(block)->arguments[index]; }
ACCESSOR UseRef block_first_use(Block *block) { return block->first_use; }

ACCESSOR Uniqued value_type(ValueRef value) { return without_flags(((const Value *)value)->type_and_kind); }
ACCESSOR Block *argument_block(ValueRef argument) { return ((const Argument *)argument)->owner; }
ACCESSOR Uniqued argument_location(ValueRef argument) { return ((const Argument *)argument)->location; }
ACCESSOR UseRef value_first_use(ValueRef value) { return ((const Value *)value)->first_use; }

ACCESSOR UseRef use_next(UseRef use) { return ((const Operand *)use)->next; }
ACCESSOR Operation *use_owner(UseRef use) { return ((const Operand *)use)->owner; }

/* Only MLIR's verifier knows of these. */
ACCESSOR bool op_tokens_fit(Operation *op) { return op != NULL; }
ACCESSOR bool block_tokens_fit(Block *block) { return block != NULL; }
// clang-format on

ACCESSOR ValueRef op_result(Operation *op, uint32_t index) {
    if (index < VALUE_FAR_RESULT)
        return (Value *)op - 1 - index;
    return (FarResult *)((Value *)op - VALUE_FAR_RESULT) - 1 - (index - VALUE_FAR_RESULT);
}

ACCESSOR Region *op_region(Operation *op, uint32_t index) {
    if (index && !layout.next_region)
        layout_measure_regions(op);
    const Operand *successors = (const Operand *)(op_properties(op) + op->property_words);
    return (Region *)((char *)(successors + op->successor_count) + (index * layout.next_region));
}

ACCESSOR uint32_t value_index(ValueRef value) {
    uint32_t kind = ((const Value *)value)->type_and_kind & 7;
    if (kind == VALUE_ARGUMENT)
        return (uint32_t)((const Argument *)value)->index;
    return kind < VALUE_FAR_RESULT ? kind : kind + (uint32_t)((const FarResult *)value)->index;
}

ACCESSOR Operation *value_op(ValueRef value) {
    uintptr_t kind = ((const Value *)value)->type_and_kind & 7;
    if (kind < VALUE_FAR_RESULT)
        return (Operation *)((const Value *)value + 1 + kind);
    if (kind == VALUE_ARGUMENT)
        return NULL;
    const FarResult *result = value;
    return (Operation *)((const Value *)(result + 1 + result->index) + VALUE_FAR_RESULT);
}

#include "probe/engine/engine.inc"
