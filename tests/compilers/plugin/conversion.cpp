// faulty-convert and its patterns. It must remove faulty.a, b and c; i16 becomes i32, i7 cannot be
// converted, and a tuple becomes its elements.
#include "faulty.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Transforms/DialectConversion.h"
#include "llvm/Config/llvm-config.h"

using namespace mlir;

namespace faulty {
namespace {

// One attempt of a pattern, with the operands and result types already converted.
struct Match {
    Operation *op;
    SmallVector<Value> operands;
    SmallVector<Type> types;
    ConversionPatternRewriter &rewriter;
    bool fixed;

    LegalOp createLegal() { return LegalOp::create(rewriter, op->getLoc(), types, operands); }
    LogicalResult decline(StringRef reason) { return rewriter.notifyMatchFailure(op, reason); }
};

template <typename NewOp> LogicalResult convertTo(Match &match) {
    match.rewriter.replaceOpWithNewOp<NewOp>(match.op, match.types, match.operands);
    return success();
}

LogicalResult needsVector(Match &match) {
    if (!match.fixed && !llvm::all_of(match.types, llvm::IsaPred<VectorType>))
        return match.decline("result is not a vector");
    return convertTo<LegalOp>(match);
}

LogicalResult needsLayout(Match &match) {
    if (!match.fixed && !match.op->hasAttr("layout"))
        return match.decline("op has no layout attribute");
    return convertTo<LegalOp>(match);
}

LogicalResult controlBytes(Match &match) {
    return match.fixed ? convertTo<LegalOp>(match) : match.decline(controlReason);
}

LogicalResult useBeforeDef(Match &match) {
    if (!match.fixed)
        match.rewriter.setInsertionPoint(match.op->getBlock()->getTerminator());
    return convertTo<LegalOp>(match);
}

LogicalResult eraseWithUsers(Match &match) {
    if (match.fixed)
        return convertTo<LegalOp>(match);
    match.rewriter.eraseOp(match.op);
    return success();
}

// The users stay unconverted, so the twin gives them values of the types they had.
LogicalResult leaveCasts(Match &match) {
    LegalOp wide = match.createLegal();
    if (match.fixed)
        match.rewriter.replaceOpWithNewOp<LegalOp>(match.op, match.op->getResultTypes(),
                                                   wide->getResults());
    else
        match.rewriter.replaceOp(match.op, wide->getResults());
    return success();
}

// Its last operand is the op's, and not the adaptor's.
template <typename NewOp> LogicalResult oldOperand(Match &match) {
    if (!match.fixed && !match.operands.empty())
        match.operands.back() = match.op->getOperands().back();
    return match.fixed ? convertTo<LegalOp>(match) : convertTo<NewOp>(match);
}

LogicalResult segfault(Match &match) {
    if (!match.fixed && isDefinedByConstant(match.operands.front()))
        return match.decline("operand is a constant");
    return convertTo<LegalOp>(match);
}

LogicalResult eraseCallee(Match &match) {
    auto module = match.op->getParentOfType<ModuleOp>();
    match.rewriter.eraseOp(module.lookupSymbol(match.fixed ? "spare" : "helper"));
    return convertTo<LegalOp>(match);
}

LogicalResult missingTerminator(Match &match) {
    if (!match.fixed)
        match.rewriter.eraseOp(match.op->getBlock()->getTerminator());
    match.rewriter.eraseOp(match.op);
    return success();
}

LogicalResult recurseForever(Match &match) {
    return match.fixed ? convertTo<LegalOp>(match) : convertTo<AOp>(match);
}

// Correct patterns, one for each way to mark an op.

LogicalResult viaReplaceOp(Match &match) {
    match.rewriter.replaceOp(match.op, match.createLegal()->getResults());
    return success();
}

LogicalResult viaReplaceOpWithMultiple(Match &match) {
    if (match.op->getNumResults() != 1)
        return match.decline("op does not have one result");
    SmallVector<ValueRange> groups{match.createLegal()->getResults()};
    match.rewriter.replaceOpWithMultiple(match.op, ArrayRef<ValueRange>(groups));
    return success();
}

LogicalResult viaEraseOp(Match &match) {
    if (!match.op->use_empty())
        return match.decline("op has users");
    match.rewriter.eraseOp(match.op);
    return success();
}

LogicalResult viaRewriterBase(Match &match) {
    // Volatile hides the rewriter's type from the optimizer, so the calls stay virtual.
    RewriterBase *volatile base = &match.rewriter;
    if (match.op->use_empty())
        base->eraseOp(match.op);
    else
        base->replaceOp(match.op, match.createLegal()->getResults());
    return success();
}

struct Conversion {
    StringLiteral name;
    LogicalResult (*apply)(Match &match);
    StringLiteral root = "faulty.a";
    unsigned benefit = 1;
};

constexpr Conversion conversions[] = {
    {"AToB", convertTo<BOp>, "faulty.a", 2},
    {"BToC", convertTo<COp>, "faulty.b"},
    {"BToA", convertTo<AOp>, "faulty.b"},
    {"AToLegal", convertTo<LegalOp>},
    {"BToLegal", convertTo<LegalOp>, "faulty.b"},
    {"CToLegal", convertTo<LegalOp>, "faulty.c"},
    {"NeedsVector", needsVector},
    {"NeedsLayout", needsLayout},
    {"ControlBytes", controlBytes},
    {"UseBeforeDef", useBeforeDef},
    {"SinkB", useBeforeDef, "faulty.b"},
    {"SegfaultOnB", segfault, "faulty.b"},
    {"EraseWithUsers", eraseWithUsers},
    {"LeaveCasts", leaveCasts},
    {"OldOperand", oldOperand<LegalOp>},
    {"OldOperandInB", oldOperand<BOp>},
    {"Segfault", segfault},
    {"EraseCallee", eraseCallee},
    {"MissingTerminator", missingTerminator},
    {"RecurseForever", recurseForever},
    {"ViaReplaceOp", viaReplaceOp},
    {"ViaReplaceOpWithNewOp", convertTo<LegalOp>},
    {"ViaReplaceOpWithMultiple", viaReplaceOpWithMultiple},
    {"ViaEraseOp", viaEraseOp},
    {"ViaRewriterBase", viaRewriterBase},
};

class NamedConversion : public ConversionPattern {
  public:
    NamedConversion(const TypeConverter &converter, MLIRContext *context,
                    const Conversion &conversion, StringRef name)
        : ConversionPattern(converter, conversion.root, conversion.benefit, context),
          conversion(conversion), fixed(Selection(name).fixed) {
        setDebugName(conversion.apply == controlBytes ? StringRef(controlName) : name);
        setHasBoundedRewriteRecursion(conversion.apply == recurseForever);
    }

