// A small out-of-tree compiler: the `tiny` dialect of 32-bit numbers, and its lowering to arith.
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Func/Transforms/FuncConversions.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace tiny {

// `!tiny.num`, the type of every value in the dialect.
struct NumType : Type::TypeBase<NumType, Type, TypeStorage> {
    using Base::Base;
    static constexpr StringLiteral name = "tiny.num";
};

// An op on numbers, written `tiny.NAME %x, %y`.
template <typename Self, template <typename> class... Traits>
struct NumOp : Op<Self, OpTrait::ZeroRegions, Traits...> {
    using NumOp::Op::Op;
    static ArrayRef<StringRef> getAttributeNames() { return {}; }

    static ParseResult parse(OpAsmParser &parser, OperationState &state) {
        Type num = NumType::get(parser.getContext());
        if (Self::template hasTrait<OpTrait::OneResult>())
            state.addTypes(num);
        SmallVector<OpAsmParser::UnresolvedOperand> operands;
        return failure(parser.parseOperandList(operands) ||
                       parser.parseOptionalAttrDict(state.attributes) ||
                       parser.resolveOperands(operands, num, state.operands));
    }

    void print(OpAsmPrinter &printer) {
        printer << ' ' << (*this)->getOperands();
        printer.printOptionalAttrDict((*this)->getAttrs());
    }

    LogicalResult verify() {
        if (!llvm::all_of((*this)->getOperandTypes(), llvm::IsaPred<NumType>) ||
            !llvm::all_of((*this)->getResultTypes(), llvm::IsaPred<NumType>))
            return this->emitOpError("works on !tiny.num only");
        return success();
    }
};

// One result and no side effects, so it is removed when unused.
template <typename Self, template <typename> class... Traits>
struct PureOp : NumOp<Self, OpTrait::OneResult, MemoryEffectOpInterface::Trait, Traits...> {
    using PureOp::NumOp::NumOp;
    void getEffects(SmallVectorImpl<MemoryEffects::EffectInstance> &) {}
};

// `%x = tiny.const 42`
struct ConstOp : PureOp<ConstOp, OpTrait::ZeroOperands, OpTrait::ConstantLike> {
    using PureOp::PureOp;
    static StringRef getOperationName() { return "tiny.const"; }
    IntegerAttr getValue() { return (*this)->getAttrOfType<IntegerAttr>("value"); }
    OpFoldResult fold(ArrayRef<Attribute>) { return getValue(); }

    static ParseResult parse(OpAsmParser &parser, OperationState &state) {
        int32_t value = 0;
        if (parser.parseInteger(value))
            return failure();
        state.addAttribute("value", parser.getBuilder().getI32IntegerAttr(value));
        state.addTypes(NumType::get(parser.getContext()));
        return parser.parseOptionalAttrDict(state.attributes);
    }

    void print(OpAsmPrinter &printer) {
        printer << ' ' << getValue().getInt();
        printer.printOptionalAttrDict((*this)->getAttrs(), {"value"});
    }

    LogicalResult verify() {
        if (!getValue() || !getValue().getType().isSignlessInteger(32))
            return emitOpError("requires an i32 attribute 'value'");
        return PureOp::verify();
    }
};

// `%sum = tiny.add %x, %y`
struct AddOp : PureOp<AddOp, OpTrait::NOperands<2>::Impl> {
    using PureOp::PureOp;
    static StringRef getOperationName() { return "tiny.add"; }
    static void getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context);

    OpFoldResult fold(ArrayRef<Attribute> constants) {
        auto left = dyn_cast_if_present<IntegerAttr>(constants[0]);
        auto right = dyn_cast_if_present<IntegerAttr>(constants[1]);
        if (left && right)
            return IntegerAttr::get(left.getType(), left.getValue() + right.getValue());
        if (right && right.getValue().isZero())
            return getOperand(0);
        return {};
    }
};

// `%minus = tiny.neg %x`
struct NegOp : PureOp<NegOp, OpTrait::OneOperand> {
    using PureOp::PureOp;
    static StringRef getOperationName() { return "tiny.neg"; }
    static void getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context);
};

// `tiny.trace %x` keeps a value alive until the lowering drops it.
struct TraceOp : NumOp<TraceOp, OpTrait::ZeroResults, OpTrait::OneOperand> {
    using NumOp::NumOp;
    static StringRef getOperationName() { return "tiny.trace"; }
};

struct TinyDialect : Dialect {
    static constexpr StringLiteral getDialectNamespace() { return {"tiny"}; }

    explicit TinyDialect(MLIRContext *context)
        : Dialect(getDialectNamespace(), context, TypeID::get<TinyDialect>()) {
        addTypes<NumType>();
        addOperations<ConstOp, AddOp, NegOp, TraceOp>();
    }

    Type parseType(DialectAsmParser &parser) const override {
        return parser.parseKeyword("num") ? Type() : NumType::get(getContext());
    }

    void printType(Type, DialectAsmPrinter &printer) const override { printer << "num"; }

