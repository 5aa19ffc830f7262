#include "probe/headerless/library/layout.h"

#include "probe/headerless/library/library.h"

enum { CHECKED_OPS = 2000, MOST_UNKNOWN_BYTES = 32 };

struct LayoutOffsets layout_offsets;

static const struct {
    Symbol id;
    WireTrait trait;
} TRAITS[] = {
    {SYMBOL_IsTerminator, WIRE_TRAIT_TERMINATOR},
    {SYMBOL_IsIsolatedFromAbove, WIRE_TRAIT_ISOLATED},
    {SYMBOL_SymbolTable, WIRE_TRAIT_SYMBOL_TABLE},
    {SYMBOL_NoTerminator, WIRE_TRAIT_NO_TERMINATOR},
    {SYMBOL_ConstantLike, WIRE_TRAIT_CONSTANT},
    {SYMBOL_IsCommutative, WIRE_TRAIT_COMMUTATIVE},
    {SYMBOL_ReturnLike, WIRE_TRAIT_RETURN_LIKE},
    {SYMBOL_HasRecursiveMemoryEffects, WIRE_TRAIT_RECURSIVE_EFFECTS},
};

/* In the table of an OpName; -1 if not found. */
static struct {
    int has_trait, verify, verify_regions;
} slots;

Operation *value_op(const Value *value) {
    uintptr_t kind = value->type_and_kind & 7;
    if (kind < VALUE_FAR_RESULT)
        return (Operation *)(value + 1 + kind);
    if (kind == VALUE_ARGUMENT)
        return NULL;
    const FarResult *result = (const FarResult *)value;
    return (Operation *)((const Value *)(result + 1 + result->index) + VALUE_FAR_RESULT);
}

IrSlice op_name(const Operation *op) {
    return CALL(stringOf, IrSlice, (const Uniqued *))(&op->name->text);
}

void *op_context(const Operation *op) {
    return CALL(contextOf, void *, (const Uniqued *))(&op->location);
}

void layout_measure_regions(const Operation *op) {
    const char *first = (const char *)op_region(op, 0);
    for (size_t size = sizeof(Region); size <= sizeof(Region) + MOST_UNKNOWN_BYTES;
         size += sizeof(void *)) {
        if (((const Region *)(first + size))->owner == op) {
            layout_offsets.next_region = size;
            return;
        }
    }
    crash_if_guarded();
}

/* The list of an empty block's ops is a ring of one. */
static bool measure_block(const Block *empty) {
    for (size_t offset = sizeof(Block); empty && offset <= sizeof(Block) + MOST_UNKNOWN_BYTES;
         offset += sizeof(void *)) {
        layout_offsets.block_body = offset;
        if (block_body(empty)->ops.next == &block_body(empty)->ops)
            return true;
    }
    return false;
}

bool layout_fits_op(const Operation *op) {
    Operands operands = op_operands(op);
    for (uint32_t i = 0; i < operands.count; i++)
        if (operands.uses[i].owner != op)
            return false;
    for (uint32_t i = 0; i < op->successor_count; i++)
        if (op_successors(op)[i].owner != op)
            return false;
    for (uint32_t i = 0; i < op->region_count; i++)
        if (op_region(op, i)->owner != op)
            return false;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (value_op(op_result(op, i)) != op)
            return false;
    return true;
}

static bool tree_fits(const Operation *op, int *budget);

static bool block_fits(const Block *block, const Region *region, int *budget) {
    for (uint32_t i = 0; i < block_argument_count(block); i++) {
        const Argument *argument = (const Argument *)block_body(block)->arguments[i];
        if (value_op(&argument->value) || argument->owner != block || argument->index != i)
            return false;
    }
    for (const Link *at = block_body(block)->ops.next; at != &block_body(block)->ops && *budget > 0;
         at = at->next)
        if (((const Operation *)at)->block != block || !tree_fits((const Operation *)at, budget))
            return false;
    return block_region(block) == region;
}

static bool tree_fits(const Operation *op, int *budget) {
    --*budget;
    if (!layout_fits_op(op))
        return false;
    for (uint32_t i = 0; i < op->region_count; i++)
        for (const Link *at = op_region(op, i)->blocks.next; at != &op_region(op, i)->blocks;
             at = at->next)
            if (!block_fits(block_of_link(at), op_region(op, i), budget))
                return false;
    return true;
}

bool layout_fits(const Operation *op) {
    return tree_fits(op, &(int){CHECKED_OPS});
}

static bool ask(const Operation *op, int slot, const void *argument) {
    return is_true(
        ((uintptr_t (*)(OpName *, const void *))op->name->table[slot])(op->name, argument));
}

uint32_t op_traits(const Operation *op) {
    if (slots.has_trait < 0)
        return 0;
    /* The first call fills in the variables of the traits that the op has. */
    ask(op, slots.has_trait, NULL);
    uint32_t traits = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(TRAITS); i++) {
        void *const *id = (void *const *)library_addresses[TRAITS[i].id];
        if (id && *id && ask(op, slots.has_trait, *id))
            traits |= TRAITS[i].trait;
    }
    return traits;
}

bool layout_learn(const Operation *module) {
    IrSlice name = op_name(module);
    if (module->region_count != 1 || !measure_block(region_entry(op_region(module, 0))) ||
        !layout_fits(module) || name.size != strlen("builtin.module") ||
        memcmp(name.data, "builtin.module", name.size) != 0)
        return false;
    slots.has_trait = library_slot(module->name, SYMBOL_moduleHasTrait);
    /* A stripped program exports no inline method, but this class has the same slots. */
    if (slots.has_trait < 0 && HAS(unregisteredTable) &&
        library_is_alone(SYMBOL_unregisteredHasTrait)) {
        enum { TABLE_HEADER = 2 };
        void **table = (void **)library_addresses[SYMBOL_unregisteredTable] + TABLE_HEADER;
        slots.has_trait = library_slot((void *)&table, SYMBOL_unregisteredHasTrait);
    }
    slots.verify = library_slot(module->name, SYMBOL_verifyModule);
    slots.verify_regions = library_slot(module->name, SYMBOL_verifyModuleRegions);
    if ((op_traits(module) & (WIRE_TRAIT_ISOLATED | WIRE_TRAIT_TERMINATOR)) !=
        WIRE_TRAIT_ISOLATED) {
        slots.has_trait = -1;
        library_lose("the traits of ops");
    }
    return true;
}

typedef struct {
    const Operation *op;
    uint32_t traits;
    bool passed;
} Check;

static void check(void *context) {
    Check *own = context;
    const Operation *op = own->op;
    if (slots.verify < 0 || slots.verify_regions < 0)
        own->passed = is_true(CALL(verify, uintptr_t, (const Operation *, bool))(op, false));
    else
        own->passed = ask(op, slots.verify, op) &&
                      ((own->traits & (WIRE_TRAIT_ISOLATED | WIRE_TRAIT_SYMBOL_TABLE)) ||
                       ask(op, slots.verify_regions, op));
}

bool op_passes_own_checks(const Operation *op, uint32_t traits) {
    Operands operands = op_operands(op);
    for (uint32_t i = 0; i < operands.count; i++)
        if (!operands.uses[i].target)
            return false;
    Check own = {op, traits, false};
    return survives(check, &own) && own.passed;
}
