/* Numbers the patterns, folds and other causes of steps, and knows which the user has ruled out. */
#ifndef PROBE_HOOKS_RULES_H
#define PROBE_HOOKS_RULES_H

#include "probe/link/channel.h"

#include "mlir/Rewrite/FrozenRewritePatternSet.h"

#include <map>

namespace irstep {

/* Whether `text` matches one of the globs, which are one to a line. */
bool matchesAny(const char *globs, const std::string &text);

/* Nothing for a PDL pattern, or if the set that it comes from is not known. */
const RewritePattern *asNative(const Pattern &pattern, const FrozenRewritePatternSet *set);

/* The index of a virtual method in its class's table, by the Itanium C++ ABI. */
template <typename Method> size_t slotOf(Method method) {
    uintptr_t offset = 0;
    memcpy(&offset, &method, sizeof offset);
    return offset / sizeof(void *);
}

uint64_t codeOf(const RewritePattern &pattern);

class Rules {
  public:
    explicit Rules(Channel &channel) : channel(channel) {}

    /* `name` must be a literal, or last as long as the op's context. */
    uint32_t of(WireStepKind kind, StringRef name, OperationName op);
    uint32_t of(const Pattern &pattern, const FrozenRewritePatternSet *set, OperationName op);
    uint32_t named(WireStepKind kind, StringRef name, StringRef op, uint32_t benefit = 0,
                   StringRef symbol = {});
    /* The same rule, for a step that is only part of its work. `action` must be a literal. */
    uint32_t withAction(uint32_t rule, std::optional<WireStepKind> kind, StringRef action,
                        OperationName op);

    /* The addresses that identify rules may be reused from now on. */
    void forgetAddresses() { byAddress.clear(); }
    void forgetContext() {
        byAddress.clear();
        byAction.clear();
    }

    /* Why this attempt must not be made, or nothing. */
    StringRef objection(uint64_t attempt, uint32_t rule, uint32_t op, bool isOptional);

  private:
    using Key = std::array<uint32_t, 6>; /* as in WIRE_RULE */

    uint32_t numbered(const Key &key);
    std::string symbolAt(const void *address);
    std::string classOf(const RewritePattern &pattern);
    StringRef symbolOf(const RewritePattern &pattern);
    void readChoices();
    bool isDisabled(const std::string &name) const;

    Channel &channel;
    /* Each attempt looks here, so its hash is the cheapest that will do. */
    using Addresses = std::tuple<const void *, const void *, uintptr_t>;
    struct ByAddresses : DenseMapInfo<Addresses> {
        static unsigned getHashValue(const Addresses &key) {
            auto [rule, op, kind] = key;
            return (((reinterpret_cast<uintptr_t>(rule) * 3) + reinterpret_cast<uintptr_t>(op) +
                     kind) *
                    0x9e3779b97f4a7c15) >>
                   32;
        }
    };
    DenseMap<Addresses, uint32_t, ByAddresses> byAddress;
    std::map<Key, uint32_t> byTerms;
    DenseMap<uint32_t, Key> keys;
    DenseMap<std::tuple<uint32_t, const void *, const void *>, uint32_t> byAction;
    DenseMap<uint32_t, std::string> patternNames;
    std::map<const void *, std::string> symbols; /* dladdr is slow */

    uint32_t choices = 0;
    DenseSet<uint64_t> skippedAttempts;
    DenseSet<std::pair<uint32_t, uint32_t>> skippedOps; /* with their rules */
    DenseSet<uint32_t> disabled;
};

} // namespace irstep

#endif
