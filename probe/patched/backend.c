/* What the engine asks (probe/engine/base/backend.h) that takes a call of the library. */
#include "probe/patched/print/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define UNUSED __attribute__((unused))

Operation *backend_stand_in(void) {
    static Operation stand_in;
    return &stand_in;
}

bool backend_attach(Ring *ring) {
    return ring_attach(ring, WIRE_HEADERLESS_VERSION);
}

/* Where LLVM's stream tells what it has written, a silent step costs no system call. */
void backend_await_stderr(const Ring *ring) {
    static uint64_t before;
    if (!HAS(errors) || !HAS(tellOfStream)) {
        ring_wait_for_stderr(ring);
        return;
    }
    uint64_t position = CALL(tellOfStream, uint64_t, (void *))(CALL(errors, void *, (void))());
    if (position != before)
        ring_wait(ring, WIRE_WAITING_FOR_STDERR);
    before = position;
}

void backend_prepare_exit(void) {
    if (HAS(removeFiles))
        CALL(removeFiles, void, (void))();
}

uintptr_t backend_bad_alloc_reporter(void) {
    return (uintptr_t)library.addresses[SYMBOL_reportBadAlloc];
}

void backend_hash(Text bytes, uint64_t hash[2]) {
    XXH128_hash_t whole = XXH3_128bits(bytes.data, bytes.size);
    hash[0] = whole.low64;
    hash[1] = whole.high64;
}

/* The hooks on diagnostics hear those of every context. */
uint64_t context_listen(void *context UNUSED) {
    return 0;
}

void context_stop_listening(void *context UNUSED, uint64_t listening UNUSED) {}

bool context_has_threads(void *context) {
    return !HAS(isMultithreadingEnabled) || CALL(isMultithreadingEnabled, bool, (void *))(context);
}

void *op_context(Operation *op) {
    return op == backend_stand_in() ? op : CALL(contextOf, void *, (Uniqued *))(&op->location);
}

uint64_t op_hash_properties(Operation *op) {
    return HAS(hashProperties) ? CALL(hashProperties, uint64_t, (Operation *))(op)
                               : CALL(propertiesOf, uintptr_t, (Operation *))(op);
}

bool region_is_graph(Region *region) {
    return HAS(hasDominance) && !CALL(hasDominance, bool, (Region *))(region);
}

Text kind_name(Uniqued kind) {
    return kind ? CALL(stringOf, Text, (const Uniqued *))(&((const OpKind *)kind)->text)
                : text_of("(unseen IR)");
}

static bool ask(const OpKind *kind, int slot, const void *argument) {
    return is_true(
        ((uintptr_t (*)(const OpKind *, const void *))kind->table[slot])(kind, argument));
}

static Symbol variable_of(uint32_t trait) {
    switch (trait) {
#define TRAIT(bit, name)                                                                           \
    case bit:                                                                                      \
        return SYMBOL_##name;
#include "probe/traits.def"
    default:
        return SYMBOL_branchTrait;
    }
}

bool kind_has(Uniqued kind, uint32_t trait) {
    if (!kind || layout.has_trait < 0)
        return false;
    if (trait == WIRE_TRAIT_UNREGISTERED)
        return ((const OpKind *)kind)->table[layout.has_trait] ==
               library.addresses[SYMBOL_unregisteredHasTrait];
    void *const *id = library.addresses[variable_of(trait)];
    /* Any call fills in the variables of the traits that the op has. */
    if (id && !*id)
        ask(kind, layout.has_trait, NULL);
    return id && *id && ask(kind, layout.has_trait, *id);
}

WireSeverity diagnostic_severity(Diagnostic *diagnostic) {
    return diagnostic->severity;
}

Uniqued diagnostic_location(Diagnostic *diagnostic) {
    return diagnostic->location;
}

static void print_by(Symbol method, const void *object, const char *otherwise, Bytes *out) {
    const GString *text = text_by(method, object);
    bytes_append(out, text_of(text ? text->str : otherwise));
}

void type_print(Uniqued type, Bytes *out) {
    print_by(SYMBOL_printType, &type, "a type that irstep cannot print", out);
}

void attribute_print(Uniqued attribute, Bytes *out) {
    print_by(SYMBOL_printAttribute, &attribute, "", out);
}

void diagnostic_print(Diagnostic *diagnostic, Bytes *out) {
    print_by(SYMBOL_printDiagnostic, diagnostic, "a diagnostic that irstep cannot print", out);
}

