#include "probe/patched/library/layout.h"

#include <glib.h>

enum { CHECKED_OPS = 2000, MOST_UNKNOWN_BYTES = 32, DEFAULT_DIALECT_SLOT = 3, LAST_NAME_WORD = 22 };

struct Layout layout;

Interface interface_of(Operation *op, Symbol variable) {
    void *const *id = library.addresses[variable];
    void *const *pairs = op->kind->interfaces.items;
    for (size_t i = 0; id && i < op->kind->interfaces.count; i++)
        if (pairs[2 * i] == *id)
            return (Interface){op, (void *const *)pairs[(2 * i) + 1]};
    return (Interface){op, NULL};
}

Text op_default_dialect(Operation *op) {
    void *const *methods = interface_of(op, SYMBOL_assemblyInterface).methods;
    return methods ? ((Text (*)(void))methods[DEFAULT_DIALECT_SLOT])() : NO_TEXT;
}

static bool is_builtin_default(Operation *module) {
    return text_equals(op_default_dialect(module), text_of("builtin"));
}

/* An attribute starts with a pointer to what all of its kind share. */
static bool has_name_at(Uniqued attribute, size_t word, const char *name) {
    return text_equals(*(const Text *)(*(const void *const *const *)attribute + word),
                       text_of(name));
}

bool attribute_is(Uniqued attribute, const char *name) {
    return attribute && layout.attribute_name_word &&
           has_name_at(attribute, layout.attribute_name_word, name);
}

/* The name comes last. Words before it may be unset, and hold anything. */
static void find_attribute_name(void *context) {
    const Operation *module = context;
    for (size_t word = LAST_NAME_WORD; word && !layout.attribute_name_word; word--)
        if (has_name_at(module->location, word, "builtin.unknown_loc") &&
            has_name_at(module->attributes, word, "builtin.dictionary"))
            layout.attribute_name_word = word;
}

void read_value_range(const void *source, uint32_t index, ValueList *out) {
    const Range *range = source;
    if (HAS(valueInRange) && index < range->count)
        LIST_ADD(*out,
                 CALL(valueInRange, ValueRef, (void *const *, ptrdiff_t))(&range->base, index));
}

void layout_measure_regions(Operation *op) {
    const char *first = (const char *)op_region(op, 0);
    for (size_t size = sizeof(Region); size <= sizeof(Region) + MOST_UNKNOWN_BYTES;
         size += sizeof(void *)) {
        if (((const Region *)(first + size))->owner == op) {
            layout.next_region = size;
            return;
        }
    }
    guard_crash();
}

/* The list of an empty block's ops is a ring of one. */
static bool measure_block(const Block *empty) {
    for (size_t offset = sizeof(Block); empty && offset <= sizeof(Block) + MOST_UNKNOWN_BYTES;
         offset += sizeof(void *)) {
        layout.block_body = offset;
        if (block_body(empty)->ops.next == &block_body(empty)->ops)
            return true;
    }
    return false;
}

/* Whether all that the op holds points back to it. It may crash if the layout is another. */
static bool op_fits(Operation *op) {
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        if (operands_of(op)->items[i].owner != op)
            return false;
    const Operand *successors = (const Operand *)(op_properties(op) + op->property_words);
    for (uint32_t i = 0; i < op->successor_count; i++)
        if (successors[i].owner != op)
            return false;
    for (uint32_t i = 0; i < op->region_count; i++)
        if (op_region(op, i)->owner != op)
            return false;
    for (uint32_t i = 0; i < op->result_count; i++)
        if (value_op(op_result(op, i)) != op)
            return false;
    return true;
}

static bool tree_fits(Operation *op, int *budget) {
    --*budget;
    if (!op_fits(op))
        return false;
    EACH_BLOCK (block, op) {
        for (uint32_t i = 0; i < block_argument_count(block); i++) {
            const Argument *argument = block_argument(block, i);
            if (value_op(argument) || argument->owner != block || argument->index != i)
                return false;
        }
        for (Operation *inner = NULL; *budget > 0 && (inner = block_next(block, inner));)
            if (inner->block != block || !tree_fits(inner, budget))
                return false;
        if (block_owner(block) != op)
            return false;
    }
    return true;
}

