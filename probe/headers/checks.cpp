/* MLIR's verifiers, one by one, and the edges of region control flow. */
#include "probe/headers/engine.h"
#include "probe/headers/tokens.h"

#include "mlir/IR/SymbolTable.h"

namespace irstep {

bool op_verify(Operation *op) {
    return succeeded(real::verify(op, true));
}

bool op_verify_own(Operation *op, bool after_regions) {
    OperationName name = op->getName();
    return succeeded(after_regions ? name.verifyRegionInvariants(op) : name.verifyInvariants(op));
}

bool op_verify_dialects(Operation *op) {
    for (NamedAttribute entry : op->getRawDictionaryAttrs())
        if (Dialect *dialect = entry.getNameDialect())
            if (failed(dialect->verifyOperationAttribute(op, entry)))
                return false;
    return op->isRegistered() || !op->getDialect() || op->getDialect()->allowsUnknownOperations();
}

bool op_tokens_fit(Operation *op) {
    return tokensFit(op);
}

bool block_tokens_fit(Block *block) {
    return tokensFit(*block);
}

bool op_may_use_symbols(Operation *op) {
    return isa<SymbolUserOpInterface>(op);
}

bool op_verify_symbol_uses(Operation *op, void **tables) {
    if (!*tables)
        *tables = new SymbolTableCollection;
    return succeeded(cast<SymbolUserOpInterface>(op).verifySymbolUses(
        *static_cast<SymbolTableCollection *>(*tables)));
}

void symbol_tables_free(void *tables) {
    delete static_cast<SymbolTableCollection *>(tables);
}

bool op_read_edge(Operation *op, Operation *source, size_t index, Edge *out) {
    auto branching = cast<RegionBranchOpInterface>(op);
    auto terminator = source == op ? nullptr : dyn_cast<RegionBranchTerminatorOpInterface>(source);
    SmallVector<RegionSuccessor> targets;
    if (terminator || source == op)
        branching.getSuccessorRegions(
            terminator ? branchPointOf(terminator) : RegionBranchPoint::parent(), targets);
    if (index >= targets.size())
        return false;
    const RegionSuccessor &target = targets[index];
    out->target = target.getSuccessor();
    OperandRange operands = terminator ? terminator.getSuccessorOperands(target)
                                       : branching.getEntrySuccessorOperands(target);
    addValues(operands.take_front(MOST_EDGE_VALUES), &out->operands);
    addValues(inputsOf(branching, target).take_front(MOST_EDGE_VALUES), &out->inputs);
    return true;
}

bool op_edge_types_fit(Operation *op, Uniqued operand, Uniqued input) {
    return cast<RegionBranchOpInterface>(op).areTypesCompatible(Type::getFromOpaquePointer(operand),
                                                                Type::getFromOpaquePointer(input));
}

} // namespace irstep
