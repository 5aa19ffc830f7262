#include "history/ask/canon.h"

#include <xxhash.h>

struct HistoryCanon {
    IrTerms *terms;
    bool by_syntax;
    GHashTable *nodes;
    GArray *hashes; /* uint64_t, of terms 0 to its length - 1 */
    GHashTable *form_hashes;
    GString *out;
};

HistoryCanon *history_canon_new(IrTerms *terms, bool by_syntax) {
    HistoryCanon *canon = g_new(HistoryCanon, 1);
    *canon = (HistoryCanon){.terms = terms,
                            .by_syntax = by_syntax,
                            .nodes = g_hash_table_new(NULL, NULL),
                            .hashes = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                            .form_hashes = g_hash_table_new_full(NULL, NULL, NULL, g_free),
                            .out = g_string_new("")};
    return canon;
}

void history_canon_free(HistoryCanon *canon) {
    g_hash_table_unref(canon->nodes);
    g_array_unref(canon->hashes);
    g_hash_table_unref(canon->form_hashes);
    g_string_free(canon->out, TRUE);
    g_free(canon);
}

void history_canon_restart(HistoryCanon *canon) {
    g_hash_table_remove_all(canon->nodes);
}

static uint64_t mix(uint64_t hash, uint64_t number) {
    return XXH3_64bits_withSeed(&number, sizeof number, hash);
}

static uint64_t mix_text(uint64_t hash, IrSlice text) {
    return XXH3_64bits_withSeed(text.data, text.size, hash);
}

/* A location that is an attribute's value counts no more than an op's own. `depth` is that of the
 * parentheses of one, and goes on from the term's earlier text. */
static uint64_t mix_without_locations(uint64_t hash, IrSlice text, unsigned *depth) {
    static const char START[] = "loc(";
    if (!*depth && !memmem(text.data, text.size, START, strlen(START)))
        return mix_text(hash, text);
    bool is_quoted = false;
    bool is_escaped = false;
    const char *data = (const char *)text.data;
    for (size_t at = 0; at < text.size; at++) {
        if (!*depth)
            hash = mix(hash, (uint8_t)data[at]);
        bool opens = data[at] == '(' && at >= 3 && !memcmp(data + at - 3, START, 3) &&
                     (at == 3 || !(g_ascii_isalnum(data[at - 4]) || strchr("_.", data[at - 4])));
        if (!is_quoted && (opens || *depth))
            *depth += (data[at] == '(') - (data[at] == ')');
        is_quoted ^= data[at] == '"' && !is_escaped;
        is_escaped = data[at] == '\\' && !is_escaped;
    }
    return hash;
}

/* A term's holes name earlier terms only, so hashing in order needs no recursion. */
uint64_t history_canon_term(HistoryCanon *canon, uint32_t term) {
    GArray *hashes = canon->hashes;
    term = term <= ir_terms_count(canon->terms) ? term : 0;
    while (hashes->len <= term) {
        uint64_t hash = 0;
        unsigned depth = 0;
        IrSlice rest = ir_term(canon->terms, hashes->len);
        for (IrToken token; ir_token_next(&rest, &token);) {
            if (!token.kind)
                hash = mix_without_locations(hash, token.text, &depth);
            else if (!depth && token.second < hashes->len)
                hash = mix(hash, g_array_index(hashes, uint64_t, token.second));
        }
        g_array_append_val(hashes, hash);
    }
    return g_array_index(hashes, uint64_t, term);
}

static uint64_t mix_terms(HistoryCanon *canon, uint64_t hash, const uint32_t *terms,
                          uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        hash = mix(hash, history_canon_term(canon, terms[i]));
    return mix(hash, count);
}

static uint64_t mix_entries(HistoryCanon *canon, uint64_t hash, const IrNamedTerm *entries,
                            uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        hash = mix_terms(canon, hash, (uint32_t[]){entries[i].name, entries[i].value}, 2);
    return hash;
}

static uint64_t mix_syntax(HistoryCanon *canon, uint64_t hash, const IrForm *form) {
    for (uint32_t i = 0; i < form->syntax_length; i++) {
        const IrToken *token = &form->syntax[i];
        if (!token->kind)
            hash = mix_text(hash, token->text);
        else if (token->kind == WIRE_HOLE_TYPE || token->kind == WIRE_HOLE_ATTRIBUTE ||
                 token->kind == WIRE_HOLE_SYMBOL)
            hash = mix(hash, history_canon_term(canon, token->first));
    }
    return hash;
}