Operation *layout_new_module(void *context) {
    typedef struct {
        uintptr_t words[3];
    } NoName;
    Uniqued location = CALL(unknownLocation, Uniqued, (void *))(context);
    Operation *module = CALL(makeModule, Operation *, (Uniqued, NoName))(location, (NoName){{0}});
    return module->location == location ? module : NULL;
}

static void find_notes(void *module) {
    DiagnosticWords scratch = {.words = {0}};
    scratch.diagnostic.location = op_location(module);
    scratch.diagnostic.severity = WIRE_ERROR;
    void *note = CALL(attachNote, void *, (void *, uintptr_t, uintptr_t))(&scratch, 0, 0);
    for (size_t i = sizeof(Diagnostic) / sizeof(void *); i + 1 < G_N_ELEMENTS(scratch.words); i++) {
        if (scratch.words[i] && *scratch.words[i] == note) {
            layout.notes_have_count = scratch.words[i + 1] != scratch.words[i] + 1;
            layout.notes_word =
                !layout.notes_have_count || ((SmallVector *)&scratch.words[i])->count == 1 ? i : 0;
            return;
        }
    }
}

/* Finds an op's virtual functions with the help of a builtin.module, and tests them on it. */
static bool learn(void *context) {
    library.has_heard_block = false;
    Operation *module = layout_new_module(context);
    if (!module || module->region_count != 1 ||
        !measure_block(region_next(op_region(module, 0), NULL)) || !tree_fits(module, &(int){1}) ||
        !text_equals(kind_name(module->kind), text_of("builtin.module")))
        return false;
    /* The module's block was added from another object file than the one that has the hook. */
    library.abilities.hears_lists &= library.has_heard_block;
    if (!library.abilities.hears_lists)
        report_loss("rewrites outside a driver, clones, and changes behind a rewriter's back, as "
                    "the functions that keep its lists of ops are inlined or missing");
    layout.has_trait = library_slot(module->kind->table, SYMBOL_moduleHasTrait);
    /* A stripped program exports no inline method, but this class has the same slots. */
    if (layout.has_trait < 0 && HAS(unregisteredTable) &&
        library_is_alone(SYMBOL_unregisteredHasTrait))
        layout.has_trait =
            library_slot((void **)library.addresses[SYMBOL_unregisteredTable] + TABLE_HEADER,
                         SYMBOL_unregisteredHasTrait);
    layout.verify = library_slot(module->kind->table, SYMBOL_verifyModule);
    layout.verify_regions = library_slot(module->kind->table, SYMBOL_verifyModuleRegions);
    if (!op_has(module, WIRE_TRAIT_ISOLATED) || op_has(module, WIRE_TRAIT_TERMINATOR)) {
        layout.has_trait = -1;
        report_loss("the traits of ops");
    }
    layout.knows_assembly = guard_passes(is_builtin_default, module);
    guard_survives(find_attribute_name, module);
    if (!layout.attribute_name_word)
        report_loss("which distinct attributes are the same");
    if (HAS(attachNote))
        guard_survives(find_notes, module);
    if (!layout.notes_word)
        report_loss("the notes of diagnostics");
    return true;
}

static bool fits(Operation *op) {
    if (!op_fits(op) || (!layout.is_learnt && !learn(op_context(op))))
        return false;
    __atomic_store_n(&layout.is_learnt, true, __ATOMIC_RELEASE);
    return tree_fits(op, &(int){CHECKED_OPS});
}

void layout_distrust(const char *why) {
    g_autofree char *loss = g_strconcat("anything but passes, as ", why, NULL);
    report_loss(loss);
    layout.is_distrusted = true;
}

Operation *layout_approach(Operation *op) {
    static GMutex learning;
    bool learns = !layout.is_distrusted && !layout_is_trusted();
    if (learns) {
        g_mutex_lock(&learning);
        guard_install();
    }
    if (!layout.is_distrusted && !watched && !guard_passes(fits, op))
        layout_distrust("its ops are not laid out as irstep expects");
    if (learns)
        g_mutex_unlock(&learning);
    return layout.is_distrusted ? backend_stand_in() : op;
}
