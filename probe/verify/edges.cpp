#include "probe/verify/edges.h"

#include "probe/guard.h"
#include "probe/version.h"

namespace irstep {

static void checkEdge(RegionBranchOpInterface op, Operation *source, ValueRange operands,
                      const RegionSuccessor &target, Mirror &mirror,
                      SmallVectorImpl<Bytes> &observations) {
    ValueRange inputs = inputsOf(op, target);
    SmallVector<uint32_t> mismatches;
    for (auto [index, pair] : llvm::enumerate(llvm::zip(operands, inputs)))
        if (!op.areTypesCompatible(std::get<0>(pair).getType(), std::get<1>(pair).getType()))
            mismatches.push_back(index);
    if (operands.size() == inputs.size() && mismatches.empty())
        return;
    auto idsOf = [&](ValueRange values) {
        return llvm::map_to_vector(values, [&](Value value) { return mirror.idOf(value); });
    };
    Bytes &out = observations.emplace_back();
    out.put(WIRE_SAW_BAD_EDGE, mirror.idOf(op.getOperation()), mirror.idOf(source),
            target.getSuccessor() ? target.getSuccessor()->getRegionNumber() + 1 : 0);
    out.putList(idsOf(operands)).putList(idsOf(inputs)).putList(mismatches);
}

void findBadEdges(Operation *op, Mirror &mirror, SmallVectorImpl<Bytes> &observations) {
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
