// faulty-greedy and faulty-walk, which run patterns by name, and faulty-pass, which uses none.
#include "faulty.h"

#include "mlir/IR/Iterators.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

#include <ctime>
#include <thread>

#if __has_include("mlir/IR/Remarks.h")
#include "mlir/IR/Remarks.h"
#endif

// Whether or not MLIR has assertions.
#undef NDEBUG
#include <cassert>

using namespace mlir;

namespace faulty {

template <typename Self> struct PatternPass : PassWrapper<Self, OperationPass<>> {
    PatternPass() = default;
    PatternPass(const PatternPass &other) : PassWrapper<Self, OperationPass<>>(other) {}

    LogicalResult initialize(MLIRContext *context) override {
        RewritePatternSet set(context);
        for (const std::string &name : names)
            if (failed(addRewrite(set, name)))
                return emitError(UnknownLoc::get(context), "no pattern is called ") << name;
        patterns = std::move(set);
        return success();
    }

    void getDependentDialects(DialectRegistry &registry) const override {
        registry.insert<FaultyDialect>();
    }

    Pass::ListOption<std::string> names{*this, "patterns", llvm::cl::desc("Patterns to apply")};

  protected:
    void sharePatterns(const PatternPass &other) { patterns = other.patterns; }
    FrozenRewritePatternSet patterns;
};

struct GreedyPass : PatternPass<GreedyPass> {
    GreedyPass() = default;
    GreedyPass(const GreedyPass &other) : PatternPass(other) { sharePatterns(other); }
    StringRef getArgument() const override { return "faulty-greedy"; }
    StringRef getDescription() const override { return "Apply faulty patterns greedily"; }

    GreedyRewriteConfig makeConfig() const {
        GreedyRewriteConfig config;
        auto level = simplifyRegions ? GreedySimplifyRegionLevel::Normal
                                     : GreedySimplifyRegionLevel::Disabled;
#if LLVM_VERSION_MAJOR >= 21
        config.setMaxIterations(maxIterations);
        config.setUseTopDownTraversal(topDown);
        config.setRegionSimplificationLevel(level);
#else
        config.maxIterations = maxIterations;
        config.useTopDownTraversal = topDown;
        config.enableRegionSimplification = level;
#endif
        return config;
    }

    LogicalResult apply() {
        if (!opsOnly)
            return applyPatternsGreedily(getOperation(), patterns, makeConfig());
        SmallVector<Operation *> roots;
        getOperation()->walk([&](AOp op) { roots.push_back(op); });
        return applyOpPatternsGreedily(roots, patterns, makeConfig());
    }

    void runOnOperation() override {
        const Duplicate copy(getOperation(), duplicate);
        if (sink)
            getOperation()->walk<WalkOrder::PostOrder, ReverseIterator>(
                [](BOp op) { op->moveAfter(op->getNextNode()); });
        for (bool changed = untilUnchanged; changed;)
            (void)applyPatternsGreedily(getOperation(), patterns, makeConfig(), &changed);
        if (failed(apply()) && mustConverge) {
            getOperation()->emitError("the rewrite did not converge");
            signalPassFailure();
        }
    }

    Option<int64_t> maxIterations{*this, "max-iterations", llvm::cl::init(10),
                                  llvm::cl::desc("Iteration cap, or -1 for none")};
    Option<bool> mustConverge{*this, "must-converge", llvm::cl::init(false),
                              llvm::cl::desc("Fail when the cap is hit")};
    Option<bool> topDown{*this, "top-down", llvm::cl::init(true),
                         llvm::cl::desc("Seed the worklist top-down")};
    Option<bool> simplifyRegions{*this, "simplify-regions", llvm::cl::init(true),
                                 llvm::cl::desc("Simplify regions after each iteration")};
    Option<bool> opsOnly{*this, "ops-only", llvm::cl::init(false),
                         llvm::cl::desc("Use applyOpPatternsGreedily on the faulty.a ops")};
    Option<bool> untilUnchanged{*this, "until-unchanged", llvm::cl::init(false),
                                llvm::cl::desc("Call the driver until it changes nothing")};
    Option<bool> duplicate{*this, "duplicate", llvm::cl::init(false),
                           llvm::cl::desc("Keep a copy of the first symbol while the driver runs")};
    Option<bool> sink{*this, "sink", llvm::cl::init(false),
                      llvm::cl::desc("First move each faulty.b after the next op")};
};

struct WalkPass : PatternPass<WalkPass> {
    WalkPass() = default;
    WalkPass(const WalkPass &other) : PatternPass(other) { sharePatterns(other); }
    StringRef getArgument() const override { return "faulty-walk"; }
    StringRef getDescription() const override { return "Apply faulty patterns in one walk"; }
    void runOnOperation() override { walkAndApplyPatterns(getOperation(), patterns); }
};

// Takes half a second of the processor, in a function of its own.
[[gnu::noinline]] void analyzeSlowly() {
    constexpr int turnsALook = 1000000;
    for (std::clock_t end = std::clock() + (CLOCKS_PER_SEC / 2); std::clock() < end;)
        for (volatile int turn = 0; turn < turnsALook;)
            turn = turn + 1;
}

struct PlainPass : PassWrapper<PlainPass, OperationPass<>> {
    PlainPass() = default;
    PlainPass(const PlainPass &other) : PassWrapper(other) {}
    StringRef getArgument() const override { return "faulty-pass"; }
    StringRef getDescription() const override { return "Go wrong without any pattern"; }