Diagnostic *diagnostic_note(Diagnostic *diagnostic, size_t index) {
    void **const *notes = ((const DiagnosticWords *)diagnostic)->words + layout.notes_word;
    size_t count = layout.notes_have_count ? ((const SmallVector *)notes)->count
                                           : (size_t)(notes[1] - notes[0]);
    return layout.notes_word && index < count ? notes[0][index] : NULL;
}

static bool verify(Operation *op, bool is_recursive) {
    return is_true(CALL(verify, uintptr_t, (Operation *, bool))(op, is_recursive));
}

bool op_verify(Operation *op) {
    return verify(op, true);
}

bool op_verify_own(Operation *op, bool after_regions) {
    if (!op->kind)
        return true;
    if (layout.verify < 0 || layout.verify_regions < 0)
        return after_regions || verify(op, false);
    return ask(op->kind, after_regions ? layout.verify_regions : layout.verify, op);
}

/* For an op with no regions, the whole verifier costs little more than that. */
bool op_verify_dialects(Operation *op) {
    const Range *entries = (const Range *)((void *const *)op->attributes + 1);
    return op->region_count || (!entries->count && !op_has(op, WIRE_TRAIT_UNREGISTERED)) ||
           verify(op, false);
}

bool op_may_use_symbols(Operation *op UNUSED) {
    return true;
}

/* The engine does not call these two, since `verifies_symbol_uses` is false. */
bool op_verify_symbol_uses(Operation *op UNUSED, void **tables UNUSED) {
    return true;
}

void symbol_tables_free(void *tables UNUSED) {}

/* A RewritePattern has its table of virtual functions in the word before. */
struct Pattern {
    const void *root;
    uint32_t root_kind;
    uint16_t benefit;
    uintptr_t context_and_flag;
    SmallVector generated_ops;
    void *inline_ops[2];
    Text debug_name;
    SmallVector labels;
    const void *function; /* in the class that RewritePatternSet::add makes for a function */
};

enum { LONGEST_NAME = 1 << 14, IMPOSSIBLE_BENEFIT = 0xffff, SEARCHED_SLOTS = 6 };

/* Before a PDL pattern lies some other word, which names no table. */
PatternFacts pattern_facts(const Pattern *pattern, const void *set UNUSED) {
    PatternFacts facts = {.table = ((const void *const *)pattern)[-1]};
    if (!watched ||
        (pattern->context_and_flag & ~(uintptr_t)7) != (uintptr_t)watched->state->context ||
        pattern->debug_name.size >= LONGEST_NAME)
        return facts;
    return (PatternFacts){
        pattern->debug_name, pattern->benefit == IMPOSSIBLE_BENEFIT ? 0 : pattern->benefit,
        pattern->debug_name.size ? NULL : facts.table, &pattern->function, pattern->root};
}

void pattern_class(const void *table UNUSED, Bytes *out UNUSED) {}

/* Its place in the table differs between versions of MLIR. */
uintptr_t pattern_code(Rules *rules, const Pattern *pattern, const void *set UNUSED) {
    void *const *table = ((void *const *const *)pattern)[-1];
    bool is_table = g_str_has_prefix(rules_symbol_at(rules, table), "vtable for ");
    for (int slot = 0; is_table && slot < SEARCHED_SLOTS; slot++)
        if (g_str_has_suffix(rules_symbol_at(rules, table[slot]), "::matchAndRewrite"))
            return (uintptr_t)table[slot];
    return 0;
}

/* Which ops have an interface, only the headers tell. */
void pattern_put_roots(const Pattern *pattern, Bytes *out) {
    enum { ANY, BY_NAME };
    if (pattern_facts(pattern, NULL).function && pattern->root_kind <= BY_NAME)
        bytes_append(out,
                     pattern->root_kind == ANY ? text_of(WIRE_ANY_ROOT) : kind_name(pattern->root));
}

/* Between foldHook and hasTrait lies getCanonicalizationPatterns. */
uintptr_t kind_fold_code(Uniqued kind) {
    return layout.has_trait < 2 ? 0
                                : (uintptr_t)((const OpKind *)kind)->table[layout.has_trait - 2];
}

uintptr_t backend_legality_test(void) {
    return (uintptr_t)library.addresses[SYMBOL_isLegal];
}

uint32_t op_facts(Operation *op) {
    uint32_t facts = 0;
    if (HAS(isEffectFree))
        facts = CALL(isEffectFree, bool, (Operation *))(op) ? WIRE_OP_EFFECT_FREE
                                                            : WIRE_OP_MAY_HAVE_EFFECTS;
    if (HAS(isSpeculatable))
        facts |= CALL(isSpeculatable, bool, (Operation *))(op) ? WIRE_OP_SPECULATABLE
                                                               : WIRE_OP_NOT_SPECULATABLE;
    return facts;
}
