#include "probe/verify/verdict.h"

#include "probe/capture.h"
#include "probe/real.h"
#include "probe/verify/edges.h"

namespace irstep {

constexpr uint32_t mostFaults = 50;
constexpr int64_t listingBudgetPerStep = 16;

void Verdict::note(const Changes &changes) {
    incremental.note(changes);
    dangling.insert(changes.dangling.begin(), changes.dangling.end());
    if (!culprits.empty())
        culpritChanged |=
            llvm::any_of(changes.touched, [&](OpNode *op) { return culprits.contains(op); }) ||
            llvm::any_of(changes.redirected,
                         [&](Use *use) { return culprits.contains(use->user); });
}

void Verdict::reset(OpNode *scope) {
    faultScope = scope;
    faultCount = 0;
    faults.clear();
    observations.clear();
    culprits.clear();
    culpritChanged = false;
}

/* MLIR's verifier would read freed memory. */
void Verdict::blameDangling() {
    reset(root);
    for (OpNode *op : dangling) {
        for (auto [index, use] : llvm::enumerate(ArrayRef(op->refs, op->refCount))) {
            if (!use.value || !use.value->destroyed || faultCount == mostFaults)
                continue;
            bool isOperand = static_cast<bool>(use.value->type);
            size_t place = isOperand ? index : index - op->real->getNumOperands();
            diagnostics.encodeError(
                op,
                Twine(isOperand ? "operand #" : "successor #") + Twine(place) + " refers to " +
                    (use.value->name ? use.value->name : "a value") + ", which was destroyed",
                faults);
            faultCount++;
            if (isOperand)
                observations.emplace_back().put(WIRE_SAW_DANGLING_USE, op->id, index,
                                                use.value->id);
        }
    }
}

void Verdict::examine(OpNode *scope) {
    reset(scope);
    auto collect = [&](Diagnostic &diagnostic) {
        if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
            return;
        faultCount++;
        if (OpNode *op = diagnostics.encode(diagnostic, scope->real, faults))
            culprits.insert(op);
    };
    Capture capture(scope->real->getContext(), collect);
    bool passed = false;
    bool survived = survives([&] { passed = succeeded(real::verify(scope->real, true)); });
    if (passed)
        return reset(nullptr);

    /* MLIR stops at its first error, and the others are each op's own to tell. */
    scope->real->walk<WalkOrder::PreOrder>([&](Operation *op) {
        OpNode *node = mirror.nodeFor(op);
        listingBudget--;
        if (!culprits.contains(node) && !passesOwnChecks(op) && faultCount == 0) {
            diagnostics.encodeError(node, "the op's verifier crashed, or failed and gave no reason",
                                    faults);
            culprits.insert(node);
            faultCount++;
        }
        return faultCount < mostFaults ? WalkResult::advance() : WalkResult::interrupt();
    });
    if (scope == root)
        listingBudget -= static_cast<int64_t>(mirror.opCount);
    if (faultCount == 0) {
        diagnostics.encodeError(
            scope, survived ? "the verifier failed and gave no reason" : "the verifier crashed",
            faults);
        faultCount++;
    }
    SetVector<Operation *> branching;
    for (OpNode *op : culprits)
        for (OpNode *near : {op, op->parent()})
            if (near && near->isLive())
                branching.insert(near->real);
    Capture silence(scope->real->getContext());
    for (Operation *op : branching)
        findBadEdges(op, mirror, observations);
}

bool Verdict::stillFails(OpNode *culprit) {
    return culprit->isLive() && incremental.looksInvalid(culprit);
}

/* Whether the IR is sure to be invalid still, and a new list of faults is not needed or not due. */
bool Verdict::faultsStand(bool hasNewSuspect) {
    auto fails = [&](OpNode *op) { return stillFails(op); };
    if (listingBudget <= 0)
        return llvm::any_of(culprits, fails);
    return !hasNewSuspect && !culpritChanged && !culprits.empty() && llvm::all_of(culprits, fails);
}

void Verdict::judge(OpNode *wholly, bool mayPutOff) {
    verifyingBudget += listingBudgetPerStep;
    if (unverified && !unverified->isLive())
        unverified = root;
    listingBudget += listingBudgetPerStep;
    dangling.remove_if([](OpNode *op) { return !op->isLive() || !op->dangles; });
    if (!dangling.empty())
        return blameDangling();
    if (wholly && !wholly->isLive())
        wholly = nullptr;
    if (!wholly && !unverified && isValid() && incremental.isIdle())
        return;
    OpNode *scope = nullptr;
    {
        Capture silence(root->real->getContext());
        bool isUnexplained = !isValid() && culprits.empty();
        scope = incremental.takeSuspect(isUnexplained ? root : wholly);
        bool hasNewSuspect = scope != nullptr;
        if (!isValid()) {
            scope =
                commonAncestor(scope, faultScope->isLive() && !isUnexplained ? faultScope : root);
            if (wholly != root && !unverified && faultsStand(hasNewSuspect)) {
                faultScope = commonAncestor(scope, wholly);
                return;
            }
        }
    }
    if (std::exchange(isTrusted, false))
        return;
    putOff(commonAncestor(scope, wholly));
    if (!unverified || (mayPutOff && verifyingBudget <= 0))
        return;
    if (mayPutOff)
        unverified->real->walk([&](Operation *) { verifyingBudget--; });
    examine(std::exchange(unverified, nullptr));
}

} // namespace irstep
