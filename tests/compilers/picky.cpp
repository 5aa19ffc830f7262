// Patterns, a folder and a legality callback that turn ops down without a word, each in another
// way. The tests find a line by the comment at its end. It is built with and without optimization.
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"

#include <cstdlib>

using namespace mlir;

namespace picky {

struct ItemOp : Op<ItemOp, OpTrait::VariadicOperands, OpTrait::OneResult, OpTrait::ZeroRegions> {
    using Op::Op;
    static StringRef getOperationName() { return "picky.item"; }
    static ArrayRef<StringRef> getAttributeNames() { return {}; }
    OpFoldResult fold(ArrayRef<Attribute> /*constants*/) {
        if ((*this)->getNumOperands() != 1)
            return {};
        if (!(*this)->hasAttr("copy")) // fold
            return {};
        return (*this)->getOperand(0);
    }
};

struct Picky : Dialect {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Picky)
    static constexpr StringLiteral getDialectNamespace() { return {"picky"}; }
    explicit Picky(MLIRContext *context) : Dialect("picky", context, TypeID::get<Picky>()) {
        addOperations<ItemOp>();
    }
};

LogicalResult drop(Operation *op, PatternRewriter &rewriter) {
    rewriter.replaceOp(op, op->getOperand(0));
    return success();
}

[[gnu::noinline]] bool isNarrow(Type type) {
    if (!type.isIntOrFloat())
        return false;
    if (type.getIntOrFloatBitWidth() > 8) // isNarrow
        return false;
    return type.isSignlessInteger();
}

[[gnu::noinline]] Operation *findSource(Operation *op) {
    Operation *source = op->getOperand(0).getDefiningOp();
    if (!source) // findSource
        return nullptr;
    return source->getPrevNode();
}

[[gnu::noinline]] LogicalResult dropIfMarked(Operation *op, PatternRewriter &rewriter) {
    if (!op->hasAttr("marked")) // dropIfMarked
        return failure();
    return drop(op, rewriter);
}

[[gnu::noinline]] size_t countAttributes(Operation *op, size_t rounds) {
    size_t count = 0;
    for (size_t i = 0; i < rounds; i++)
        count += op->hasAttr("any") ? 1 : 0;
    return count;
}

#define PICKY_PATTERN(Name)                                                                        \
    struct Name : OpRewritePattern<ItemOp> {                                                       \
        using OpRewritePattern::OpRewritePattern;                                                  \
        LogicalResult matchAndRewrite(ItemOp op, PatternRewriter &rewriter) const override;        \
    };                                                                                             \
    LogicalResult Name::matchAndRewrite(ItemOp op, PatternRewriter &rewriter) const

PICKY_PATTERN(SecondOfThree) { // SecondOfThree starts
    if (!op->getResult(0).getType().isInteger(32))
        return failure();
    if (!op->hasAttr("wanted") && getenv("PICKY_RELENTS") == nullptr) // SecondOfThree
        return failure();
    if (op->use_empty())
        return failure();
    return drop(op, rewriter);
}

PICKY_PATTERN(CleansUp) {
    SmallVector<Value, 1> values(3, op->getOperand(0));
    APInt wide(128, values.size());
    if (!values.back().getType().isF32()) // CleansUp
        return failure();
    return wide.isZero() ? failure() : drop(op, rewriter);
}

PICKY_PATTERN(AsksHelper) {
    if (!isNarrow(op->getResult(0).getType())) // AsksHelper
        return failure();
    return drop(op, rewriter);
}

PICKY_PATTERN(KeepsAnswer) {
    Operation *source = findSource(op);
    if (op->getNumOperands() > 2)
        return failure();
    if (source == nullptr) // KeepsAnswer
        return failure();
    return drop(op, rewriter);
}

PICKY_PATTERN(IgnoresHelper) {
    bool narrow = isNarrow(op->getResult(0).getType());
    if (op->getNumOperands() < 2) // IgnoresHelper
        return failure();
    return narrow ? drop(op, rewriter) : failure();
}

