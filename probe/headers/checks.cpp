/* MLIR's verifiers, one by one, and the control-flow edges on which values do not fit. */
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

static void checkEdge(RegionBranchOpInterface op, Operation *source, ValueRange operands,
                      const RegionSuccessor &target, Mirror *mirror, Bytes *observations) {
    ValueRange inputs = inputsOf(op, target);
    SmallVector<uint64_t> mismatches;
    for (auto [index, pair] : llvm::enumerate(llvm::zip(operands, inputs)))
        if (!op.areTypesCompatible(std::get<0>(pair).getType(), std::get<1>(pair).getType()))
            mismatches.push_back(index);
    if (operands.size() == inputs.size() && mismatches.empty())
        return;
    AUTO_BYTES(out);
    BYTES_PUT(&out, WIRE_SAW_BAD_EDGE, mirror_id(mirror, mirror_op(mirror, op)),
              mirror_id(mirror, mirror_op(mirror, source)),
              target.getSuccessor() ? target.getSuccessor()->getRegionNumber() + 1 : 0);
    for (ValueRange values : {operands, inputs}) {
        BYTES_PUT(&out, values.size());
        for (Value value : values) {
            // An invalid op may give a range that goes past its values, into stray memory.
            const ValueNode *known = mirror_find_value(mirror, value.getAsOpaquePointer());
            if (value && !known)
                return;
            BYTES_PUT(&out, known ? known->id : 0);
        }
    }
    BYTES_PUT(&out, mismatches.size());
    bytes_put_all(&out, mismatches.data(), mismatches.size());
    bytes_put_name(observations, bytes_text(&out));
}

void op_find_bad_edges(Operation *op, Mirror *mirror, Bytes *observations) {
    auto branching = dyn_cast<RegionBranchOpInterface>(op);
    if (!branching)
        return;
    survives([&] {
        SmallVector<RegionSuccessor> targets;
        branching.getSuccessorRegions(RegionBranchPoint::parent(), targets);
        for (const RegionSuccessor &target : targets)
            checkEdge(branching, op, branching.getEntrySuccessorOperands(target), target, mirror,
                      observations);
    });
    for (Region &region : op->getRegions()) {
        for (Block &block : region) {
            auto terminator =
                block.empty() ? nullptr : dyn_cast<RegionBranchTerminatorOpInterface>(block.back());
            if (!terminator)
                continue;
            survives([&] {
                SmallVector<RegionSuccessor> targets;
                branching.getSuccessorRegions(branchPointOf(terminator), targets);
                for (const RegionSuccessor &target : targets)
                    checkEdge(branching, terminator, terminator.getSuccessorOperands(target),
                              target, mirror, observations);
            });
        }
    }
}

} // namespace irstep