    Operation *materializeConstant(OpBuilder &builder, Attribute value, Type type,
                                   Location location) override {
        return builder.create(location, builder.getStringAttr(ConstOp::getOperationName()), {},
                              type, builder.getNamedAttr("value", value));
    }
};

struct MoveConstantRight : OpRewritePattern<AddOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(AddOp op, PatternRewriter &rewriter) const override {
        Value left = op.getOperand(0);
        Value right = op.getOperand(1);
        if (!left.getDefiningOp<ConstOp>() || right.getDefiningOp<ConstOp>())
            return rewriter.notifyMatchFailure(op, "no lone constant on the left");
        rewriter.modifyOpInPlace(op, [&] { op->setOperands({right, left}); });
        return success();
    }
};

struct CancelDoubleNeg : OpRewritePattern<NegOp> {
    using OpRewritePattern::OpRewritePattern;
    LogicalResult matchAndRewrite(NegOp op, PatternRewriter &rewriter) const override {
        auto inner = op.getOperand().getDefiningOp<NegOp>();
        if (!inner)
            return rewriter.notifyMatchFailure(op, "operand is not a negation");
        rewriter.replaceOp(op, inner.getOperand());
        return success();
    }
};

void AddOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context) {
    patterns.add<MoveConstantRight>(context);
}

void NegOp::getCanonicalizationPatterns(RewritePatternSet &patterns, MLIRContext *context) {
    patterns.add<CancelDoubleNeg>(context);
}

// OpConversionPattern needs the adaptor classes that TableGen writes, so these ops have their own.
template <typename Source> struct Lowering : ConversionPattern {
    Lowering(const TypeConverter &converter, MLIRContext *context)
        : ConversionPattern(converter, Source::getOperationName(), 1, context) {}
};

struct LowerConst : Lowering<ConstOp> {
    using Lowering::Lowering;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value>,
                                  ConversionPatternRewriter &rewriter) const override {
        rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, cast<ConstOp>(op).getValue());
        return success();
    }
};

struct LowerAdd : Lowering<AddOp> {
    using Lowering::Lowering;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                  ConversionPatternRewriter &rewriter) const override {
        rewriter.replaceOpWithNewOp<arith::AddIOp>(op, operands[0], operands[1]);
        return success();
    }
};

struct LowerNeg : Lowering<NegOp> {
    using Lowering::Lowering;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value> operands,
                                  ConversionPatternRewriter &rewriter) const override {
        Location location = op->getLoc();
        Value zero = arith::ConstantOp::create(rewriter, location, rewriter.getI32IntegerAttr(0));
        Value negated = arith::SubIOp::create(rewriter, location, zero, operands[0]);
        rewriter.replaceOp(op, negated);
        return success();
    }
};

struct DropTrace : Lowering<TraceOp> {
    using Lowering::Lowering;
    LogicalResult matchAndRewrite(Operation *op, ArrayRef<Value>,
                                  ConversionPatternRewriter &rewriter) const override {
        rewriter.eraseOp(op);
        return success();
    }
};

struct TinyToArithPass : PassWrapper<TinyToArithPass, OperationPass<ModuleOp>> {
    StringRef getArgument() const override { return "tiny-to-arith"; }
    StringRef getDescription() const override { return "Lower the tiny dialect to arith on i32"; }

    void getDependentDialects(DialectRegistry &registry) const override {
        registry.insert<arith::ArithDialect>();
    }

    void runOnOperation() override {
        MLIRContext *context = &getContext();
        TypeConverter converter;
        converter.addConversion([](Type type) -> Type {
            return isa<NumType>(type) ? IntegerType::get(type.getContext(), 32) : type;
        });

        ConversionTarget target(*context);
        target.addIllegalDialect<TinyDialect>();
        target.addLegalDialect<arith::ArithDialect>();
        target.addDynamicallyLegalOp<func::FuncOp>(
            [&](func::FuncOp op) { return converter.isSignatureLegal(op.getFunctionType()); });
        target.addDynamicallyLegalOp<func::CallOp, func::ReturnOp>(
            [&](Operation *op) { return converter.isLegal(op); });

        RewritePatternSet patterns(context);
        patterns.add<LowerConst, LowerAdd, LowerNeg, DropTrace>(converter, context);
        populateFunctionOpInterfaceTypeConversionPattern<func::FuncOp>(patterns, converter);
        populateCallOpTypeConversionPattern(patterns, converter);
        populateReturnOpTypeConversionPattern(patterns, converter);
        if (failed(applyPartialConversion(getOperation(), target, std::move(patterns))))
            signalPassFailure();
    }
};

} // namespace tiny

int main(int argc, char **argv) {
    DialectRegistry registry;
    registry.insert<tiny::TinyDialect, arith::ArithDialect, func::FuncDialect>();
    registerPass([] { return createCanonicalizerPass(); });
    PassRegistration<tiny::TinyToArithPass>();
    return asMainReturnCode(MlirOptMain(argc, argv, "The tiny compiler\n", registry));
}
