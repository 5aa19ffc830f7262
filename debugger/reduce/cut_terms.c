/* The cuts on attributes and types, which the model holds as text. */
#include "debugger/reduce/cut.h"

#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

/* A dimension shrinks to 1, 2 or 4. A place's index is the old size times this, plus the exponent.
 */
enum { NEW_SIZES = 3 };

static const IrNamedTerm *entry_at(const IrForm *form, uint32_t index) {
    if (index < form->property_count)
        return &form->properties[index];
    index -= form->property_count;
    return index < form->attribute_count ? &form->attributes[index] : NULL;
}

static bool matches(const char *pattern, const char *text) {
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

/* Other cuts keep the first ones in step. Those that say "none" are mostly defaults, which come
 * back. */
static bool is_worth_a_try(const Draft *draft, const IrOp *op, uint32_t index) {
    static const char *const needed[] = {"sym_name", "function_type", "operandSegmentSizes",
                                         "callee", NULL};
    const IrNamedTerm *entry = entry_at(op->form, index);
    if (index >= op->form->property_count)
        return !cut_is_setting(draft, op, entry);
    return !(g_strv_contains(needed, ir_term_start(draft->terms, entry->name)) ||
             g_str_has_suffix(ir_term_start(draft->terms, entry->value), "<none>") ||
             ir_op_has(op, WIRE_TRAIT_CONSTANT));
}

static void list_attributes(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)table;
    for (uint32_t i = 0; entry_at(op->form, i); i++)
        if (is_worth_a_try(draft, op, i))
            cut_add_place(places, op, i);
}

static bool set_entry(Draft *draft, const IrOp *op, uint32_t index, const char *value) {
    const IrNamedTerm *entry = entry_at(op->form, index);
    return entry && ir_rewrite_set_attribute(draft->builder, op->node.id,
                                             ir_term_start(draft->terms, entry->name), value);
}

static bool erase_attribute(Draft *draft, const IrOp *op, uint32_t index) {
    return set_entry(draft, op, index, NULL);
}

static bool has_many_elements(const char *attribute) {
    return g_str_has_prefix(attribute, "dense<[") || g_str_has_prefix(attribute, "dense<\"") ||
           g_str_has_prefix(attribute, "dense_resource<") || g_str_has_prefix(attribute, "sparse<");
}

static char *splat_of(const char *attribute, int number) {
    const char *colon = ir_list_find(attribute, ":");
    return g_str_has_prefix(colon, ": ") ? draft_literal(colon + strlen(": "), number) : NULL;
}

/* The index is twice the entry's, plus the number to fill it with. */
static void list_elements(const Draft *draft, const IrOp *op, GHashTable *table, GArray *places) {
    (void)table;
    for (uint32_t i = 0; entry_at(op->form, i / 2); i++)
        if (has_many_elements(ir_term_start(draft->terms, entry_at(op->form, i / 2)->value)))
            cut_add_place(places, op, i);
}

static bool make_splat(Draft *draft, const IrOp *op, uint32_t code) {
    g_autofree char *old = ir_term_text(draft->terms, entry_at(op->form, code / 2)->value);
    g_autofree char *splat = has_many_elements(old) ? splat_of(old, (int)(code % 2)) : NULL;
    return splat && set_entry(draft, op, code / 2, splat);
}

static GRegex *dimension_regex(const char *size) {
    g_autofree char *pattern = g_strdup_printf("(?<=[<x[])%s(?=\\]?x)", size);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

static void add_sizes(const char *type, const GRegex *regex, GHashTable *sizes) {
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, type, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *digits = g_match_info_fetch(match, 0);
        g_hash_table_add(sizes, GUINT_TO_POINTER((guint)g_ascii_strtoull(digits, NULL, 10)));
    }
}

static GHashTable *find_sizes(const Draft *draft) {
    g_autoptr(GRegex) regex = dimension_regex("\\d{1,9}");
    GHashTable *sizes = g_hash_table_new(NULL, NULL);
    for (const IrOp *op = draft->root; op; op = ir_op_walk(draft->root, op)) {
        for (uint32_t i = 0; i < op->form->operand_count; i++)
            add_sizes(ir_term_start(draft->terms, op->form->operand_types[i]), regex, sizes);
        for (uint32_t i = 0; i < op->form->result_count; i++)
            add_sizes(ir_term_start(draft->terms, op->form->result_types[i]), regex, sizes);
    }
    return sizes;
}