uint64_t history_canon_form(HistoryCanon *canon, const IrForm *form) {
    uint64_t *cached = g_hash_table_lookup(canon->form_hashes, form);
    if (!cached) {
        uint64_t hash = mix(mix_text(0, ir_slice(form->name)), form->region_count);
        hash = mix_terms(canon, hash, form->operand_types, form->operand_count);
        hash = mix_terms(canon, hash, form->result_types, form->result_count);
        hash = mix_terms(canon, hash, &form->opaque_properties, 1);
        hash = mix_entries(canon, hash, form->properties, form->property_count);
        hash = mix_entries(canon, hash, form->attributes, form->attribute_count);
        hash = canon->by_syntax ? mix_syntax(canon, hash, form) : hash;
        cached = g_memdup2(&hash, sizeof hash);
        g_hash_table_insert(canon->form_hashes, (void *)form, cached);
    }
    return *cached;
}

static void put_node(HistoryCanon *canon, uint32_t node) {
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(canon->nodes, GUINT_TO_POINTER(node)));
    if (node && !number) {
        number = g_hash_table_size(canon->nodes) + 1;
        g_hash_table_insert(canon->nodes, GUINT_TO_POINTER(node), GUINT_TO_POINTER(number));
    }
    ir_write(canon->out, number);
}

static void put_nodes(HistoryCanon *canon, const uint32_t *nodes, uint32_t count) {
    ir_write(canon->out, count);
    for (uint32_t i = 0; i < count; i++)
        put_node(canon, nodes[i]);
}

static void put_state(HistoryCanon *canon, const IrForm *form, uint32_t flags, const uint32_t *refs,
                      uint32_t count) {
    ir_write(canon->out, history_canon_form(canon, form));
    ir_write(canon->out, flags & (WIRE_OP_REPLACED | WIRE_OP_ERASED));
    put_nodes(canon, refs, count);
}

const GString *history_canon_op(HistoryCanon *canon, const IrOp *op) {
    const IrForm *form = op->form;
    g_string_truncate(canon->out, 0);
    put_node(canon, op->node.id);
    put_node(canon, op->block ? op->block->node.id : 0);
    put_state(canon, form, op->flags, op->refs, form->operand_count + form->successor_count);
    for (uint32_t i = 0; i < form->result_count; i++)
        put_node(canon, op->results[i].node.id);
    for (uint32_t region = 0; region < form->region_count; region++) {
        for (const IrBlock *block = op->regions[region].first; block; block = block->next) {
            put_node(canon, block->node.id);
            ir_write(canon->out, block->argument_count);
            for (uint32_t i = 0; i < block->argument_count; i++) {
                put_node(canon, block->arguments[i]->node.id);
                ir_write(canon->out, history_canon_term(canon, block->arguments[i]->type));
            }
        }
        put_node(canon, 0);
    }
    return canon->out;
}

static bool put_edit(void *context, int64_t step, const IrEdit *edit) {
    (void)step;
    HistoryCanon *canon = context;
    const IrEditKind *kind = ir_edit_kind(edit->kind);
    if (!ir_edit_is_change(edit->kind))
        return true;
    ir_write(canon->out, edit->kind);
    put_node(canon, edit->node);
    if (kind->has_place)
        put_nodes(canon, (uint32_t[]){edit->parent, edit->after}, 2);
    if (kind->has_place && kind->edits_block)
        ir_write(canon->out, edit->region);
    if (edit->kind == WIRE_EDIT_OP_OPERAND) {
        ir_write(canon->out, edit->operand);
        put_node(canon, edit->value);
    }
    if (edit->kind == WIRE_EDIT_OP_MOVE)
        put_node(canon, edit->last);
    const IrForm *form = kind->has_state ? ir_form(canon->terms, edit->form) : NULL;
    if (form)
        put_state(canon, form, edit->flags, edit->refs,
                  edit->operand_count + edit->successor_count);
    for (uint32_t i = 0; (kind->has_arguments || kind->has_results) && i < edit->value_count; i++) {
        put_node(canon, edit->values[i].node);
        ir_write(canon->out,
                 kind->has_arguments ? history_canon_term(canon, edit->values[i].type) : 0);
    }
    put_node(canon, 0);
    return true;
}

const GString *history_canon_step(HistoryCanon *canon, HistoryCursor *cursor, int64_t step) {
    g_string_truncate(canon->out, 0);
    history_scan_edits(cursor, step, step, put_edit, canon);
    return canon->out;
}
