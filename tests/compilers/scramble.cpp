// A pass plugin, `scramble{seed=N}`, whose one pattern makes a few random edits of every kind.
// After each application it prints the function, so that a recording can be compared with the
// truth.
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <random>

using namespace mlir;

namespace {

// Each block ends in an "x.end", which stays there. The "x.anchor" is never touched.
class Scrambler {
  public:
    Scrambler(Operation *function, RewriterBase &rewriter, std::mt19937 &random)
        : rewriter(rewriter), random(random) {
        function->walk([&](Block *block) {
            blocks.push_back(block);
            llvm::append_range(values, block->getArguments());
            for (Operation &op : *block) {
                StringRef name = op.getName().getStringRef();
                if (name == "x.anchor")
                    continue;
                (name == "x.end" ? ends : movable).push_back(&op);
                places.push_back(&op);
                llvm::append_range(values, op.getResults());
            }
        });
    }

    void edit() {
        using Edit = void (Scrambler::*)();
        const SmallVector<Edit> edits = {
            &Scrambler::create,    &Scrambler::createMany, &Scrambler::move,   &Scrambler::erase,
            &Scrambler::use,       &Scrambler::dropUses,   &Scrambler::split,  &Scrambler::merge,
            &Scrambler::wrap,      &Scrambler::unwrap,     &Scrambler::retype, &Scrambler::splice,
            &Scrambler::moveBlock, &Scrambler::dropUses};
        (this->*(movable.empty() ? &Scrambler::create : pick(edits)))();
    }

  private:
    template <typename Element> Element pick(const SmallVector<Element> &all) {
        return all[random() % all.size()];
    }

    Operation *make(StringRef name, unsigned results, unsigned regions = 0) {
        OperationState state(rewriter.getUnknownLoc(), name);
        state.addTypes(SmallVector<Type>(results, rewriter.getI32Type()));
        state.addAttribute("n",
                           rewriter.getI64IntegerAttr(static_cast<int64_t>(random() % 100000)));
        for (unsigned i = 0; i < regions; i++)
            state.addRegion();
        return rewriter.create(state);
    }

    void dropUsesOf(Value value) {
        for (Operation *user : llvm::to_vector(value.getUsers()))
            rewriter.modifyOpInPlace(user, [&] { user->setOperands({}); });
    }

    void create() {
        rewriter.setInsertionPoint(pick(places));
        make("x.op", random() % 2);
    }

    void createMany() {
        rewriter.setInsertionPoint(pick(places));
        for (unsigned left = random() % 90; left > 0; left--)
            make("x.op", 0);
    }

    void move() {
        Operation *op = pick(movable);
        Operation *place = pick(places);
        if (!op->isAncestor(place))
            rewriter.moveOpBefore(op, place);
    }

    void erase() {
        Operation *op = pick(movable);
        op->walk([&](Operation *inner) {
            llvm::for_each(inner->getResults(), [&](Value value) { dropUsesOf(value); });
        });
        rewriter.eraseOp(op);
    }

    void use() {
        Operation *op = pick(movable);
        if (!values.empty())
            rewriter.modifyOpInPlace(op, [&] { op->setOperands(pick(values)); });
    }

    void dropUses() {
        llvm::for_each(values, [&](Value value) { dropUsesOf(value); });
    }

    void retype() {
        Operation *op = pick(movable);
        if (op->getNumResults())
            rewriter.modifyOpInPlace(
                op, [&] { op->getResult(0).setType(rewriter.getIntegerType(1 + random() % 64)); });
    }

    void split() {
        Operation *place = pick(places);
        Block *first = place->getBlock();
        Block *second = random() % 2 ? rewriter.splitBlock(first, place->getIterator())
                                     : first->splitBlock(place);
        OperationState state(rewriter.getUnknownLoc(), "x.end");
        state.addSuccessors(second);
        rewriter.setInsertionPointToEnd(first);
        rewriter.create(state);
    }

    void merge() {
        Operation *end = pick(ends);
        Block *first = end->getBlock();
        if (end->getNumSuccessors() == 0)
            return;
        Block *second = end->getSuccessor(0);
        rewriter.eraseOp(end);
        rewriter.mergeBlocks(second, first);
    }

    void moveBlock() {
        Block *block = pick(blocks);
        if (!block->isEntryBlock())
            block->moveBefore(block->getParent(), block->getParent()->end());
    }

    void wrap() {
        Operation *op = pick(movable);
        rewriter.setInsertionPoint(op);
        rewriter.createBlock(&make("x.holder", 0, 1)->getRegion(0));
        rewriter.moveOpBefore(op, make("x.end", 0));
    }

    void unwrap() {
        Operation *old = pick(movable);
        if (old->getNumRegions() == 0)
            return;
        rewriter.setInsertionPointAfter(old);
        make("x.holder", 0, 1)->getRegion(0).takeBody(old->getRegion(0));
        rewriter.eraseOp(old);
    }

    void splice() {
        Operation *first = pick(movable);
        Operation *place = pick(places);
        Block *from = first->getBlock();
        auto end = first->getIterator();
        for (unsigned left = random() % 200;
             left > 0 && llvm::is_contained(movable, &*end) && !end->isAncestor(place); left--)
            ++end;
        place->getBlock()->getOperations().splice(place->getIterator(), from->getOperations(),
                                                  first->getIterator(), end);
    }

    RewriterBase &rewriter;
    std::mt19937 &random;
    SmallVector<Block *> blocks;
    SmallVector<Operation *> movable, ends, places;
    SmallVector<Value> values;
};

struct Scramble : RewritePattern {
    Scramble(MLIRContext *context, unsigned seed)
        : RewritePattern("x.anchor", 1, context), random(seed) {}

    LogicalResult matchAndRewrite(Operation *anchor, PatternRewriter &rewriter) const override {
        Operation *function = anchor->getParentOp();
        for (unsigned left = 1 + random() % 4; left > 0; left--)
            Scrambler(function, rewriter, random).edit();
        function->print(llvm::outs(), OpPrintingFlags().printGenericOpForm());
        llvm::outs() << "\n";
        rewriter.modifyOpInPlace(anchor, [] {});
        return success();
    }

    mutable std::mt19937 random;
};

struct ScramblePass : PassWrapper<ScramblePass, OperationPass<ModuleOp>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ScramblePass)
    ScramblePass() = default;
    ScramblePass(const ScramblePass &other) : PassWrapper(other) {}
    StringRef getArgument() const override { return "scramble"; }

    void runOnOperation() override {
        RewritePatternSet patterns(&getContext());
        patterns.add<Scramble>(&getContext(), seed);
        GreedyRewriteConfig config;
#if LLVM_VERSION_MAJOR == 20
        config.strictMode = GreedyRewriteStrictness::ExistingOps;
        config.maxNumRewrites = steps;
#else
        config.setStrictness(GreedyRewriteStrictness::ExistingOps).setMaxNumRewrites(steps);
#endif
        Operation *anchor = &getOperation().getBody()->front().getRegion(0).front().front();
        (void)applyOpPatternsGreedily(anchor, std::move(patterns), config);
    }

    Option<unsigned> seed{*this, "seed"};
    Option<unsigned> steps{*this, "steps"};
};

} // namespace

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
    return {MLIR_PLUGIN_API_VERSION, "scramble", "1", [] { PassRegistration<ScramblePass>(); }};
}
