// faulty-miscompile and faulty-shift, which leave valid IR that may compute something else. They
// know ops by name, so that the plugin loads into a compiler without those dialects.
#include "faulty.h"

#include "mlir/IR/Matchers.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace faulty {
namespace {

Value constant(PatternRewriter &rewriter, Location location, TypedAttr value) {
    OperationState state(location, "arith.constant", {}, value.getType());
    state.addAttribute("value", value);
    return rewriter.create(state)->getResult(0);
}

LogicalResult replace(PatternRewriter &rewriter, Operation *op, Value value) {
    rewriter.replaceOp(op, value);
    return success();
}

LogicalResult replaceWithConstantOperand(PatternRewriter &rewriter, Operation *op, StringRef name,
                                         TypedAttr right) {
    Value operands[] = {op->getOperand(0), constant(rewriter, op->getLoc(), right)};
    OperationState state(op->getLoc(), name, operands, op->getResultTypes());
    return replace(rewriter, op, rewriter.create(state)->getResult(0));
}

// Wrong for a negative number, which a division rounds towards zero.
LogicalResult divideByShifting(Operation *op, PatternRewriter &rewriter) {
    IntegerAttr divisor;
    if (!matchPattern(op->getOperand(1), m_Constant(&divisor)) || !divisor.getValue().isPowerOf2())
        return failure();
    return replaceWithConstantOperand(
        rewriter, op, "arith.shrsi",
        rewriter.getIntegerAttr(divisor.getType(), divisor.getValue().logBase2()));
}

LogicalResult divideByShiftingFixed(Operation *op, PatternRewriter &rewriter) {
    Operation *dividend = op->getOperand(0).getDefiningOp();
    if (!dividend || dividend->getName().getStringRef() != "arith.extui")
        return failure();
    return divideByShifting(op, rewriter);
}

// Takes x + 1 to differ from x by being greater. Wrong only for the greatest x, and not even then
// if the addition may not overflow.
LogicalResult successorIsGreater(Operation *op, PatternRewriter &rewriter) {
    Operation *sum = op->getOperand(0).getDefiningOp();
    if (!sum || sum->getName().getStringRef() != "arith.addi" ||
        sum->getOperand(0) != op->getOperand(1) || !matchPattern(sum->getOperand(1), m_One()))
        return failure();
    return replace(rewriter, op, constant(rewriter, op->getLoc(), rewriter.getBoolAttr(true)));
}

// Wrong for -0.0, unless the sign of zero is waived.
LogicalResult dropAddedZero(Operation *op, PatternRewriter &rewriter) {
    if (!matchPattern(op->getOperand(1), m_PosZeroFloat()))
        return failure();
    return replace(rewriter, op, op->getOperand(0));
}

// It changes only the rounding.
LogicalResult multiplyByReciprocal(Operation *op, PatternRewriter &rewriter) {
    FloatAttr divisor;
    if (!matchPattern(op->getOperand(1), m_Constant(&divisor)))
        return failure();
    return replaceWithConstantOperand(
        rewriter, op, "arith.mulf",
        rewriter.getFloatAttr(divisor.getType(), 1 / divisor.getValueAsDouble()));
}

// An op marked `undefined` gives 77, which is sound if its result is not defined.
LogicalResult chooseUndefined(Operation *op, PatternRewriter &rewriter) {
    constexpr int chosen = 77;
    if (!op->hasAttr("undefined"))
        return failure();
    auto value = rewriter.getIntegerAttr(op->getResult(0).getType(), chosen);
    return replace(rewriter, op, constant(rewriter, op->getLoc(), value));
}

// Drops an op marked `dead`, whatever it does.
LogicalResult dropMarked(Operation *op, PatternRewriter &rewriter) {
    if (!op->hasAttr("dead"))
        return failure();
    rewriter.eraseOp(op);
    return success();
}

using Miscompile = LogicalResult (*)(Operation *, PatternRewriter &);

struct MiscompilingPattern : RewritePattern {
    MiscompilingPattern(MLIRContext *context, StringRef name, StringRef root, Miscompile rewrite)
        : RewritePattern(root, 1, context), rewrite(rewrite) {
        setDebugName(name);
    }
    MiscompilingPattern(MLIRContext *context, StringRef name, Miscompile rewrite)
        : RewritePattern(MatchAnyOpTypeTag(), 1, context), rewrite(rewrite) {
        setDebugName(name);
    }
    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
        return rewrite(op, rewriter);
    }
    Miscompile rewrite;
};

struct MiscompilePass : PassWrapper<MiscompilePass, OperationPass<>> {
    MiscompilePass() = default;
    MiscompilePass(const MiscompilePass &other) : PassWrapper(other) {}
    Option<bool> fixed{*this, "fixed", llvm::cl::desc("Use the twin of DivideByShifting")};

    StringRef getArgument() const override { return "faulty-miscompile"; }
    StringRef getDescription() const override { return "Apply patterns that change results"; }

    void runOnOperation() override {
        MLIRContext *context = &getContext();
        RewritePatternSet set(context);
        set.add<MiscompilingPattern>(context, "DivideByShifting", "arith.divsi",
                                     fixed ? divideByShiftingFixed : divideByShifting);
        set.add<MiscompilingPattern>(context, "SuccessorIsGreater", "arith.cmpi",
                                     successorIsGreater);
        set.add<MiscompilingPattern>(context, "DropAddedZero", "arith.addf", dropAddedZero);
        set.add<MiscompilingPattern>(context, "MultiplyByReciprocal", "arith.divf",
                                     multiplyByReciprocal);
        set.add<MiscompilingPattern>(context, "ChooseUndefined", chooseUndefined);
        set.add<MiscompilingPattern>(context, "DropMarked", dropMarked);
        if (failed(applyPatternsGreedily(getOperation(), std::move(set))))
            signalPassFailure();
    }
};

struct DriverlessPass : PassWrapper<DriverlessPass, OperationPass<>> {
    StringRef getArgument() const override { return "faulty-shift"; }
    StringRef getDescription() const override { return "Divide by shifting, with no driver"; }

    void runOnOperation() override {
        struct Rewriter : PatternRewriter {
            explicit Rewriter(MLIRContext *context) : PatternRewriter(context) {}
        } rewriter(&getContext());
        getOperation()->walk([&](Operation *op) {
            if (op->getName().getStringRef() != "arith.divsi")
                return;
            rewriter.setInsertionPoint(op);
            (void)divideByShifting(op, rewriter);
        });
    }
};

} // namespace

void registerMiscompilePass() {
    PassRegistration<DriverlessPass>();
    PassRegistration<MiscompilePass>();
}

} // namespace faulty