static int compare_sizes(const void *left, const void *right) {
    return (left > right) - (left < right);
}

static void list_sizes(const Draft *draft, const IrOp *op, GHashTable *sizes, GArray *places) {
    if (op != draft->root)
        return;
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(sizes), compare_sizes);
    for (const GList *each = sorted; each; each = each->next)
        for (uint32_t exponent = NEW_SIZES; exponent-- > 0;)
            if (1U << exponent < GPOINTER_TO_UINT(each->data))
                cut_add_place(places, op, (GPOINTER_TO_UINT(each->data) * NEW_SIZES) + exponent);
}

typedef struct {
    Draft *draft;
    GRegex *dimension, *number;
    const char *size;
} Resize;

/* Sizes stand in attributes too: those of a slice, or a bound. */
static uint32_t resize_term(const Resize *resize, uint32_t term) {
    g_autofree char *old = ir_term_text(resize->draft->terms, term);
    bool is_numbers = g_str_has_prefix(old, "array<i64") || matches("^\\d+ : index$", old);
    g_autofree char *text = g_regex_replace_literal(is_numbers ? resize->number : resize->dimension,
                                                    old, -1, 0, resize->size, 0, NULL);
    if (!text || g_str_equal(text, old))
        return term;
    g_autofree char *splat = has_many_elements(text) ? splat_of(text, 1) : NULL;
    return ir_builder_term(resize->draft->builder, splat ? splat : text);
}

static uint32_t *resize_types(const Resize *resize, const uint32_t *types, uint32_t count) {
    uint32_t *resized = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        resized[i] = resize_term(resize, types[i]);
    return resized;
}

static bool resize_block(const Resize *resize, const IrBlock *block) {
    g_autofree IrEditValue *values = g_new(IrEditValue, block->argument_count + 1);
    for (uint32_t i = 0; i < block->argument_count; i++) {
        const IrValue *old = block->arguments[i];
        values[i] =
            (IrEditValue){old->node.id, resize_term(resize, old->type), ir_slice(old->name)};
    }
    return ir_builder_set_arguments(resize->draft->builder, block->node.id, values,
                                    block->argument_count);
}

static bool resize_op(const Resize *resize, const IrOp *op) {
    IrForm shape = *op->form;
    g_autofree uint32_t *operands = resize_types(resize, shape.operand_types, shape.operand_count);
    g_autofree uint32_t *results = resize_types(resize, shape.result_types, shape.result_count);
    g_autofree IrNamedTerm *entries =
        g_new(IrNamedTerm, shape.property_count + shape.attribute_count + 1);
    for (uint32_t i = 0; entry_at(op->form, i); i++) {
        entries[i] = *entry_at(op->form, i);
        entries[i].value = resize_term(resize, entries[i].value);
    }
    shape.operand_types = operands;
    shape.result_types = results;
    shape.properties = entries;
    shape.attributes = entries + shape.property_count;
    IrBuilder *builder = resize->draft->builder;
    bool done = ir_builder_update_op(builder, op->node.id, ir_builder_form(builder, &shape, NULL),
                                     op->refs);
    for (uint32_t i = 0; i < shape.region_count; i++)
        for (const IrBlock *block = op->regions[i].first; block; block = block->next)
            done = done && resize_block(resize, block);
    return done;
}

/* Dimensions of one size mostly have to agree, so they all change together. */
static bool resize_all(Draft *draft, const IrOp *root, uint32_t code) {
    g_autofree char *old = g_strdup_printf("%u", code / NEW_SIZES);
    g_autofree char *size = g_strdup_printf("%u", 1U << (code % NEW_SIZES));
    g_autofree char *word = g_strconcat("\\b", old, "\\b", NULL);
    g_autoptr(GRegex) dimension = dimension_regex(old);
    g_autoptr(GRegex) number = g_regex_new(word, G_REGEX_RAW, 0, NULL);
    Resize resize = {draft, dimension, number, size};
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (!resize_op(&resize, op))
            return false;
    return true;
}

const Cut cut_attributes = {"attributes", list_attributes, erase_attribute,
                            .flags = CUT_WEIGHTLESS};
const Cut cut_elements = {"constants", list_elements, make_splat, .flags = CUT_WEIGHTLESS};
const Cut cut_shapes = {"shapes", list_sizes, resize_all, find_sizes,
                        .flags = CUT_WEIGHTLESS | CUT_ALONE};
