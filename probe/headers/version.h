/* All that differs between the headers of one MLIR and another. Each variant is chosen by what
 * the headers declare, so a commit between two releases gets its own mixture. */
#ifndef PROBE_HEADERS_VERSION_H
#define PROBE_HEADERS_VERSION_H

#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

/* These stay incomplete in an MLIR that lacks them. */
namespace mlir {
class OpAsmAttrInterface;
class OpAsmTypeInterface;
class TokenType;
namespace OpTrait {
template <typename Op> class TokenProducerTrait;
template <typename Op> class TokenConsumerTrait;
} // namespace OpTrait
} // namespace mlir

namespace irstep {
using namespace mlir;

template <template <typename> class Use, typename T>
constexpr bool declares = llvm::is_detected<Use, T>::value;

struct GreedySettings {
    RewriterBase::Listener *listener;
    Region *scope;
    int64_t maxIterations, maxRewrites;
};

template <typename Config> using ListenerGetter = decltype(&Config::getListener);
template <typename Config> using CseGetter = decltype(&Config::isCSEBetweenIterationsEnabled);

template <typename Config> GreedySettings settingsOf(const Config &config) {
    if constexpr (declares<ListenerGetter, Config>)
        return {config.getListener(), config.getScope(), config.getMaxIterations(),
                config.getMaxNumRewrites()};
    else
        return {config.listener, config.scope, config.maxIterations, config.maxNumRewrites};
}

template <typename Config> void setListener(Config &config, RewriterBase::Listener *listener) {
    if constexpr (declares<ListenerGetter, Config>)
        config.setListener(listener);
    else
        config.listener = listener;
}

template <typename Config> bool runsCse(const Config &config) {
    if constexpr (declares<CseGetter, Config>)
        return config.isCSEBetweenIterationsEnabled();
    return false;
}

template <typename Interface> using AliasGetter = decltype(&Interface::getAlias);

template <typename Entity>
bool printOwnAlias([[maybe_unused]] Entity entity, [[maybe_unused]] raw_ostream &out) {
    using Interface =
        std::conditional_t<std::is_same_v<Entity, Type>, OpAsmTypeInterface, OpAsmAttrInterface>;
    if constexpr (declares<AliasGetter, Interface>) {
        auto named = dyn_cast<Interface>(entity);
        return named && named.getAlias(out) != decltype(named.getAlias(out))::NoAlias;
    }
    return false;
}

template <typename Terminator> RegionBranchPoint branchPointOf(Terminator terminator) {
    if constexpr (std::is_constructible_v<RegionBranchPoint, Terminator>)
        return terminator;
    else
        return terminator->getParentRegion();
}

template <typename Holder> using InputsGetter = decltype(&Holder::getSuccessorInputs);

template <typename Op, typename Successor>
ValueRange inputsOf([[maybe_unused]] Op op, const Successor &target) {
    if constexpr (declares<InputsGetter, Successor>)
        return target.getSuccessorInputs();
    else
        return op.getSuccessorInputs(target);
}

/* AsmPrinter's own versions of these need its private state. */
template <typename Base> class VersionedPrinter : public Base {
  public:
    virtual void breakLine() = 0;
    virtual void indent(int levels) = 0;
    virtual void printEntry(NamedAttribute entry) = 0;

    /* Each overrides a method in some releases, or for some bases, only. */
    // NOLINTBEGIN
#ifdef __clang__
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winconsistent-missing-override"
#endif
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wsuggest-override"
    void printNewline() { breakLine(); }
    void increaseIndent() { indent(1); }
    void decreaseIndent() { indent(-1); }
    void printNamedAttribute(NamedAttribute entry) { printEntry(entry); }
#pragma GCC diagnostic pop
#ifdef __clang__
#pragma clang diagnostic pop
#endif
    // NOLINTEND
};

} // namespace irstep

#endif
