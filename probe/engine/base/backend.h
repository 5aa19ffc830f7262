/* All that the engine asks of a back end. probe/headers/ answers from MLIR's headers, and
 * probe/patched/ from what it measures on a running library. Each defines these in the unit that
 * includes the engine, so that the accessors are inlined. */
#ifndef PROBE_ENGINE_BASE_BACKEND_H
#define PROBE_ENGINE_BASE_BACKEND_H

#include "probe/engine/base/containers.h"

/* In C++ these are MLIR's own. */
#ifndef __cplusplus
typedef struct Operation Operation;
typedef struct Block Block;
typedef struct Region Region;
typedef struct Diagnostic Diagnostic;
typedef struct Pattern Pattern;
#endif

typedef const void *Uniqued; /* a type, an attribute, a location, or the kind of an op */
typedef const void *ValueRef;
typedef const void *UseRef; /* an operand, or a successor */
typedef LIST(ValueRef) ValueList;

typedef struct Terms Terms; /* the back end's record of what it has printed in one context */
typedef struct Channel Channel;
typedef struct Mirror Mirror;
typedef struct Rules Rules;

/* The call of MLIR that a hook stands in for. It returns whether that succeeded. */
typedef struct {
    bool (*function)(void *context);
    void *context;
} Work;

static inline bool work_do(Work work) {
    return work.function(work.context);
}

/* ---- What it can do ---- */

typedef struct {
    /* Otherwise a pattern may be tried, or the IR changed, by a driver that is not seen. */
    bool sees_every_driver;
    /* Otherwise the hooks on lists were inlined, and each step walks all of its pass's op. */
    bool hears_lists;
    bool hears_conversions; /* what their patterns insert, so the driver's own casts stand out */
    bool hears_dead_test;   /* with which the greedy driver begins its work on an op */
    bool hears_context_end;
    bool verifies_symbol_uses; /* of one op, without the rest of its symbol table */
    bool can_parse;            /* it has module_parse */
    bool may_misread;          /* its layouts are assumptions, so reading the IR is guarded */
} Abilities;

Abilities backend_abilities(void);
/* An op with nothing in it, for IR that cannot be read. Only passes are then recorded. NULL unless
 * the back end `may_misread`. */
Operation *backend_stand_in(void);
/* Attaches to irstep, or returns false. */
bool backend_attach(Ring *ring);
/* Waits until irstep has what the compiler printed, so that the coming step is stored with it. */
void backend_await_stderr(const Ring *ring);
/* Does what a failed compile does before it exits, such as removing its output. */
void backend_prepare_exit(void);
uintptr_t backend_bad_alloc_reporter(void);
/* XXH3, of 128 bits. */
void backend_hash(Text bytes, uint64_t hash[2]);

/* Has the context's diagnostics go to diagnostic_hear before any other handler. */
uint64_t context_listen(void *context);
void context_stop_listening(void *context, uint64_t listening);
bool context_has_threads(void *context);

/* ---- Accessors. In a list, NULL stands before the first and after the last. ---- */

#define ACCESSOR inline __attribute__((always_inline))

void *op_context(Operation *op);
Uniqued op_kind(Operation *op);
Uniqued op_location(Operation *op);
Uniqued op_attributes(Operation *op);
uint32_t op_property_count(Operation *op); /* in words */
const void *const *op_properties(Operation *op);
uint64_t op_hash_properties(Operation *op);
Block *op_block(Operation *op);
uint32_t op_operand_count(Operation *op);
ValueRef op_operand(Operation *op, uint32_t index);
uint32_t op_successor_count(Operation *op);
Block *op_successor(Operation *op, uint32_t index);
uint32_t op_result_count(Operation *op);
ValueRef op_result(Operation *op, uint32_t index);
uint32_t op_region_count(Operation *op);
Region *op_region(Operation *op, uint32_t index);

Operation *region_owner(Region *region);
Block *region_next(Region *region, Block *block);
Block *region_previous(Region *region, Block *block);
bool region_is_graph(Region *region);

