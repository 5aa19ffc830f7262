// The `faulty` dialect, and what the plugin's passes share.
#ifndef FAULTY_H
#define FAULTY_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpDefinition.h"
#include "llvm/Config/llvm-config.h"

namespace mlir {
class RewritePatternSet;
} // namespace mlir

namespace faulty {

class FaultyDialect : public mlir::Dialect {
  public:
    explicit FaultyDialect(mlir::MLIRContext *context);
    static constexpr llvm::StringLiteral getDialectNamespace() { return {"faulty"}; }
};

mlir::ParseResult parseMarker(mlir::OpAsmParser &parser, mlir::OperationState &state);
void printMarker(mlir::Operation *op, mlir::OpAsmPrinter &printer,
                 llvm::ArrayRef<llvm::StringRef> elided = {});

// An op with any operands and results: `faulty.NAME %x, %y {attributes} : (types) -> types`.
// Its effects are unknown, so no driver removes it as dead.
template <typename Self, template <typename> class... Traits>
class Marker
    : public mlir::Op<Self, mlir::OpTrait::VariadicOperands, mlir::OpTrait::VariadicResults,
                      mlir::OpTrait::ZeroRegions, Traits...> {
  public:
    using Marker::Op::Op;
    static llvm::ArrayRef<llvm::StringRef> getAttributeNames() { return {}; }
    static void build(mlir::OpBuilder &, mlir::OperationState &state, mlir::TypeRange types,
                      mlir::ValueRange operands) {
        state.addTypes(types);
        state.addOperands(operands);
    }
    static Self create(mlir::OpBuilder &builder, mlir::Location location, mlir::TypeRange types,
                       mlir::ValueRange operands) {
        mlir::OperationState state(location, Self::getOperationName());
        build(builder, state, types, operands);
        return llvm::cast<Self>(builder.create(state));
    }
    static mlir::ParseResult parse(mlir::OpAsmParser &parser, mlir::OperationState &state) {
        return parseMarker(parser, state);
    }
    void print(mlir::OpAsmPrinter &printer) { printMarker(this->getOperation(), printer); }
};

// Patterns match a, b and c, which a conversion must remove. `legal` and `use` may stay.
struct AOp : Marker<AOp> {
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.a"; }
};
struct BOp : Marker<BOp> {
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.b"; }
};
struct COp : Marker<COp> {
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.c"; }
};
struct LegalOp : Marker<LegalOp> {
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.legal"; }
};
struct UseOp : Marker<UseOp> {
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.use"; }
};

// The one op that may produce and consume tokens, in an MLIR that has them.
#if LLVM_VERSION_MAJOR >= 23
struct TokenOp
    : Marker<TokenOp, mlir::OpTrait::TokenProducerTrait, mlir::OpTrait::TokenConsumerTrait> {
#else
struct TokenOp : Marker<TokenOp> {
#endif
    using Marker::Marker;
    static llvm::StringRef getOperationName() { return "faulty.token"; }
};

// A fault is selected by its name, and its correct twin by that name plus "Fixed".
struct Selection {
    explicit Selection(llvm::StringRef name) : fault(name), fixed(fault.consume_back("Fixed")) {}
    llvm::StringRef fault;
    bool fixed;
};

// Text that would recolour, retitle or garble a terminal that was given it unescaped.
inline constexpr llvm::StringLiteral controlName("Red\033[31m\033]0;title\a\tName\r\n\x7f\xff");
inline constexpr llvm::StringLiteral controlReason("cleared\033[2J\b\x01 'screen'\n\"%s\"\xc2\x9b");

// While it lasts, the first op in `scope` has a copy, and so the same symbol twice.
class Duplicate {
  public:
    Duplicate(mlir::Operation *scope, bool wanted) {
        mlir::Block &body = scope->getRegion(0).front();
        if (wanted)
            copy = mlir::OpBuilder::atBlockEnd(&body).clone(body.front());
    }
    Duplicate(const Duplicate &) = delete;
    Duplicate &operator=(const Duplicate &) = delete;
    ~Duplicate() {
        if (copy)
            copy->erase();
    }

  private:
    mlir::Operation *copy = nullptr;
};

// Dies by SIGSEGV when `value` is a block argument.
bool isDefinedByConstant(mlir::Value value);
[[noreturn]] void spinForever();

// Adds the greedy or walk pattern called `name`. Fails when there is none.
mlir::LogicalResult addRewrite(mlir::RewritePatternSet &patterns, llvm::StringRef name);

void registerRewritePasses();
void registerConversionPass();
void registerMiscompilePass();
void registerLatentPass();

} // namespace faulty

#endif
