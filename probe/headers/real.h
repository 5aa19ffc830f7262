/* For each row of hooks.def: hook::name, which the probe defines, and real::name, MLIR's own.
 *
 * In a statically linked compiler the linker's --wrap ties both to their symbols. For the loadable
 * probe the preloaded library does. A hook that is not found is never called, and its real:: is
 * null. */
#ifndef PROBE_HEADERS_REAL_H
#define PROBE_HEADERS_REAL_H

#include "probe/headers/version.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Transform/Utils/DiagnosedSilenceableFailure.h"
#include "mlir/IR/Dominance.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Rewrite/PatternApplicator.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/FoldUtils.h"

namespace irstep {

/* Any op interface, for a hook in a library whose headers and symbols the probe does without. */
struct AnyInterface {
    Operation *op;
    const void *methods;
};

/* Any std::unique_ptr that a hook passes on. Its destructor has it returned in memory, as they are.
 */
struct AnyOwner {
    ~AnyOwner() {} // NOLINT(modernize-use-equals-default)
    void *object;
};

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names in declarations.
namespace signature {
using Patterns = const FrozenRewritePatternSet &;
using OpList = llvm::ilist_traits<Operation>;
using BlockList = llvm::ilist_traits<Block>;
#define HOOK(name, feature, need, function, ...) using name = __VA_ARGS__;
#include "probe/hooks.def"
} // namespace signature

/* A name in `real` or `found` hides its namesake in the namespace that they use. */
namespace unbound {
#define HOOK(name, feature, need, function, ...) inline signature::name *name = nullptr;
#include "probe/hooks.def"
} // namespace unbound

namespace absent {
#define HOOK(name, feature, need, function, ...) constexpr bool name = false;
#include "probe/hooks.def"
} // namespace absent

namespace found {
using namespace absent;
#define FOUND(name, symbol) constexpr bool name = true;
#include "probe/found.def"
} // namespace found

namespace real {
using namespace unbound;
#ifndef IRSTEP_LOADABLE_PROBE
#define FOUND(name, symbol) signature::name name __asm__("__real_" symbol);
#include "probe/found.def"
/* A weak reference draws no archive into the link. */
#define PROBE_NEEDED(name)
#define PROBE_OR_NEXT(name)
#define PROBE_OPTIONAL(name)
#define PROBE_LIBRARY(name) [[gnu::weak]] signature::name name;
#define HOOK(name, feature, need, function, ...) PROBE_##need(name)
#include "probe/hooks.def" // NOLINT(readability-redundant-declaration)
#endif
} // namespace real

namespace hook {
#ifndef IRSTEP_LOADABLE_PROBE
#define FOUND(name, symbol) signature::name name __asm__("__wrap_" symbol);
#include "probe/found.def"
#endif
#define HOOK(name, feature, need, function, ...) signature::name name;
#include "probe/hooks.def" // NOLINT(readability-redundant-declaration)
} // namespace hook

enum class Feature : uint8_t {
#define FEATURE(name, base, loss) name,
#include "probe/hooks.def"
};

/* A feature's hooks are found together, or not at all. */
constexpr bool has(Feature wanted) {
    bool any = false;
#define HOOK(name, feature, need, function, ...) any |= Feature::feature == wanted && found::name;
#include "probe/hooks.def"
    return any;
}
// NOLINTEND(bugprone-macro-parentheses)

/* Tells irstep what will not be recorded for want of a hook, if anything. */
void reportLosses();

} // namespace irstep

#endif