PICKY_PATTERN(PassesOn) {
    if (op->getNumOperands() != 1)
        return failure();
    return dropIfMarked(op, rewriter);
}

PICKY_PATTERN(GivesReason) {
    if (!op->hasAttr("layout")) // GivesReason
        return rewriter.notifyMatchFailure(op, "no layout");
    return drop(op, rewriter);
}

PICKY_PATTERN(TakesLong) {
    if (!op->hasAttr("slow") || countAttributes(op, 100000) == 0) // TakesLong
        return failure();
    return drop(op, rewriter);
}

LogicalResult plainFunction(ItemOp op, PatternRewriter &rewriter) {
    if (!op->getParentOp()->hasAttr("open")) // plainFunction
        return failure();
    return drop(op, rewriter);
}

PICKY_PATTERN(Wins) {
    return drop(op, rewriter);
}

PICKY_PATTERN(Loses) { // Loses starts
    return drop(op, rewriter);
}

struct Named : RewritePattern {
    Named(MLIRContext *context, StringRef root, StringRef name, ArrayRef<StringRef> makes = {})
        : RewritePattern(root, 1, context, makes) {
        setDebugName(name);
    }
    explicit Named(MLIRContext *context)
        : RewritePattern(MatchTraitOpTypeTag(), TypeID::get<OpTrait::OneResult>(), 0, context) {
        setDebugName("OnTrait");
    }
    LogicalResult matchAndRewrite(Operation * /*op*/, PatternRewriter & /*unused*/) const override {
        return failure();
    }
};

struct NeedsIndex : ConversionPattern {
    explicit NeedsIndex(MLIRContext *context) : ConversionPattern("picky.item", 1, context) {}
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                  ConversionPatternRewriter &rewriter) const override {
        if (!operands[0].getType().isIndex()) // NeedsIndex
            return failure();
        return drop(op, rewriter);
    }
};

LogicalResult convert(Operation *op) {
    MLIRContext *context = op->getContext();
    ConversionTarget target(*context);
    target.addDynamicallyLegalOp<ItemOp>([](ItemOp item) {
        if (item->hasAttr("keep")) // legal
            return true;
        return item->getResult(0).getType().isF64(); // illegal
    });
    RewritePatternSet patterns(context);
    patterns.add<NeedsIndex>(context);
    patterns.add<Named>(context, "func.func", "MakesIllegal", ArrayRef<StringRef>("picky.other"));
    return applyPartialConversion(op, target, std::move(patterns));
}

struct Pass : PassWrapper<Pass, OperationPass<>> {
    MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(Pass)
    explicit Pass(StringRef name) : name(name) {}
    [[nodiscard]] StringRef getArgument() const override { return name; }
    void runOnOperation() override {
        MLIRContext *context = &getContext();
        RewritePatternSet patterns(context);
        if (name == "picky-decline") {
            patterns.add<SecondOfThree, CleansUp, AsksHelper, KeepsAnswer, IgnoresHelper, PassesOn,
                         GivesReason, TakesLong>(context);
            patterns.add(plainFunction);
            patterns.add<Named>(context, "picky.absent", "Rootless");
        } else {
            patterns.add<Loses, Named>(context).add<Wins>(context, 2);
        }
        if (failed(name == "picky-convert"
                       ? convert(getOperation())
                       : applyPatternsGreedily(getOperation(), std::move(patterns))))
            signalPassFailure();
    }
    StringRef name;
};

} // namespace picky

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
    return {MLIR_PLUGIN_API_VERSION, "picky", "1", [](DialectRegistry *registry) {
                registry->insert<picky::Picky>();
                for (StringRef name : {"picky-decline", "picky-shadow", "picky-convert"})
                    registerPass([name] { return std::make_unique<picky::Pass>(name); });
            }};
}
