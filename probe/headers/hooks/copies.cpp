/* Why one-shot bufferization copies a tensor.
 *
 * Its analysis decides operand by operand, in functions that cannot be hooked, and counts each
 * decision. Each begins by asking whether the operand is written to. It then tries pairs of a read
 * and a write, and stops at the first that conflict. */
#include "probe/headers/engine.h"

#if __has_include("mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h.inc")
#include "mlir/Dialect/Bufferization/Transforms/OneShotAnalysis.h"
#define PROBE_HAS_BUFFERIZATION
#endif

namespace irstep {
namespace {

class CopyAnalysis {
  public:
    CopyAnalysis(Run &run, const void *state) : run(run), state(state), counts(count()) {}

    void asking(OpOperand &operand) {
        settle();
        if (!decision.operand)
            decision.operand = &operand;
    }

    void pairing(OpOperand *read, OpOperand *write) {
        decision.read = read;
        decision.write = write;
    }

    /* Other checks come before the first decision, so its operand is the one that is left over. */
    void finish(Operation *scope) {
        settle();
        if (first && !first->operand) {
            DenseSet<OpOperand *> explained;
            for (const Decision &copy : copies)
                explained.insert(copy.operand);
            scope->walk([&](Operation *op) {
                for (OpOperand &operand : op->getOpOperands())
                    if (isCopied(operand) && !explained.contains(&operand))
                        first->operand = &operand;
            });
            copies.push_back(*first);
        }
        for (const Decision &copy : copies)
            if (const Node *node = copy.operand && isCopied(*copy.operand)
                                       ? mirror_find(&run.mirror, copy.operand->getOwner())
                                       : nullptr)
                run_explain_later(&run, node, textOf(describe(copy)));
    }

  private:
    struct Decision {
        OpOperand *operand = nullptr, *read = nullptr, *write = nullptr;
    };
    using Counts = std::pair<int64_t, int64_t>; /* in place, and copied */

#ifdef PROBE_HAS_BUFFERIZATION
    const auto &analysis() const {
        return *static_cast<const bufferization::OneShotAnalysisState *>(state);
    }
    Counts count() const {
        return {analysis().getStatNumTensorInPlace(), analysis().getStatNumTensorOutOfPlace()};
    }
    bool isCopied(OpOperand &operand) const {
        return isa<TensorType>(operand.get().getType()) && !analysis().isInPlace(operand);
    }
#else
    static Counts count() { return {}; }
    static bool isCopied(OpOperand & /*operand*/) { return false; }
#endif

    void settle() {
        Counts now = count();
        if (now == counts)
            return;
        if (now.second > counts.second && isFirst)
            first = Decision{nullptr, decision.read, decision.write};
        else if (now.second > counts.second)
            copies.push_back(decision);
        counts = now;
        decision = {};
        isFirst = false;
    }

    std::string describe(OpOperand &use) const {
        Operation *op = use.getOwner();
        auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
        return (op->getName().getStringRef() +
                (place ? " at line " + std::to_string(place.getLine()) : ""))
            .str();
    }

    std::string describe(const Decision &copy) const {
        const ValueNode *known =
            mirror_find_value(&run.mirror, copy.operand->get().getAsOpaquePointer());
        std::string text =
            ("operand #" + Twine(copy.operand->getOperandNumber()) + ", " +
             (known && known->name ? known->name : "") + ", gets a buffer of its own: ")
                .str();
        if (!copy.read)
            return text + "it would be written to, but is read-only or shared by a parallel region";
        return text + describe(*copy.write) + " would overwrite it before " + describe(*copy.read) +
               " reads it as operand #" + std::to_string(copy.read->getOperandNumber());
    }

    Run &run;
    const void *state;
    Counts counts;
    Decision decision;
    bool isFirst = true;
    std::optional<Decision> first;
    SmallVector<Decision> copies;
};

PER_THREAD CopyAnalysis *copyAnalysis = nullptr;

} // namespace

LogicalResult hook::analyzeBuffers(Operation *op, void *state, void *statistics) {
    if (!watched || !found::writesBuffer || !found::isNotConflicting)
        return real::analyzeBuffers(op, state, statistics);
    CopyAnalysis analysis(*watched, state);
    llvm::SaveAndRestore<CopyAnalysis *> current(copyAnalysis, &analysis);
    LogicalResult result = real::analyzeBuffers(op, state, statistics);
    if (succeeded(result))
        analysis.finish(op);
    return result;
}

bool hook::writesBuffer(const void *state, OpOperand &operand) {
    if (copyAnalysis)
        copyAnalysis->asking(operand);
    return real::writesBuffer(state, operand);
}

bool hook::isNotConflicting(AnyInterface *self, OpOperand *read, OpOperand *write,
                            const void *state) {
    bool isHarmless = real::isNotConflicting(self, read, write, state);
    if (copyAnalysis)
        copyAnalysis->pairing(isHarmless ? nullptr : read, write);
    return isHarmless;
}

} // namespace irstep
