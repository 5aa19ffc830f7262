/* The mutations of an op's attributes, and of its name. */
#include "debugger/fuzz/mutations/mutation.h"
#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

enum { DONOR_TRIES = 24 };

/* Other mutations keep these in step. */
static bool is_structural(const char *name) {
    static const char *const names[] = {"sym_name", "function_type", "operandSegmentSizes",
                                        "resultSegmentSizes", NULL};
    return g_strv_contains(names, name);
}

/* NULL if it has none. */
static const IrNamedTerm *some_entry(const Mutator *mutator, const IrForm *form) {
    guint index = chance_below(mutator->chance, form->property_count + form->attribute_count);
    if (index < form->property_count)
        return &form->properties[index];
    return form->attribute_count ? &form->attributes[index - form->property_count] : NULL;
}

/* A number, a word, or an affine expression's dimension or symbol. */
typedef struct {
    size_t start, length;
} Token;

static const char *const ALTERNATIVES[][3] = {{"floordiv", "ceildiv", "mod"},
                                              {"true", "false", "false"},
                                              {"+", "-", "+"},
                                              {">=", "==", ">="}};

static const char *const *alternatives_of(const char *word) {
    for (size_t i = 0; i < G_N_ELEMENTS(ALTERNATIVES); i++)
        for (size_t k = 0; k < G_N_ELEMENTS(*ALTERNATIVES); k++)
            if (g_str_equal(word, ALTERNATIVES[i][k]))
                return ALTERNATIVES[i];
    return NULL;
}

static GArray *find_tokens(const char *text) {
    static GRegex *regex;
    if (g_once_init_enter(&regex))
        g_once_init_leave(
            &regex,
            g_regex_new("(?<![\\w.])(-?\\d+|[ds]\\d+|floordiv|ceildiv|mod|true|false)(?![\\w.])"
                        "|(?<= )([-+]|[>=]=)(?= )|(?<=\\[| )\\?",
                        G_REGEX_RAW, 0, NULL));
    /* What stands before the arrow of a map only declares its names. */
    const char *arrow = g_str_has_prefix(text, "affine_map<") ? strstr(text, "->") : NULL;
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match_full(regex, text, -1, arrow ? (int)(arrow - text) : 0, 0, &match, NULL);
    for (int start, end;
         g_match_info_matches(match) && g_match_info_fetch_pos(match, 0, &start, &end);
         g_match_info_next(match, NULL))
        g_array_append_vals(tokens, &(Token){(size_t)start, (size_t)(end - start)}, 1);
    return tokens;
}

static char *other_number(GRand *chance, const char *old) {
    static const gint64 usual[] = {0, 0, 0, 1, 1, 1, -1, -1, 2, 2, 3, 4, 5, 7, 8, 9, 64, -2, -4};
    static const gint64 huge[] = {G_MAXINT64, G_MININT64, G_MAXINT32, (gint64)G_MAXUINT32 + 1};
    gint64 number = CLAMP(g_ascii_strtoll(old, NULL, 10), G_MININT32, G_MAXINT32);
    const gint64 near[] = {number + 1, number - 1, number * 2, -number};
    number = chance_of(chance, 6)    ? CHANCE_AMONG(chance, huge)
             : chance_of(chance, 35) ? CHANCE_AMONG(chance, near)
                                     : CHANCE_AMONG(chance, usual);
    return g_strdup_printf("%" G_GINT64_FORMAT, number);
}

static char *other_token(GRand *chance, const char *old) {
    const char *const *alternatives = alternatives_of(old);
    if (alternatives)
        return g_strdup(alternatives[chance_below(chance, G_N_ELEMENTS(*ALTERNATIVES))]);
    g_autofree char *number = other_number(chance, old);
    if (*old != 'd' && *old != 's')
        return g_steal_pointer(&number);
    static const char *const operators[] = {"+", "*", "floordiv", "ceildiv", "mod"};
    if (chance_of(chance, 40))
        return chance_of(chance, 50) ? g_steal_pointer(&number)
                                     : g_strdup_printf("d%u", chance_below(chance, 3));
    return g_strdup_printf("(%s %s %s)", old, CHANCE_AMONG(chance, operators), number);
}

static void overwrite(GString *text, Token token, const char *word) {
    g_string_erase(text, (gssize)token.start, (gssize)token.length);
    g_string_insert(text, (gssize)token.start, word);
}

char *mutator_change_token(const Mutator *mutator, const char *text) {
    g_autoptr(GArray) tokens = find_tokens(text);
    if (!tokens->len)
        return NULL;
    guint index = chance_below(mutator->chance, tokens->len);
    Token token = g_array_index(tokens, Token, index);
    g_autofree char *old = g_strndup(text + token.start, token.length);
    GString *changed = g_string_new(text);
    if (index + 1 < tokens->len && chance_of(mutator->chance, 30)) {
        Token next = g_array_index(tokens, Token, index + 1);
        g_autofree char *other = g_strndup(text + next.start, next.length);
        overwrite(changed, next, old);
        overwrite(changed, token, other);
    } else {
        g_autofree char *other = other_token(mutator->chance, old);
        overwrite(changed, token, other);
    }
    return g_string_free(changed, FALSE);
}

