/* How MLIR lays out its IR in memory, as far as the probe reads it. These are assumptions:
 * layout_fits tests them on the running library. */
#ifndef PROBE_HEADERLESS_LIBRARY_LAYOUT_H
#define PROBE_HEADERLESS_LIBRARY_LAYOUT_H

#include "ir/bytes.h"

typedef const struct UniquedStorage *Uniqued; /* a type, an attribute or a location */
typedef struct Operation Operation;
typedef struct Block Block;

/* A list is a ring through its own Link. */
typedef struct Link {
    uintptr_t previous;
    struct Link *next;
} Link;

typedef struct {
    void *first_use;
    uintptr_t type_and_kind;
} Value;

/* The kinds below these are the index of a result. */
enum { VALUE_FAR_RESULT = 6, VALUE_ARGUMENT = 7 };

typedef struct {
    Value value;
    int64_t index; /* less VALUE_FAR_RESULT */
} FarResult;

typedef struct {
    Value value;
    Block *owner;
    int64_t index;
    Uniqued location;
} Argument;

typedef struct {
    void *next, *back;
    Operation *owner;
    void *target; /* a Value, or a Block */
} Use;

typedef struct {
    Link blocks;
    Operation *owner;
} Region;

struct Block {
    void *first_use;
    Link link;
    uintptr_t region_and_flag;
};

/* The rest of a block, further on. */
typedef struct {
    Link ops;
    Value **arguments, **arguments_end; /* a std::vector, in libstdc++ and in libc++ */
} BlockBody;

/* These differ between versions of MLIR, and are measured. */
extern struct LayoutOffsets {
    size_t block_body, next_region;
} layout_offsets;

static inline BlockBody *block_body(const Block *block) {
    return (BlockBody *)((const char *)block + layout_offsets.block_body);
}

/* Sets layout_offsets.next_region, with an op that has several. */
void layout_measure_regions(const Operation *op);

typedef struct {
    void *const *table;
    Uniqued text;
} OpName;

/* Results lie before it, last first. Operands, properties, successors and regions follow it. */
struct Operation {
    Link link;
    Block *block;
    Uniqued location;
    uint32_t order, result_count, successor_count;
    uint32_t region_count : 23, has_operands : 1, property_words : 8;
    OpName *name;
    Uniqued attributes;
};

typedef struct {
    uint32_t capacity, count;
    Use *uses;
} Operands;

typedef struct {
    void *items;
    uint32_t count, capacity;
} SmallVector;

// NOLINTBEGIN(performance-no-int-to-ptr): these pointers carry flags.
static inline Uniqued value_type(const Value *value) {
    return (Uniqued)(value->type_and_kind & ~(uintptr_t)7);
}

static inline Region *block_region(const Block *block) {
    return (Region *)(block->region_and_flag & ~(uintptr_t)7);
}
// NOLINTEND(performance-no-int-to-ptr)

static inline Block *block_of_link(const Link *link) {
    return (Block *)((const char *)link - offsetof(Block, link));
}

static inline uint32_t block_argument_count(const Block *block) {
    return (uint32_t)(block_body(block)->arguments_end - block_body(block)->arguments);
}

static inline Operation *block_parent(const Block *block) {
    return block && block_region(block) ? block_region(block)->owner : NULL;
}

static inline Block *region_entry(const Region *region) {
    return region->blocks.next == &region->blocks ? NULL : block_of_link(region->blocks.next);
}

static inline Operands op_operands(const Operation *op) {
    return op->has_operands ? *(const Operands *)(op + 1) : (Operands){0};
}

static inline const uint64_t *op_properties(const Operation *op) {
    return (const uint64_t *)((const Operands *)(op + 1) + op->has_operands);
}

static inline Use *op_successors(const Operation *op) {
    return (Use *)(op_properties(op) + op->property_words);
}

static inline Region *op_region(const Operation *op, uint32_t index) {
    if (index && !layout_offsets.next_region)
        layout_measure_regions(op);
    return (Region *)((char *)(op_successors(op) + op->successor_count) +
                      (index * layout_offsets.next_region));
}

static inline Value *op_result(const Operation *op, uint32_t index) {
    if (index < VALUE_FAR_RESULT)
        return (Value *)op - 1 - index;
    return &((FarResult *)((Value *)op - VALUE_FAR_RESULT) - 1 - (index - VALUE_FAR_RESULT))->value;
}

/* NULL for a block's argument. */
Operation *value_op(const Value *value);

/* It lasts as long as the context. */
IrSlice op_name(const Operation *op);
void *op_context(const Operation *op);

/* Whether all that the op holds points back to it. It may crash if the layout is another. */
bool layout_fits_op(const Operation *op);
/* The same for the first ops in it, and their blocks. */
bool layout_fits(const Operation *op);

/* Finds an op's virtual functions with the help of a builtin.module, and tests them on it. */
bool layout_learn(const Operation *module);

/* The WireTraits that are traits in MLIR too. */
uint32_t op_traits(const Operation *op);
/* The op's own verifier, without the checks that walk a function or a module. */
bool op_passes_own_checks(const Operation *op, uint32_t traits);

#endif
