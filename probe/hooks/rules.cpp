#include "probe/hooks/rules.h"

#include "probe/link/choices.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

#include <dlfcn.h>
#include <typeinfo>

namespace irstep {

bool matchesAny(const char *globs, const std::string &text) {
    return choices_match(globs, text.c_str());
}

const RewritePattern *asNative(const Pattern &pattern, const FrozenRewritePatternSet *set) {
    if (!set)
        return nullptr;
    auto isIt = [&](const RewritePattern &native) { return &native == &pattern; };
    bool native = !set->getPDLByteCode() ||
                  llvm::any_of(set->getMatchAnyOpNativePatterns(), isIt) ||
                  llvm::any_of(set->getOpSpecificNativePatterns(), [&](const auto &entry) {
                      return llvm::any_of(llvm::make_pointee_range(entry.second), isIt);
                  });
    return native ? static_cast<const RewritePattern *>(&pattern) : nullptr;
}

static const void *const *tableOf(const RewritePattern &pattern) {
    return *reinterpret_cast<const void *const *const *>(&pattern);
}

uint64_t codeOf(const RewritePattern &pattern) {
    return reinterpret_cast<uintptr_t>(tableOf(pattern)[slotOf(&RewritePattern::matchAndRewrite)]);
}

/* irstep reads the file, which has the local symbols too. */
std::string Rules::symbolAt(const void *address) {
    return stacks_ask_name(&channel.ring, address);
}

std::string Rules::classOf(const RewritePattern &pattern) {
    const void *const *table = tableOf(pattern);
    /* GCC marks the name of a local class with a star. */
    if (const auto *type = static_cast<const std::type_info *>(table[-1]))
        return llvm::demangle("_ZTS" + StringRef(type->name()).ltrim('*').str())
            .substr(strlen("typeinfo name for "));
    std::string symbol = symbolAt(static_cast<const void *>(table));
    StringRef name = symbol;
    return name.consume_front("vtable for ") ? name.str() : "";
}

/* RewritePatternSet::add wraps a function in a class of its own, whose one member it is. */
static const void *functionOf(const RewritePattern &pattern, StringRef className) {
    if (!className.contains("mlir::RewritePatternSet::add<") || !className.ends_with("::FnPattern"))
        return nullptr;
    return reinterpret_cast<const void *const *>(&pattern)[sizeof pattern / sizeof(void *)];
}

StringRef Rules::symbolOf(const RewritePattern &pattern) {
    auto [type, isNewClass] = symbols.try_emplace(tableOf(pattern));
    if (isNewClass)
        type->second = classOf(pattern);
    const void *function = functionOf(pattern, type->second);
    if (!function)
        return type->second;
    auto [known, isNew] = symbols.try_emplace(function);
    if (isNew) {
        std::string symbol = symbolAt(function);
        StringRef root = StringRef(type->second).split("::add<").second.split(">(").first;
        known->second = symbol.empty() ? ("a function that takes " + root).str() : symbol;
    }
    return known->second;
}

uint32_t Rules::numbered(const Key &key) {
    uint32_t &rule = byTerms[key];
    if (!rule) {
        rule = ++channel.control().rules;
        keys[rule] = key;
        Bytes bytes;
        for (uint32_t field : key)
            bytes.put(field);
        channel.send(WIRE_RULE, bytes.text());
    }
    return rule;
}

uint32_t Rules::named(WireStepKind kind, StringRef name, StringRef op, uint32_t benefit,
                      StringRef symbol) {
    uint32_t rule =
        numbered({kind, channel.term(name), channel.term(op), benefit, channel.term(symbol), 0});
    if (kind == WIRE_STEP_PATTERN && !patternNames.contains(rule))
        if (isDisabled(patternNames[rule] = (name.empty() ? symbol : name).str()))
            disabled.insert(rule);
    return rule;
}

uint32_t Rules::withAction(uint32_t rule, std::optional<WireStepKind> kind, StringRef action,
                           OperationName op) {
    uint32_t &known = byAction[{rule, action.data(), op.getAsOpaquePointer()}];
    if (known)
        return known;
    auto [oldKind, name, oldOp, benefit, symbol, oldAction] = keys.lookup(rule);
    return known =
               numbered({kind ? uint32_t{*kind} : oldKind, name, channel.term(op.getStringRef()),
                         benefit, symbol, channel.term(action)});
}

uint32_t Rules::of(WireStepKind kind, StringRef name, OperationName op) {
    uint32_t &rule = byAddress[{name.data(), op.getAsOpaquePointer(), kind}];
    return rule ? rule : rule = named(kind, name, op.getStringRef());
}

uint32_t Rules::of(const Pattern &pattern, const FrozenRewritePatternSet *set, OperationName op) {
    uint32_t &rule = byAddress[{&pattern, op.getAsOpaquePointer(), WIRE_STEP_PATTERN}];
    if (rule)
        return rule;
    StringRef name = pattern.getDebugName();
    uint32_t benefit =
        pattern.getBenefit().isImpossibleToMatch() ? 0 : pattern.getBenefit().getBenefit();
    const RewritePattern *native = name.empty() ? asNative(pattern, set) : nullptr;
    return rule = named(WIRE_STEP_PATTERN, name, op.getStringRef(), benefit,
                        native ? symbolOf(*native) : "");
}

bool Rules::isDisabled(const std::string &name) const {
    return choices_disable(&channel.control(), name.c_str());
}

void Rules::readChoices() {
    const WireControl &control = channel.control();
    skippedAttempts.clear();
    skippedAttempts.insert(control.skips, control.skips + control.skip_count);
    disabled.clear();
    for (const auto &[rule, name] : patternNames)
        if (isDisabled(name))
            disabled.insert(rule);
}

StringRef Rules::objection(uint64_t attempt, uint32_t rule, uint32_t op, bool isOptional) {
    if (channel.control().refuses_attempts && isOptional)
        return "switched off by irstep bisect";
    uint32_t now = __atomic_load_n(&channel.control().choices, __ATOMIC_ACQUIRE);
    if (now == 0)
        return {};
    if (std::exchange(choices, now) != now)
        readChoices();
    if (skippedAttempts.contains(attempt))
        skippedOps.insert({rule, op});
    if (skippedOps.contains({rule, op}))
        return "skipped in irstep";
    return disabled.contains(rule) ? "disabled in irstep" : "";
}

} // namespace irstep
