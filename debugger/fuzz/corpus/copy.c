#include "debugger/fuzz/corpus/copy.h"

enum { MAX_TERM_BYTES = 4000 };

/* A use that comes before its definition. */
typedef struct {
    uint32_t user, index, original;
} LateUse;

struct Copy {
    IrTerms *from;
    IrBuilder *to;
    CopyRewriter rewriter;
    void *context;
    GHashTable *nodes, *terms;
    GArray *late_uses;
    GString *text;
    bool has_failed;
};

Copy *copy_new(const Ir *from, IrBuilder *to, CopyRewriter rewriter, void *context) {
    Copy *copy = g_new(Copy, 1);
    *copy = (Copy){.from = ir_terms(from),
                   .to = to,
                   .rewriter = rewriter,
                   .context = context,
                   .nodes = g_hash_table_new(NULL, NULL),
                   .terms = g_hash_table_new(NULL, NULL),
                   .late_uses = g_array_new(FALSE, FALSE, sizeof(LateUse)),
                   .text = g_string_new("")};
    return copy;
}

void copy_free(Copy *copy) {
    g_hash_table_unref(copy->nodes);
    g_hash_table_unref(copy->terms);
    g_array_unref(copy->late_uses);
    g_string_free(copy->text, TRUE);
    g_free(copy);
}

uint32_t copy_of(const Copy *copy, uint32_t node) {
    return GPOINTER_TO_UINT(g_hash_table_lookup(copy->nodes, GUINT_TO_POINTER(node)));
}

void copy_bind(Copy *copy, uint32_t value, uint32_t stand_in) {
    g_hash_table_insert(copy->nodes, GUINT_TO_POINTER(value), GUINT_TO_POINTER(stand_in));
}

static void spell_out(Copy *copy, uint32_t term) {
    copy->has_failed |= copy->text->len + ir_term_size(copy->from, term) > MAX_TERM_BYTES;
    IrSlice rest = copy->has_failed ? ir_slice("") : ir_term(copy->from, term);
    for (IrToken token; ir_token_next(&rest, &token);) {
        if (token.kind == WIRE_HOLE_ALIAS && token.second < term)
            spell_out(copy, token.second);
        else if (!token.kind)
            g_string_append_len(copy->text, token.text.data, (gssize)token.text.size);
    }
}

uint32_t copy_term(Copy *copy, uint32_t term, CopyRole role) {
    void *key = GSIZE_TO_POINTER(((gsize)term * COPY_ROLES) + role);
    uint32_t copied = GPOINTER_TO_UINT(g_hash_table_lookup(copy->terms, key));
    if (copied || !term)
        return copied;
    g_string_truncate(copy->text, 0);
    spell_out(copy, term);
    g_autofree char *rewritten = copy->rewriter && role != COPY_VERBATIM
                                     ? copy->rewriter(copy->context, copy->text->str, role)
                                     : NULL;
    copied = ir_builder_term(copy->to, rewritten ? rewritten : copy->text->str);
    g_hash_table_insert(copy->terms, key, GUINT_TO_POINTER(copied));
    return copied;
}

static uint32_t *copy_terms(Copy *copy, const uint32_t *terms, uint32_t count, CopyRole role) {
    uint32_t *copied = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        copied[i] = copy_term(copy, terms[i], role);
    return copied;
}

static IrNamedTerm *copy_named(Copy *copy, const IrNamedTerm *named, uint32_t count,
                               CopyRole role) {
    IrNamedTerm *copied = g_new(IrNamedTerm, count + 1);
    for (uint32_t i = 0; i < count; i++)
        copied[i] = (IrNamedTerm){copy_term(copy, named[i].name, COPY_VERBATIM),
                                  copy_term(copy, named[i].value, role)};
    return copied;
}