bool mutate_number(Mutator *mutator, const IrOp *op) {
    const IrNamedTerm *entry = some_entry(mutator, op->form);
    if (!entry || is_structural(mutator_text(mutator, entry->name)))
        return false;
    const char *old = mutator_text(mutator, entry->value);
    g_autofree char *text = mutator_change_token(mutator, old);
    return text && !g_str_equal(text, old) &&
           ir_rewrite_set_attribute(mutator->draft->builder, op->node.id,
                                    mutator_text(mutator, entry->name), text);
}

/* Of the constant itself, or of one that the op uses. */
bool mutate_literal(Mutator *mutator, const IrOp *op) {
    if (op->form->operand_count) {
        guint index = chance_below(mutator->chance, op->form->operand_count);
        op = ir_value_op(ir_value(mutator->draft->ir, op->refs[index]));
    }
    const IrNamedTerm *entry = op ? some_entry(mutator, op->form) : NULL;
    if (!entry || !ir_op_has(op, WIRE_TRAIT_CONSTANT) || op->form->result_count != 1)
        return false;
    const char *old = mutator_text(mutator, entry->value);
    const char *colon = ir_list_find(old, ":");
    const char *type = alternatives_of(old) ? "i1" : colon + strspn(colon, ": ");
    g_autofree char *text = type_make_literal(type, mutator->chance);
    return text && ir_rewrite_set_attribute(mutator->draft->builder, op->node.id,
                                            mutator_text(mutator, entry->name), text);
}

/* From another op of its kind, which may have one that this lacks; or from any op, by name. */
bool mutate_borrow_attribute(Mutator *mutator, const IrOp *op) {
    const OpKind *kind = g_hash_table_lookup(mutator->corpus->kinds_named, op->form->name);
    for (int i = 0; kind && !ir_op_has(op, WIRE_TRAIT_CONSTANT) && i < DONOR_TRIES; i++) {
        const IrOp *donor =
            i % 2 ? mutator_donor(mutator, op) : chance_pick(mutator->chance, kind->examples);
        const IrNamedTerm *entry = donor ? some_entry(mutator, donor->form) : NULL;
        const char *name = entry ? mutator_corpus_text(mutator, entry->name) : NULL;
        if (!name || is_structural(name))
            continue;
        const char *value = mutator_corpus_text(mutator, entry->value);
        g_autofree char *old = ir_attribute_text(mutator->draft->terms, op, name);
        if ((old || i % 2 == 0) && *value != '@' && g_strcmp0(old, value) != 0)
            return ir_rewrite_set_attribute(mutator->draft->builder, op->node.id, name, value);
    }
    return false;
}

static const char *type_at(IrTerms *terms, const IrForm *form, uint32_t index) {
    return ir_term_start(terms, index < form->operand_count
                                    ? form->operand_types[index]
                                    : form->result_types[index - form->operand_count]);
}

/* Both have types of the same sorts, and the same ones among them are equal. */
static bool has_like_signature(const Mutator *mutator, const IrForm *ours, const IrForm *theirs) {
    if (ours->operand_count != theirs->operand_count ||
        ours->result_count != theirs->result_count || ours->region_count != theirs->region_count ||
        ours->successor_count != theirs->successor_count || theirs->reference_count ||
        ((ours->traits ^ theirs->traits) & (WIRE_TRAIT_TERMINATOR | WIRE_TRAIT_CONSTANT)))
        return false;
    IrTerms *our_terms = mutator->draft->terms;
    IrTerms *their_terms = ir_terms(mutator->corpus->ir);
    for (uint32_t i = 0; i < ours->operand_count + ours->result_count; i++) {
        const char *our = type_at(our_terms, ours, i);
        const char *their = type_at(their_terms, theirs, i);
        g_auto(TypeParts) parts;
        type_split(&parts, our);
        if ((!types_are_alike(our, their) && !types_are_alike(parts.element, their)) ||
            g_str_equal(our, type_at(our_terms, ours, 0)) !=
                g_str_equal(their, type_at(their_terms, theirs, 0)))
            return false;
    }
    return true;
}

/* Another op in its place, with the same operands, results and regions. */
bool mutate_kind(Mutator *mutator, const IrOp *op) {
    const IrForm *ours = op->form;
    if (*ours->symbol || ir_op_has(op, WIRE_TRAIT_CONSTANT | WIRE_TRAIT_TERMINATOR))
        return false;
    for (int i = 0; i < DONOR_TRIES; i++) {
        const IrOp *donor = mutator_donor(mutator, op);
        if (!donor || g_str_equal(donor->form->name, ours->name) ||
            corpus_hides_body(mutator->corpus, donor) ||
            !has_like_signature(mutator, ours, donor->form))
            continue;
        IrBuilder *builder = mutator->draft->builder;
        g_autoptr(Copy) copy = copy_new(mutator->corpus->ir, builder, NULL, NULL);
        IrForm shape = *copy_form(copy, donor->form);
        shape.operand_types = ours->operand_types;
        shape.result_types = ours->result_types;
        return ir_builder_update_op(builder, op->node.id, ir_builder_form(builder, &shape, NULL),
                                    op->refs);
    }
    return false;
}
