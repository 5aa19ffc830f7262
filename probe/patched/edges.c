/* The edges of region control flow, by MLIR's interfaces. Those have had three shapes:
 *
 *                 an edge starts at   a successor is             its operands are asked for by
 *   up to MLIR 21   a region          a region, and its inputs   its region
 *   MLIR 22         a terminator      the same, or the op        all of it
 *   later           a terminator      a region, or the op        the same, as are its inputs */
#include "probe/patched/library/layout.h"

enum { IS_OP = 4 }; /* a flag in a successor's first word */

typedef struct {
    uintptr_t place;
    Range inputs;
} Successor;

/* A MutableOperandRange. */
typedef struct {
    Operation *owner;
    uint32_t start, count;
    uintptr_t segments[16];
} OperandSlice;

/* Their size shows by how much of the vector MLIR writes. */
static bool read_successor(Interface *branching, void *start, size_t index, Successor *out) {
    size_t room = branching->op->region_count + 1;
    size_t bytes = room * sizeof(Successor);
    SmallVector *vector = alloca(sizeof *vector + bytes);
    *vector = (SmallVector){memset(vector + 1, 0xff, bytes), 0, (uint32_t)room};
    CALL(successorRegions, void, (Interface *, void *, SmallVector *))(branching, start, vector);
    const uintptr_t *words = vector->items;
    if (index >= vector->count || vector->items != vector + 1)
        return false;
    if (words[vector->count] != UINTPTR_MAX) {
        *out = ((const Successor *)words)[index];
        return !HAS(successorInputs);
    }
    if (HAS(successorInputs))
        *out = (Successor){words[index], CALL(successorInputs, Range,
                                              (Interface *, uintptr_t))(branching, words[index])};
    return HAS(successorInputs);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `Result` is a type.
#define ASK(symbol, Result, interface, successor)                                                  \
    (HAS(symbol##ByRegion)                                                                         \
         ? CALL(symbol##ByRegion, Result, (Interface *, uintptr_t))(interface, (successor).place)  \
     : HAS(successorInputs)                                                                        \
         ? CALL(symbol, Result, (Interface *, uintptr_t))(interface, (successor).place)            \
         : CALL(symbol, Result, (Interface *, Successor))(interface, successor))
// NOLINTEND(bugprone-macro-parentheses)

bool op_read_edge(Operation *op, Operation *source, size_t index, Edge *out) {
    Interface branching = interface_of(op, SYMBOL_branchInterface);
    Interface ending = interface_of(source, SYMBOL_terminatorInterface);
    bool is_old = HAS(entryOperandsByRegion) && HAS(exitOperandsByRegion);
    void *start = is_old && source != op ? (void *)block_region(source->block) : source;
    Successor successor;
    if (!HAS(successorRegions) || !(is_old || (HAS(entryOperands) && HAS(exitOperands))) ||
        !branching.methods || (source != op && !ending.methods) ||
        !read_successor(&branching, source == op ? NULL : start, index, &successor))
        return false;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it carries a flag.
    out->target = successor.place & IS_OP ? NULL : (Region *)successor.place;
    for (uint32_t i = 0; i < least_of(successor.inputs.count, MOST_EDGE_VALUES); i++)
        read_value_range(&successor.inputs, i, &out->inputs);
    Range operands;
    if (source == op) {
        operands = ASK(entryOperands, Range, &branching, successor);
    } else {
        OperandSlice slice = ASK(exitOperands, OperandSlice, &ending, successor);
        operands = (Range){operands_of(slice.owner)->items + slice.start, slice.count};
    }
    for (size_t i = 0; i < least_of(operands.count, MOST_EDGE_VALUES); i++)
        LIST_ADD(out->operands, ((const Operand *)operands.base)[i].target);
    return HAS(valueInRange);
}

/* An op may take different types for compatible, so none is blamed unless it can be asked. */
bool op_edge_types_fit(Operation *op, Uniqued operand, Uniqued input) {
    Interface branching = interface_of(op, SYMBOL_branchInterface);
    return !HAS(typesFit) ||
           CALL(typesFit, bool, (Interface *, Uniqued, Uniqued))(&branching, operand, input);
}
