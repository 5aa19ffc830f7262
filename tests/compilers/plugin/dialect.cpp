// The `faulty` dialect's ops, and the entry points that mlir-opt looks for in a plugin.
#include "faulty.h"

#include "mlir/IR/OpImplementation.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"

using namespace mlir;

namespace faulty {

bool isDefinedByConstant(Value value) {
    return value.getDefiningOp()->hasTrait<OpTrait::ConstantLike>();
}

void spinForever() {
    // A loop with no side effect may be optimized away.
    for (volatile unsigned turns = 0;;)
        turns = turns + 1;
}

ParseResult parseMarker(OpAsmParser &parser, OperationState &state) {
    SmallVector<OpAsmParser::UnresolvedOperand> operands;
    FunctionType type;
    SMLoc start = parser.getCurrentLocation();
    if (succeeded(parser.parseOptionalKeyword("abort")))
        std::abort();
    if (parser.parseOperandList(operands) || parser.parseOptionalAttrDict(state.attributes) ||
        parser.parseColonType(type))
        return failure();
    state.addTypes(type.getResults());
    return parser.resolveOperands(operands, type.getInputs(), start, state.operands);
}

// Once an op is `seen`, its `misprint` is printed where the parser expects operands.
void printMarker(Operation *op, OpAsmPrinter &printer, ArrayRef<StringRef> elided) {
    if (auto word = op->getAttrOfType<StringAttr>("misprint"); word && op->hasAttr("seen"))
        printer << ' ' << word.getValue();
    if (op->getNumOperands() != 0)
        printer << ' ' << op->getOperands();
    printer.printOptionalAttrDict(op->getAttrs(), elided);
    printer << " : ";
    printer.printFunctionalType(op);
}

static LogicalResult verifyOneToOne(Operation *op) {
    return success(succeeded(OpTrait::impl::verifyOneOperand(op)) &&
                   succeeded(OpTrait::impl::verifyOneResult(op)));
}

// Folds to its operand when the types agree. The `fault` attribute makes the folder go wrong.
struct FoldOp : Marker<FoldOp> {
    using Marker::Marker;
    static StringRef getOperationName() { return "faulty.fold"; }
    LogicalResult verify() { return verifyOneToOne(*this); }

    LogicalResult fold(ArrayRef<Attribute>, SmallVectorImpl<OpFoldResult> &results) {
        auto attribute = (*this)->getAttrOfType<StringAttr>("fault");
        StringRef fault = attribute ? attribute.getValue() : "";
        Value input = getOperand(0);
        if (fault == "spin")
            return success(); // Success with no results claims a change in place.
        if (fault == "hang")
            spinForever();
        if (fault == "crash" && isDefinedByConstant(input))
            return failure();
        if (fault != "wrong-type" && input.getType() != getResult(0).getType())
            return failure();
        results.push_back(input);
        return success();
    }
};

// Valid when its one operand has the type of its one result.
struct CheckedOp : Marker<CheckedOp> {
    using Marker::Marker;
    static StringRef getOperationName() { return "faulty.checked"; }

    LogicalResult verify() {
        if (failed(verifyOneToOne(*this)))
            return failure();
        Value input = getOperand(0);
        if (input.getType() == getResult(0).getType())
            return success();
        InFlightDiagnostic error = emitOpError("expects an operand of type ")
                                   << getResult(0).getType() << ", but got " << input.getType();
        error.attachNote(input.getLoc()) << "operand comes from here";
        return error;
    }
};

// `faulty.fragile 8 %x`: valid when it has an integer `width`, which its printer takes for granted.
struct FragileOp : Marker<FragileOp> {
    using Marker::Marker;
    static StringRef getOperationName() { return "faulty.fragile"; }
    IntegerAttr getWidth() { return (*this)->getAttrOfType<IntegerAttr>("width"); }

    LogicalResult verify() {
        if (!getWidth())
            return emitOpError("requires an integer attribute 'width'");
        return success();
    }

    static ParseResult parse(OpAsmParser &parser, OperationState &state) {
        int64_t width = 0;
        if (parser.parseInteger(width))
            return failure();
        state.addAttribute("width", parser.getBuilder().getI64IntegerAttr(width));
        return parseMarker(parser, state);
    }

    void print(OpAsmPrinter &printer) {
        printer << ' ' << getWidth().getInt();
        printMarker(*this, printer, {"width"});
    }
};

// `faulty.isolated { ... }`: a region that may use no value from outside.
struct IsolatedOp : Op<IsolatedOp, OpTrait::ZeroOperands, OpTrait::ZeroResults, OpTrait::OneRegion,
                       OpTrait::SingleBlock, OpTrait::NoTerminator, OpTrait::IsIsolatedFromAbove> {
    using Op::Op;
    static StringRef getOperationName() { return "faulty.isolated"; }
    static ArrayRef<StringRef> getAttributeNames() { return {}; }

    static ParseResult parse(OpAsmParser &parser, OperationState &state) {
        if (parser.parseRegion(*state.addRegion()))
            return failure();
        return parser.parseOptionalAttrDict(state.attributes);
    }

    void print(OpAsmPrinter &printer) {
        printer << ' ';
        printer.printRegion(getRegion());
        printer.printOptionalAttrDict((*this)->getAttrs());
    }
};

FaultyDialect::FaultyDialect(MLIRContext *context)
    : Dialect(getDialectNamespace(), context, TypeID::get<FaultyDialect>()) {
    addOperations<AOp, BOp, COp, LegalOp, UseOp, FoldOp, CheckedOp, FragileOp, IsolatedOp,
                  TokenOp>();
}

} // namespace faulty

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
    return {MLIR_PLUGIN_API_VERSION, "faulty", "1",
            [](DialectRegistry *registry) { registry->insert<faulty::FaultyDialect>(); }};
}

extern "C" PassPluginLibraryInfo mlirGetPassPluginInfo() {
    return {MLIR_PLUGIN_API_VERSION, "faulty", "1", [] {
                faulty::registerRewritePasses();
                faulty::registerConversionPass();
                faulty::registerMiscompilePass();
                faulty::registerLatentPass();
            }};
}