    using ConversionPattern::matchAndRewrite;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<ValueRange> operands,
                                  ConversionPatternRewriter &rewriter) const override {
        Match match{op, {}, {}, rewriter, fixed};
        for (ValueRange group : operands)
            llvm::append_range(match.operands, group);
        if (failed(getTypeConverter()->convertTypes(op->getResultTypes(), match.types)))
            return match.decline("a result type has no conversion");
        return conversion.apply(match);
    }

  private:
    Conversion conversion;
    bool fixed;
};

void addTypeConversions(TypeConverter &converter) {
    converter.addConversion([](Type type) -> Type {
        if (type.isInteger(7))
            return {};
        return type.isInteger(16) ? IntegerType::get(type.getContext(), 32) : type;
    });
    converter.addConversion(
        [](TupleType tuple, SmallVectorImpl<Type> &types) -> std::optional<LogicalResult> {
            tuple.getFlattenedTypes(types);
            return success();
        });
}

} // namespace

struct ConvertPass : PassWrapper<ConvertPass, OperationPass<>> {
    ConvertPass() = default;
    ConvertPass(const ConvertPass &other) : PassWrapper(other) {}
    StringRef getArgument() const override { return "faulty-convert"; }
    StringRef getDescription() const override { return "Convert with faulty patterns"; }