const IrForm *copy_form(Copy *copy, const IrForm *form) {
    CopyRole role = form->traits & WIRE_TRAIT_CONSTANT ? COPY_CONSTANT : COPY_ATTRIBUTE;
    g_autofree uint32_t *operands =
        copy_terms(copy, form->operand_types, form->operand_count, COPY_TYPE);
    g_autofree uint32_t *results =
        copy_terms(copy, form->result_types, form->result_count, COPY_TYPE);
    g_autofree uint32_t *references =
        copy_terms(copy, form->references, form->reference_count, COPY_VERBATIM);
    g_autofree IrNamedTerm *properties =
        copy_named(copy, form->properties, form->property_count, role);
    g_autofree IrNamedTerm *attributes =
        copy_named(copy, form->attributes, form->attribute_count, role);
    IrForm shape = *form;
    shape.operand_types = operands;
    shape.result_types = results;
    shape.references = references;
    shape.properties = properties;
    shape.attributes = attributes;
    shape.opaque_properties = copy_term(copy, form->opaque_properties, COPY_VERBATIM);
    return ir_builder_form(copy->to, &shape, NULL);
}

static uint32_t insert_op(Copy *copy, const IrOp *op, uint32_t block, uint32_t after,
                          GHashTable *left_out);

/* All of a region's blocks come first, so that a branch finds its successor. */
static void insert_region(Copy *copy, const IrOp *op, uint32_t region, GHashTable *left_out) {
    uint32_t last = 0;
    for (const IrBlock *block = op->regions[region].first; block; block = block->next) {
        g_autofree uint32_t *types = g_new(uint32_t, block->argument_count + 1);
        for (uint32_t i = 0; i < block->argument_count; i++)
            types[i] = copy_term(copy, block->arguments[i]->type, COPY_TYPE);
        last = ir_builder_insert_block(copy->to, copy_of(copy, op->node.id), region, last, types,
                                       block->argument_count);
        copy->has_failed |= !last;
        copy_bind(copy, block->node.id, last);
        for (uint32_t i = 0; i < block->argument_count; i++)
            copy_bind(copy, block->arguments[i]->node.id, last + 1 + i);
    }
    for (const IrBlock *block = op->regions[region].first; block; block = block->next) {
        last = 0;
        for (const IrOp *inner = block->first; inner && !copy->has_failed; inner = inner->next)
            if (!left_out || !g_hash_table_contains(left_out, inner))
                last = insert_op(copy, inner, copy_of(copy, block->node.id), last, left_out);
    }
}

static uint32_t insert_op(Copy *copy, const IrOp *op, uint32_t block, uint32_t after,
                          GHashTable *left_out) {
    uint32_t count = op->form->operand_count + op->form->successor_count;
    g_autofree uint32_t *refs = g_new(uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++)
        refs[i] = copy_of(copy, op->refs[i]);
    const IrForm *form = copy_form(copy, op->form);
    uint32_t node =
        form ? ir_builder_insert_op(copy->to, block, after, form, refs, (IrLocation){0}) : 0;
    copy->has_failed |= !node;
    for (uint32_t i = 0; i < count; i++)
        if (!refs[i])
            g_array_append_vals(copy->late_uses, &(LateUse){node, i, op->refs[i]}, 1);
    for (uint32_t i = 0; i <= op->form->result_count; i++)
        copy_bind(copy, op->node.id + i, node + i);
    for (uint32_t i = 0; i < op->form->region_count && !copy->has_failed; i++)
        insert_region(copy, op, i, left_out);
    return node;
}

static bool mend_use(Copy *copy, LateUse use) {
    const IrOp *user = ir_op(ir_builder_ir(copy->to), use.user);
    size_t count = (size_t)user->form->operand_count + user->form->successor_count;
    g_autofree uint32_t *refs = g_memdup2(user->refs, count * sizeof *refs);
    refs[use.index] = copy_of(copy, use.original);
    return refs[use.index] && ir_builder_update_op(copy->to, use.user, user->form, refs);
}

uint32_t copy_op(Copy *copy, const IrOp *op, uint32_t block, uint32_t after, GHashTable *left_out) {
    uint32_t node = insert_op(copy, op, block, after, left_out);
    for (guint i = 0; i < copy->late_uses->len && !copy->has_failed; i++)
        copy->has_failed = !mend_use(copy, g_array_index(copy->late_uses, LateUse, i));
    g_array_set_size(copy->late_uses, 0);
    return copy->has_failed ? 0 : node;
}
