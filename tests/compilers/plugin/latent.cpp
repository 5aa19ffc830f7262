// faulty-latent, whose patterns are right on ordinary input, and each wrong in its own way on
// other input. They are for the fuzzer to find.
#include "faulty.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

using namespace mlir;

namespace faulty {
namespace {

ShapedType shapeOfFirstOperand(Operation *op) {
    return op->getNumOperands() ? dyn_cast<ShapedType>(op->getOperand(0).getType()) : nullptr;
}

LogicalResult crashOnEmpty(Operation *op, PatternRewriter &) {
    ShapedType type = shapeOfFirstOperand(op);
    if (type && type.hasStaticShape() && type.getNumElements() == 0)
        std::abort();
    return failure();
}

LogicalResult widenBytes(Operation *op, PatternRewriter &rewriter) {
    if (op->getNumResults() != 1 || !op->getResult(0).getType().isInteger(8))
        return failure();
    rewriter.replaceOp(op, LegalOp::create(rewriter, op->getLoc(), rewriter.getI32Type(), {}));
    return success();
}

LogicalResult changeTwinsAndDecline(Operation *op, PatternRewriter &rewriter) {
    if (op->getNumOperands() == 2 && op->getOperand(0) == op->getOperand(1))
        op->setAttr("twins", rewriter.getUnitAttr());
    return failure();
}

LogicalResult remakeNegative(Operation *op, PatternRewriter &rewriter) {
    auto count = op->getAttrOfType<IntegerAttr>("count");
    if (!count || !count.getValue().isNegative())
        return failure();
    rewriter.replaceOp(op, rewriter.clone(*op));
    return success();
}

LogicalResult misprintDynamic(Operation *op, PatternRewriter &rewriter) {
    ShapedType type = shapeOfFirstOperand(op);
    if (!type || type.hasStaticShape() || op->hasAttr("seen"))
        return failure();
    rewriter.modifyOpInPlace(op, [&] {
        op->setAttr("seen", rewriter.getUnitAttr());
        op->setAttr("misprint", rewriter.getStringAttr("oops"));
    });
    return success();
}

LogicalResult sortDoublesByAddress(Operation *op, PatternRewriter &rewriter) {
    if (op->getNumOperands() < 2 || !op->getOperand(0).getType().isF64() || op->hasAttr("sorted"))
        return failure();
    SmallVector<Value> operands(op->getOperands());
    llvm::sort(operands, [](Value left, Value right) {
        return left.getAsOpaquePointer() < right.getAsOpaquePointer();
    });
    rewriter.modifyOpInPlace(op, [&] {
        op->setOperands(operands);
        op->setAttr("sorted", rewriter.getUnitAttr());
    });
    return success();
}

struct Latent {
    const char *name, *root;
    LogicalResult (*rewrite)(Operation *, PatternRewriter &);
};

constexpr Latent latents[] = {
    {"CrashOnEmpty", "faulty.a", crashOnEmpty},
    {"WidenBytes", "faulty.b", widenBytes},
    {"ChangeTwinsAndDecline", "faulty.c", changeTwinsAndDecline},
    {"RemakeNegative", "faulty.c", remakeNegative},
    {"MisprintDynamic", "faulty.use", misprintDynamic},
    {"SortDoublesByAddress", "faulty.legal", sortDoublesByAddress},
};

struct LatentPattern : RewritePattern {
    LatentPattern(MLIRContext *context, Latent latent)
        : RewritePattern(latent.root, 1, context), latent(latent) {
        setDebugName(latent.name);
    }
    LogicalResult matchAndRewrite(Operation *op, PatternRewriter &rewriter) const override {
        return latent.rewrite(op, rewriter);
    }
    Latent latent;
};

struct LatentPass : PassWrapper<LatentPass, OperationPass<>> {
    StringRef getArgument() const override { return "faulty-latent"; }
    StringRef getDescription() const override { return "Apply patterns with hidden faults"; }

    // As if all the faults had been fixed.
    static bool isFixed() { return std::getenv("FAULTY_LATENT_FIXED") != nullptr; }

    void runOnOperation() override {
        RewritePatternSet set(&getContext());
        for (const Latent &latent : latents)
            if (!isFixed())
                set.add<LatentPattern>(&getContext(), latent);
        if (failed(applyPatternsGreedily(getOperation(), std::move(set))))
            signalPassFailure();
    }
};

} // namespace

void registerLatentPass() {
    PassRegistration<LatentPass>();
}

} // namespace faulty