Region *block_region(Block *block);
Operation *block_next(Block *block, Operation *op);
Operation *block_previous(Block *block, Operation *op);
uint32_t block_argument_count(Block *block);
ValueRef block_argument(Block *block, uint32_t index);
UseRef block_first_use(Block *block);

Uniqued value_type(ValueRef value);
/* These three follow no pointer, so the value may have been freed. */
Operation *value_op(ValueRef value); /* NULL for an argument */
uint32_t value_index(ValueRef value);
Block *argument_block(ValueRef argument);
Uniqued argument_location(ValueRef argument);
UseRef value_first_use(ValueRef value);

UseRef use_next(UseRef use);
Operation *use_owner(UseRef use);

/* It lasts as long as the context. */
Text kind_name(Uniqued kind);

/* Beside those of WireTrait. */
enum { TRAIT_ELEMENTWISE = 1 << 30 };

/* For a row of probe/traits.def, WIRE_TRAIT_REGION_BRANCH or WIRE_TRAIT_UNREGISTERED. */
bool kind_has(Uniqued kind, uint32_t trait);

/* ---- Printing ---- */

typedef struct {
    uint32_t file, line, column;
    uint32_t text; /* the whole location, if there is more to it */
} Position;

/* From now on, the back end calls session_forget when the context ends. */
Terms *terms_new(Channel *channel, void *context);
void terms_free(Terms *terms);
uint32_t terms_type(Terms *terms, Uniqued type);
Position terms_position(Terms *terms, Uniqued location);
/* The file of a location, with no word to irstep. It lasts until the next call. */
Text location_file(Uniqued location, uint32_t *line, uint32_t *column);

/* As MLIR prints them, with no aliases. The caller guards against a crash. */
void type_print(Uniqued type, Bytes *out);
void attribute_print(Uniqued attribute, Bytes *out);

/* The parts of a form (ir/wire.h) that take MLIR's printer. */
typedef struct {
    uint32_t traits; /* those that kind_has does not tell */
    uint32_t default_dialect;
    Text symbol;
    bool has_flat_properties; /* their bytes tell of any change */
    bool names_nodes;         /* its syntax fits no other op */
    Bytes attributes;         /* from the properties to the symbol references */
    NumberList references;    /* the term of each part of each of those */
    Bytes syntax;             /* if WIRE_TRAIT_CUSTOM_SYNTAX */
} Description;

/* `out` is empty. Only a sound op, or a terminator that comes early, is printable. */
void op_describe(Terms *terms, Mirror *mirror, Operation *op, bool is_sound, bool is_printable,
                 Description *out);
/* What a sound op would call its one result, with no "%". */
void op_suggest_name(Operation *op, Bytes *out);

/* The module whole, in the form that the user chose: custom or generic. Nothing after a crash. */
void module_print(Operation *module, Bytes *out);
/* It verifies too. A NUL follows the text. NULL after an error. */
Operation *module_parse(void *context, Text text);
/* The main file of a SourceMgr. */
Text source_text(const void *sources, Text *name);

WireSeverity diagnostic_severity(Diagnostic *diagnostic);
Uniqued diagnostic_location(Diagnostic *diagnostic);
void diagnostic_print(Diagnostic *diagnostic, Bytes *out);
/* NULL after the last. */
Diagnostic *diagnostic_note(Diagnostic *diagnostic, size_t index);

/* ---- Verifying. The caller guards against a crash, and holds a Capture. ---- */

bool op_verify(Operation *op);
/* The op's own verifier, or the one that comes after those of its regions. */
bool op_verify_own(Operation *op, bool after_regions);
/* What MLIR's verifier asks of an op's dialect, and of the dialects of its attributes. */
bool op_verify_dialects(Operation *op);
bool op_tokens_fit(Operation *op);
bool block_tokens_fit(Block *block);
bool op_may_use_symbols(Operation *op);
/* `*tables` starts as NULL, and serves until a symbol comes or goes. */
bool op_verify_symbol_uses(Operation *op, void **tables);
void symbol_tables_free(void *tables);