    void getDependentDialects(DialectRegistry &registry) const override {
        registry.insert<FaultyDialect>();
    }

    LogicalResult convert(ArrayRef<std::string> names, bool lowersOnlyA) {
        MLIRContext *context = &getContext();
        TypeConverter converter;
        addTypeConversions(converter);
        if (badMaterialization)
            converter.addSourceMaterialization([](OpBuilder &builder, Type type, ValueRange inputs,
                                                  Location location) -> Value {
                return builder.create(location, builder.getStringAttr("arith.extsi"), inputs, type)
                    ->getResult(0);
            });
        RewritePatternSet patterns(context);
        for (const std::string &name : names) {
            const Conversion *found = llvm::find_if(conversions, [&](const Conversion &entry) {
                return entry.name == Selection(name).fault;
            });
            if (found == std::end(conversions))
                return getOperation()->emitError("no pattern is called ") << name;
            patterns.add<NamedConversion>(converter, context, *found, name);
        }

        // The rest of the faulty dialect is unknown: only a partial conversion lets it stay.
        ConversionTarget target(*context);
        target.addIllegalOp<AOp, BOp, COp>();
        if (lowersOnlyA)
            target.addLegalOp<BOp, COp>();
        target.addLegalOp<ModuleOp, LegalOp, UseOp>();
        target.addLegalDialect("arith", "cf", "func", "scf");

        if (retypesFunctions) {
            populateAnyFunctionOpInterfaceTypeConversionPattern(patterns, converter);
            target.addDynamicallyLegalOp(OperationName("func.func", context), [&](Operation *op) {
                return converter.isLegal(&op->getRegion(0));
            });
        }

        ConversionConfig config;
        config.buildMaterializations = materialize;
#if LLVM_VERSION_MAJOR >= 21
        config.allowPatternRollback = rollback;
#else
        if (!rollback)
            return getOperation()->emitError("rollback=false needs MLIR 21 or later");
#endif
        FrozenRewritePatternSet frozen(std::move(patterns));
        return full ? applyFullConversion(getOperation(), target, frozen, config)
                    : applyPartialConversion(getOperation(), target, frozen, config);
    }

    void runOnOperation() override {
        const Duplicate copy(getOperation(), duplicate);
        if ((!earlier.empty() && failed(convert(*earlier, true))) || failed(convert(*names, false)))
            signalPassFailure();
    }

    ListOption<std::string> names{*this, "patterns", llvm::cl::desc("Patterns to apply")};
    ListOption<std::string> earlier{
        *this, "first", llvm::cl::desc("Patterns of an earlier conversion, of faulty.a alone")};
    Option<bool> full{*this, "full", llvm::cl::init(false),
                      llvm::cl::desc("Run a full conversion, not a partial one")};
    Option<bool> retypesFunctions{*this, "functions", llvm::cl::init(false),
                                  llvm::cl::desc("Convert the signatures of functions too")};
    Option<bool> rollback{*this, "rollback", llvm::cl::init(true),
                          llvm::cl::desc("Allow patterns to be rolled back")};
    Option<bool> materialize{*this, "materialize", llvm::cl::init(true),
                             llvm::cl::desc("Fail on unresolved casts instead of leaving them")};
    Option<bool> badMaterialization{
        *this, "bad-materialization", llvm::cl::init(false),
        llvm::cl::desc("Narrow converted values with an op that widens")};
    Option<bool> duplicate{*this, "duplicate", llvm::cl::init(false),
                           llvm::cl::desc("Keep a copy of the first symbol while the driver runs")};
};

void registerConversionPass() {
    PassRegistration<ConvertPass>();
}

} // namespace faulty
