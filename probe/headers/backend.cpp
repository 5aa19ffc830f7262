/* What the engine asks about the process, contexts, diagnostics and patterns. */
#include "probe/headers/engine.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"

#include <dlfcn.h>
#include <typeinfo>

namespace irstep {

ACCESSOR Abilities backend_abilities() {
    Abilities all = {};
    all.sees_every_driver = has(Feature::GREEDY) && has(Feature::CONVERSION) && has(Feature::WALK);
    all.hears_lists = all.hears_conversions = all.hears_dead_test = all.hears_context_end = true;
    all.verifies_symbol_uses = true;
    all.can_parse = has(Feature::SOURCE);
    return all;
}

/* --wrap sees nothing inside a shared MLIR. There the preloaded probe does the work. */
static bool hooksReachMlir() {
#ifdef IRSTEP_LOADABLE_PROBE
    return true;
#else
    Dl_info ours{};
    Dl_info theirs{};
    dladdr(reinterpret_cast<void *>(&hooksReachMlir), &ours);
    dladdr(reinterpret_cast<void *>(&registerAsmPrinterCLOptions), &theirs);
    return ours.dli_fbase == theirs.dli_fbase;
#endif
}

bool backend_attach(Ring *ring) {
    if (!hooksReachMlir())
        return false;
    reportLosses();
    return ring_attach(ring, LLVM_VERSION_STRING);
}

/* Unlike ring_wait_for_stderr, this costs a silent step no system call. */
void backend_await_stderr(const Ring *ring) {
    static uint64_t before = 0;
    uint64_t position = llvm::errs().tell();
    if (std::exchange(before, position) != position)
        ring_wait(ring, WIRE_WAITING_FOR_STDERR);
}

void backend_prepare_exit() {
    llvm::sys::RunInterruptHandlers();
}

uintptr_t backend_bad_alloc_reporter() {
    return reinterpret_cast<uintptr_t>(&llvm::report_bad_alloc_error);
}

void backend_hash(Text bytes, uint64_t hash[2]) {
    llvm::XXH128_hash_t whole = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(refOf(bytes)));
    hash[0] = whole.low64;
    hash[1] = whole.high64;
}

uint64_t context_listen(void *context) {
    return static_cast<MLIRContext *>(context)->getDiagEngine().registerHandler(
        [](Diagnostic &diagnostic) { return success(diagnostic_hear(&diagnostic)); });
}

void context_stop_listening(void *context, uint64_t listening) {
    static_cast<MLIRContext *>(context)->getDiagEngine().eraseHandler(listening);
}

bool context_has_threads(void *context) {
    return real::isMultithreadingEnabled(static_cast<MLIRContext *>(context));
}

WireSeverity diagnostic_severity(Diagnostic *diagnostic) {
    static_assert(static_cast<int>(DiagnosticSeverity::Error) == WIRE_ERROR &&
                  static_cast<int>(DiagnosticSeverity::Remark) == WIRE_REMARK);
    return static_cast<WireSeverity>(diagnostic->getSeverity());
}

Uniqued diagnostic_location(Diagnostic *diagnostic) {
    return diagnostic->getLocation().getAsOpaquePointer();
}

void diagnostic_print(Diagnostic *diagnostic, Bytes *out) {
    /* Most are a pattern's reason for declining, which is one string. */
    auto parts = diagnostic->getArguments();
    if (parts.size() == 1 &&
        parts[0].getKind() == DiagnosticArgument::DiagnosticArgumentKind::String) {
        bytes_append(out, textOf(parts[0].getAsString()));
        return;
    }
    BytesStream stream(*out);
    diagnostic->print(stream);
}

Diagnostic *diagnostic_note(Diagnostic *diagnostic, size_t index) {
    auto notes = diagnostic->getNotes();
    return index < static_cast<size_t>(notes.end() - notes.begin()) ? &*(notes.begin() + index)
                                                                    : nullptr;
}