/* An edge of region control flow. An invalid op may claim any number of values, so a back end adds
 * at most so many to each list. */
enum { MOST_EDGE_VALUES = 1 << 20 };

typedef struct {
    Region *target; /* NULL for the op's results */
    ValueList operands, inputs;
} Edge;

/* One of the edges from `source`: the op, or the last in a block of its. False after the last. */
bool op_read_edge(Operation *op, Operation *source, size_t index, Edge *out);
bool op_edge_types_fit(Operation *op, Uniqued operand, Uniqued input);

/* ---- Patterns. `set` is their FrozenRewritePatternSet, or NULL. ---- */

typedef struct {
    Text name;
    uint32_t benefit;
    const void *table; /* of virtual functions, if it has no name; NULL for a PDL pattern */
    const void *const *function; /* where the class that wraps a plain function would keep that */
    const void *root;            /* what tells its roots from other roots */
} PatternFacts;

PatternFacts pattern_facts(const Pattern *pattern, const void *set);
/* Puts nothing if only the file's symbols can tell. */
void pattern_class(const void *table, Bytes *out);
/* Its matchAndRewrite, for a native debugger; or 0. */
uintptr_t pattern_code(Rules *rules, const Pattern *pattern, const void *set);
/* As WIRE_PATTERNS has them: a name, WIRE_ANY_ROOT, or any number of names with a space after each.
 */
void pattern_put_roots(const Pattern *pattern, Bytes *out);

/* ---- For a trace. Each is 0 if it is not known. ---- */

uintptr_t kind_fold_code(Uniqued kind);
uintptr_t backend_legality_test(void); /* ConversionTarget::isLegal */
uint32_t op_facts(Operation *op);      /* WireOpFact */

/* ---- What follows from the accessors ---- */

static inline Operation *block_owner(Block *block) {
    return block && block_region(block) ? region_owner(block_region(block)) : NULL;
}

static inline Operation *op_parent(Operation *op) {
    return block_owner(op_block(op));
}

/* An op holds itself. `inner` may be NULL. */
static inline bool op_holds(const Operation *outer, Operation *inner) {
    while (inner && inner != outer)
        inner = op_parent(inner);
    return inner != NULL;
}

static inline Operation *op_next(Operation *op) {
    return op_block(op) ? block_next(op_block(op), op) : NULL;
}

static inline Operation *op_previous(Operation *op) {
    return op_block(op) ? block_previous(op_block(op), op) : NULL;
}

static inline bool op_has(Operation *op, uint32_t trait) {
    return kind_has(op_kind(op), trait);
}

static inline bool op_may_have(Operation *op, uint32_t trait) {
    return op_has(op, trait) || op_has(op, WIRE_TRAIT_UNREGISTERED);
}

static inline bool block_is_entry(Block *block) {
    return region_next(block_region(block), NULL) == block;
}

static inline bool block_is_alone(Block *block) {
    return block_is_entry(block) && !region_next(block_region(block), block);
}

// NOLINTBEGIN(bugprone-macro-parentheses): an argument is the name of the loop's variable.
#define EACH_BLOCK(block, op)                                                                      \
    for (uint32_t block##_region_index = 0; block##_region_index < op_region_count(op);            \
         block##_region_index++)                                                                   \
        for (Block *block = NULL;                                                                  \
             ((block) = region_next(op_region(op, block##_region_index), block));)

#define EACH_OP(op, block) for (Operation *op = NULL; ((op) = block_next(block, op));)
#define EACH_USE(use, first) for (UseRef use = (first); use; (use) = use_next(use))
// NOLINTEND(bugprone-macro-parentheses)

/* Visits the op and then all that it holds, until `visit` is false. */
static inline bool op_walk(Operation *op, bool (*visit)(void *context, Operation *op),
                           void *context) {
    if (!visit(context, op))
        return false;
    EACH_BLOCK (block, op)
        EACH_OP (inner, block)
            if (!op_walk(inner, visit, context))
                return false;
    return true;
}

#endif
