// Passes that leave valid IR that may compute something else. They know ops by name, so that the
// plugin loads into a compiler without those dialects.
#include "faulty.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"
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

// `faulty.a {means = "arith.subi"}` becomes that op, and one with no meaning becomes its operand.
// If it is marked `swapped`, the operands are mixed up.
struct LowerByMeaning : ConversionPattern {
    LowerByMeaning(MLIRContext *context, StringRef name, StringRef root)
        : ConversionPattern(root, 1, context) {
        setDebugName(name);
    }
    using ConversionPattern::matchAndRewrite;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> given,
                                  ConversionPatternRewriter &rewriter) const override {
        SmallVector<Value> operands(given);
        if (op->hasAttr("swapped"))
            std::reverse(operands.begin(), operands.end());
        auto meaning = op->getAttrOfType<StringAttr>("means");
        if (!meaning)
            return replace(rewriter, op, operands.front());
        OperationState state(op->getLoc(), meaning, operands, op->getResultTypes());
        return replace(rewriter, op, rewriter.create(state)->getResult(0));
    }
};

struct LoweringPass : PassWrapper<LoweringPass, OperationPass<>> {
    StringRef getArgument() const override { return "faulty-lower"; }
    StringRef getDescription() const override { return "Lower ops to what they mean"; }

    void runOnOperation() override {
        MLIRContext *context = &getContext();
        RewritePatternSet set(context);
        set.add<LowerByMeaning>(context, "LowerA", "faulty.a");
        set.add<LowerByMeaning>(context, "LowerFold", "faulty.fold");
        set.add<LowerByMeaning>(context, "LowerRemainder", "arith.remui");
        ConversionTarget target(*context);
        target.markUnknownOpDynamicallyLegal(
            [](Operation *op) { return !op->hasAttr("means") && !op->hasAttr("swapped"); });
        if (failed(applyPartialConversion(getOperation(), target, std::move(set))))
            signalPassFailure();
    }
};

// So any two programs are the ends of a compile.
struct BecomePass : PassWrapper<BecomePass, OperationPass<>> {
    BecomePass() = default;
    BecomePass(const BecomePass &other) : PassWrapper(other) {}
    Option<std::string> file{*this, "file", llvm::cl::desc("The module that takes its place")};

    StringRef getArgument() const override { return "faulty-become"; }
    StringRef getDescription() const override { return "Replace the module with another"; }

    LogicalResult initialize(MLIRContext *context) override {
        return success(bool(parseSourceFile<ModuleOp>(file, context))); // It loads the dialects.
    }

    void runOnOperation() override {
        auto other = parseSourceFile<ModuleOp>(file, &getContext());
        getOperation()->getRegion(0).takeBody(other->getBodyRegion());
    }
};

} // namespace

void registerMiscompilePass() {
    PassRegistration<BecomePass>();
    PassRegistration<DriverlessPass>();
    PassRegistration<LoweringPass>();
    PassRegistration<MiscompilePass>();
}

} // namespace faulty