    // The function stays valid: only the module's verifier looks symbols up.
    void redirectCalls(bool fixed) {
        getOperation()->walk([&](Operation *op) {
            if (op->hasAttr("callee"))
                op->setAttr("callee",
                            FlatSymbolRefAttr::get(&getContext(), fixed ? "spare" : "missing"));
        });
    }

    void eraseSymbol(bool fixed) {
        SymbolTable::lookupSymbolIn(getOperation(), fixed ? "spare" : "helper")->erase();
    }

    LogicalResult renameSymbol(bool fixed) {
        Operation *symbol = SymbolTable::lookupSymbolIn(getOperation(), "helper");
        if (fixed)
            return SymbolTable(getOperation()).rename(symbol, "renamed");
        SymbolTable::setSymbolName(symbol, "renamed");
        return success();
    }

    void sinkDefinitions(bool fixed) {
        for (Operation *op : roots())
            op->moveBefore(fixed ? *op->user_begin() : op->getBlock()->getTerminator());
    }

    void markConstantInputs(bool fixed) {
        for (Operation *op : roots())
            if ((!fixed || op->getOperand(0).getDefiningOp()) &&
                isDefinedByConstant(op->getOperand(0)))
                op->setAttr("seen", UnitAttr::get(&getContext()));
    }

    void markInWalk() {
        getOperation()->walk([&](AOp op) {
            if (isDefinedByConstant(op->getOperand(0)))
                op->setAttr("seen", UnitAttr::get(&getContext()));
        });
    }

    // Makes a long block from a short input.
    void pad() {
        for (Operation *op : roots()) {
            OpBuilder builder(op->getBlock()->getTerminator());
            auto count = op->getAttrOfType<IntegerAttr>("pad");
            for (int64_t left = count ? count.getInt() : 0; left > 0; --left)
                UseOp::create(builder, op->getLoc(), {}, {});
        }
    }

    // With a bare builder. The op that has `wrong` is replaced too late, or erased while in use.
    void replaceAll(StringRef fault, bool fixed) {
        for (Operation *op : roots()) {
            bool isWrong = !fixed && op->hasAttr("wrong");
            OpBuilder builder(isWrong && fault == "ReplaceLate" ? op->getBlock()->getTerminator()
                                                                : op);
            BOp made = BOp::create(builder, op->getLoc(), op->getResultTypes(), op->getOperands());
            if (!isWrong || fault != "EraseInUse")
                op->replaceAllUsesWith(made);
            op->erase();
        }
    }

    // Each op passes its users and comes back, so the IR is invalid in between.
    void sinkAndHoist() {
        sinkDefinitions(false);
        for (Operation *op : roots())
            op->moveBefore(*op->user_begin());
    }

    void mark() {
        IRRewriter rewriter(&getContext());
        for (Operation *op : roots())
            rewriter.modifyOpInPlace(op, [&] { op->setAttr("seen", rewriter.getUnitAttr()); });
    }

    // The cast has the location of the op that it is made for.
    void castFirstOperand() {
        for (Operation *op : roots()) {
            OpBuilder builder(op);
            Value operand = op->getOperand(0);
            op->setOperand(
                0, BOp::create(builder, op->getLoc(), operand.getType(), operand)->getResult(0));
        }
    }

    // As IREE does for each dispatch.
    LogicalResult runOwnPipeline() {
        OpPassManager pipeline(getOperation()->getName());
        auto text = getOperation()->getAttrOfType<StringAttr>("passes");
        return failed(parsePassPipeline(text, pipeline)) ? failure()
                                                         : runPipeline(pipeline, getOperation());
    }

    // Its pointer lies between the words that malloc keeps in a free chunk.
    struct Memo {
        void *head[4];
        Operation *volatile op;
        void *tail[4];
    };

    // Reads a memo after it is freed. As the heap happens to be, that is harmless, unless a
    // function with many arguments makes it allocate in between.
    Operation *recall(Operation *op, bool fixed) {
        constexpr unsigned manyArguments = 10;
        Memo *volatile memo = new Memo{{}, op, {}};
        if (!fixed)
            delete memo;
        Memo *volatile other =
            op->getBlock()->getNumArguments() >= manyArguments ? new Memo{} : nullptr;
        Operation *recalled = memo->op;
        delete other;
        if (fixed)
            delete memo;
        return recalled;
    }

