/* The rules for values of the builtin token type, in an MLIR that has one. Its verifier checks
 * them itself, outside any op's own verifier, and checks a consumer when it visits the producer. */
#ifndef PROBE_HEADERS_TOKENS_H
#define PROBE_HEADERS_TOKENS_H

#include "probe/headers/version.h"

#include "mlir/IR/BuiltinTypes.h"

namespace irstep {

template <typename Token> using TypeIdGetter = decltype(Token::getTypeID());

/* A template, so that the names need not be complete in an MLIR without tokens. */
template <typename Token = TokenType,
          template <typename> class Producer = OpTrait::TokenProducerTrait,
          template <typename> class Consumer = OpTrait::TokenConsumerTrait>
struct TokenRules {
    static bool isToken([[maybe_unused]] Value value) {
        if constexpr (declares<TypeIdGetter, Token>)
            return value && isa<Token>(value.getType());
        return false;
    }

    static bool mayConsume(Operation *op) { return op->mightHaveTrait<Consumer>(); }

    static bool fits(Value value, Operation *producer) {
        return !isToken(value) || (producer && producer->mightHaveTrait<Producer>() &&
                                   llvm::all_of(value.getUsers(), mayConsume));
    }

    static bool fit(Operation *op) {
        return (llvm::none_of(op->getOperands(), isToken) || mayConsume(op)) &&
               llvm::all_of(op->getResults(), [&](Value result) { return fits(result, op); });
    }

    static bool fit(Block &block) {
        Operation *producer = block.isEntryBlock() ? block.getParentOp() : nullptr;
        return llvm::all_of(block.getArguments(),
                            [&](Value argument) { return fits(argument, producer); });
    }
};

/* For an Operation * or a Block. */
template <typename Unit> bool tokensFit(Unit &&unit) {
    if constexpr (declares<TypeIdGetter, TokenType>)
        return TokenRules<>::fit(unit);
    return true;
}

} // namespace irstep

#endif