/* Nothing for a PDL pattern, or if the set that it comes from is not known. */
static const RewritePattern *asNative(const Pattern *pattern, const void *patterns) {
    const auto *set = static_cast<const FrozenRewritePatternSet *>(patterns);
    auto isIt = [&](const RewritePattern &native) { return &native == pattern; };
    bool native =
        set && (!set->getPDLByteCode() || llvm::any_of(set->getMatchAnyOpNativePatterns(), isIt) ||
                llvm::any_of(set->getOpSpecificNativePatterns(), [&](const auto &entry) {
                    return llvm::any_of(llvm::make_pointee_range(entry.second), isIt);
                }));
    return native ? static_cast<const RewritePattern *>(pattern) : nullptr;
}

static const void *const *tableOf(const RewritePattern *pattern) {
    return *reinterpret_cast<const void *const *const *>(pattern);
}

PatternFacts pattern_facts(const Pattern *pattern, const void *set) {
    PatternBenefit benefit = pattern->getBenefit();
    PatternFacts facts = {textOf(pattern->getDebugName()),
                          benefit.isImpossibleToMatch() ? 0U : benefit.getBenefit()};
    memcpy(static_cast<void *>(&facts.root), static_cast<const void *>(pattern),
           sizeof facts.root); /* its first member */
    if (const RewritePattern *native = facts.name.size ? nullptr : asNative(pattern, set)) {
        facts.table = tableOf(native);
        facts.function = reinterpret_cast<const void *const *>(native) +
                         (sizeof(RewritePattern) / sizeof(void *));
    }
    return facts;
}

void pattern_class(const void *table, Bytes *out) {
    /* GCC marks the name of a local class with a star. */
    if (const auto *type = static_cast<const std::type_info *const *>(table)[-1])
        BytesStream(*out) << llvm::demangle("_ZTS" + StringRef(type->name()).ltrim('*').str())
                                 .substr(strlen("typeinfo name for "));
}

uintptr_t pattern_code(Rules * /*rules*/, const Pattern *pattern, const void *set) {
    const RewritePattern *native = asNative(pattern, set);
    return native ? reinterpret_cast<uintptr_t>(
                        tableOf(native)[slotOf(&RewritePattern::matchAndRewrite)])
                  : 0;
}

void pattern_put_roots(const Pattern *pattern, Bytes *out) {
    std::optional<TypeID> interface = pattern->getRootInterfaceID();
    std::optional<TypeID> trait = pattern->getRootTraitID();
    std::optional<OperationName> root = pattern->getRootKind();
    BytesStream stream(*out);
    if (!interface && !trait)
        stream << (root ? root->getStringRef() : WIRE_ANY_ROOT);
    else
        for (RegisteredOperationName kind : pattern->getContext()->getRegisteredOperations())
            if (interface ? kind.hasInterface(*interface) : kind.hasTrait(*trait))
                stream << kind.getStringRef() << ' ';
}

uintptr_t kind_fold_code(Uniqued kind) {
    return (*static_cast<const uintptr_t *const *>(
        kind))[slotOf(&OperationName::InterfaceConcept::foldHook)];
}

/* A compiler that has no conversion need not link it. */
__attribute__((weak, visibility("default"))) void
isLegal() __asm__("_ZNK4mlir16ConversionTarget7isLegalEPNS_9OperationE");

uintptr_t backend_legality_test() {
    return reinterpret_cast<uintptr_t>(&isLegal);
}

uint32_t op_facts(Operation *op) {
    uint32_t facts = isSpeculatable(op) ? WIRE_OP_SPECULATABLE : WIRE_OP_NOT_SPECULATABLE;
    auto effects = getEffectsRecursively(op);
    if (!effects)
        return facts | WIRE_OP_MAY_HAVE_EFFECTS;
    for (const MemoryEffects::EffectInstance &each : *effects)
        facts |= isa<MemoryEffects::Read>(each.getEffect())       ? WIRE_OP_READS
                 : isa<MemoryEffects::Write>(each.getEffect())    ? WIRE_OP_WRITES
                 : isa<MemoryEffects::Allocate>(each.getEffect()) ? WIRE_OP_ALLOCATES
                                                                  : WIRE_OP_FREES;
    return effects->empty() ? facts | WIRE_OP_EFFECT_FREE : facts;
}

} // namespace irstep