    LogicalResult readFreed(bool refuses, bool fixed) {
        for (Operation *op : roots()) {
            recall(op, fixed)->setAttr("seen", UnitAttr::get(&getContext()));
            if (refuses && !fixed)
                return op->emitError("its memo is stale");
        }
        return success();
    }

    void hang() {
        for (Operation *volatile op : roots())
            while (op->hasAttr("wrong")) {
            }
    }

    // Gives each op a user, in the order of the ops' addresses. With `undoes`, they go again.
    void useAll(bool fixed, bool undoes) {
        SmallVector<Operation *> ops = roots();
        if (!fixed)
            llvm::sort(ops);
        SmallVector<Operation *> users;
        for (Operation *op : ops) {
            OpBuilder builder(op->getBlock()->getTerminator());
            users.push_back(UseOp::create(builder, op->getLoc(), {}, op->getResults()));
        }
        while (undoes && !users.empty())
            users.pop_back_val()->erase();
    }

    void remark() {
        for (Operation *op : roots()) {
            op->emitWarning("this op is slow").attachNote() << "align its operand";
#if __has_include("mlir/IR/Remarks.h")
            remark::missed(op->getLoc(), remark::RemarkOpts::name("Widen").category("Faulty"))
                << remark::reason("it is not aligned");
#endif
        }
    }

    SmallVector<Operation *> roots() {
        SmallVector<Operation *> found;
        getOperation()->walk([&](AOp op) { found.push_back(op); });
        return found;
    }

    LogicalResult act(StringRef fault, bool fixed) {
        if (fault == "RenameSymbol")
            return renameSymbol(fixed);
        if (fault == "RunOwnPipeline")
            return runOwnPipeline();
        if (fault == "SleepAndMark")
            std::this_thread::sleep_for(std::chrono::milliseconds(200));
        if (fault == "ReadFreed" || fault == "RefuseFreed")
            return readFreed(fault == "RefuseFreed", fixed);
        if (fault == "FailSilently")
            return success(fixed);
        if (fault == "FailWithError")
            return fixed ? success() : getOperation()->emitError("this target is not supported");
        if (fault == "DanglingCall")
            redirectCalls(fixed);
        else if (fault == "EraseSymbol")
            eraseSymbol(fixed);
        else if (fault == "UseBeforeDef")
            sinkDefinitions(fixed);
        else if (fault == "Segfault")
            markConstantInputs(fixed);
        else if (fault == "ReplaceLate" || fault == "EraseInUse")
            replaceAll(fault, fixed);
        else if (fault == "SinkAndHoist")
            sinkAndHoist();
        else if (fault == "Mark" || fault == "SleepAndMark")
            mark();
        else if (fault == "CastFirstOperand")
            castFirstOperand();
        else if (fault == "SegfaultInWalk")
            markInWalk();
        else if (fault == "AssertInWalk")
            getOperation()->walk([](AOp op) { assert(!op->hasAttr("wrong")); });
        else if (fault == "Hang")
            hang();
        else if (fault == "UseByAddress" || fault == "UseByAddressAndUndo")
            useAll(fixed, fault != "UseByAddress");
        else if (fault == "Remark")
            remark();
        else if (fault == "Analyze")
            analyzeSlowly();
        else if (fault == "Pad")
            pad();
        else
            return getOperation()->emitError("no action is called ") << fault;
        return success();
    }

    void runOnOperation() override {
        Selection selection(action.getValue());
        if (failed(act(selection.fault, selection.fixed)))
            signalPassFailure();
    }

    Option<std::string> action{*this, "action", llvm::cl::desc("What to do")};
};

// Nothing but a debugger prints a pass's options, so such a fault can go unnoticed.
struct UnprintablePass : PassWrapper<UnprintablePass, OperationPass<>> {
    UnprintablePass() = default;
    UnprintablePass(const UnprintablePass &other) : PassWrapper(other) {}
    StringRef getArgument() const override { return "faulty-option"; }
    StringRef getDescription() const override { return "Have an option that cannot be printed"; }
    void runOnOperation() override {}

    // NOLINTNEXTLINE(performance-no-int-to-ptr): no memory lies there
    Option<const char *, llvm::cl::parser<const char *>> text{
        *this, "text", llvm::cl::init(reinterpret_cast<char *>(1))};
};

void registerRewritePasses() {
    PassRegistration<GreedyPass>();
    PassRegistration<WalkPass>();
    PassRegistration<PlainPass>();
    PassRegistration<UnprintablePass>();
}

} // namespace faulty
