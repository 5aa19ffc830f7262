/* All that differs between the supported releases of MLIR, beside the symbols in hooks.def. */
#ifndef PROBE_VERSION_H
#define PROBE_VERSION_H

#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR < 20 || LLVM_VERSION_MAJOR > 22
#error "irstep's probe supports MLIR 20, 21 and 22"
#endif

/* PROBE_BETWEEN(20, 21, code) keeps the code in those releases alone. */
#define PROBE_BETWEEN(first, last, ...) PROBE_SINCE_##first(PROBE_UNTIL_##last(__VA_ARGS__))
#define PROBE_SINCE_20(...) __VA_ARGS__
#define PROBE_UNTIL_22(...) __VA_ARGS__
#if LLVM_VERSION_MAJOR == 20
#define PROBE_UNTIL_20(...) __VA_ARGS__
#define PROBE_SINCE_21(...)
#else
#define PROBE_UNTIL_20(...)
#define PROBE_SINCE_21(...) __VA_ARGS__
#endif

namespace irstep {
using namespace mlir;

struct GreedySettings {
    RewriterBase::Listener *listener;
    Region *scope;
    int64_t maxIterations, maxRewrites;
};

#if LLVM_VERSION_MAJOR == 20
inline GreedySettings settingsOf(const GreedyRewriteConfig &config) {
    return {config.listener, config.scope, config.maxIterations, config.maxNumRewrites};
}

inline void setListener(GreedyRewriteConfig &config, RewriterBase::Listener *listener) {
    config.listener = listener;
}

template <typename Entity> bool printOwnAlias(Entity /*entity*/, raw_ostream & /*out*/) {
    return false;
}
#else
inline GreedySettings settingsOf(const GreedyRewriteConfig &config) {
    return {config.getListener(), config.getScope(), config.getMaxIterations(),
            config.getMaxNumRewrites()};
}

inline void setListener(GreedyRewriteConfig &config, RewriterBase::Listener *listener) {
    config.setListener(listener);
}

template <typename Entity> bool printOwnAlias(Entity entity, raw_ostream &out) {
    auto named = dyn_cast<
        std::conditional_t<std::is_same_v<Entity, Type>, OpAsmTypeInterface, OpAsmAttrInterface>>(
        entity);
    return named && named.getAlias(out) != OpAsmAliasResult::NoAlias;
}
#endif

inline RegionBranchPoint branchPointOf(RegionBranchTerminatorOpInterface terminator) {
#if LLVM_VERSION_MAJOR < 22
    return terminator->getParentRegion();
#else
    return terminator;
#endif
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
