#include "probe/hooks/culprit.h"

#include "probe/capture.h"
#include "probe/hooks/session.h"

#include "mlir/IR/SymbolTable.h"

namespace irstep {
namespace {

template <size_t size> void copyText(char (&field)[size], StringRef text) {
    *llvm::copy(text.take_front(size - 1), field) = 0;
}

class CulpritSearch {
  public:
    CulpritSearch(const SampleScene &scene, Run *run) : scene(scene), run(run) {
        if (beingVerified)
            beingVerified->walk([&](Operation *op) { verified.insert(op); });
    }

    /* The code holds the op or one of its results. It also holds the function and the module around
     * it, which count only if nothing else turns up. */
    void scan() {
        sample_scan(
            &scene,
            [](void *search, uintptr_t word) {
                return static_cast<CulpritSearch *>(search)->consider(word);
            },
            this);
    }

    /* Runs each op's own verifiers in MLIR's order. If one ends this process, it stays named. */
    void verifyOneByOne() {
        WireSample guess = *scene.sample;
        Capture silence(beingVerified->getContext());
        beingVerified->walk([&](Operation *op, const WalkStage &stage) {
            if (!stage.isBeforeAllRegions() && !stage.isAfterAllRegions())
                return WalkResult::advance();
            scene.sample->op_is_certain = false;
            name(op);
            sample_prolong();
            scene.sample->op_is_certain = true;
            OperationName kind = op->getName();
            bool fails = (stage.isBeforeAllRegions() && failed(kind.verifyInvariants(op))) ||
                         (stage.isAfterAllRegions() && failed(kind.verifyRegionInvariants(op)));
            return fails ? WalkResult::interrupt() : WalkResult::advance();
        });
        *scene.sample = guess;
    }

  private:
    Operation *knownAt(uintptr_t address) const {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is compared, and not yet followed.
        auto *op = reinterpret_cast<Operation *>(address);
        return verified.contains(op) || (run && run->mirror.find(op)) ? op : nullptr;
    }

    /* An op's first results lie just below it. */
    Operation *opOf(uintptr_t word) const {
        if (word % alignof(Operation) || static_cast<intptr_t>(word) < SAMPLE_PAGE_BYTES)
            return nullptr;
        for (unsigned below = 0; below <= detail::OpResultImpl::getMaxInlineResults(); below++)
            if (Operation *op = knownAt(word + (below * sizeof(detail::InlineOpResult))))
                return below <= op->getNumResults() ? op : nullptr;
        return nullptr;
    }

    bool consider(uintptr_t word) {
        Operation *op = opOf(word);
        if (!op)
            return false;
        bool isContainer =
            op->hasTrait<OpTrait::SymbolTable>() || (op->hasTrait<OpTrait::IsIsolatedFromAbove>() &&
                                                     op->hasAttr(SymbolTable::getSymbolAttrName()));
        if (!isContainer || !container || container->isProperAncestor(op))
            name(container = op);
        return !isContainer;
    }

    void name(Operation *op) const {
        WireSample &sample = *scene.sample;
        const OpNode *node = run ? run->mirror.find(op) : nullptr;
        sample.op = node && node->mirrored ? node->id : 0;
        copyText(sample.op_name, op->getName().getStringRef());
        auto place = op->getLoc()->findInstanceOf<FileLineColLoc>();
        copyText(sample.file, place ? place.getFilename().getValue() : "");
        sample.line = place ? place.getLine() : 0;
        sample.column = place ? place.getColumn() : 0;
    }

    const SampleScene &scene;
    Run *run;
    DenseSet<Operation *> verified;
    Operation *container = nullptr;
};

} // namespace

void findCulprit(const SampleScene &scene, Run *run) {
    /* The ring is shared with the real process. */
    watched = nullptr;
    scene.sample->is_verifying = beingVerified != nullptr;
    CulpritSearch search(scene, run);
    search.scan();
    if (beingVerified && scene.is_thorough)
        search.verifyOneByOne();
}

} // namespace irstep
