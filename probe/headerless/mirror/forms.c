#include "probe/headerless/mirror/forms.h"

#include "probe/headerless/library/channel.h"
#include "probe/headerless/library/library.h"
#include "probe/headerless/library/text.h"
#include "probe/headerless/mirror/syntax.h"

/* An op with more operands is printed each time. */
enum { MOST_SHARED_OPERANDS = 64 };

Forms *forms_new(void *context, Operation *module) {
    Forms forms = {context,
                   module,
                   spelling_new(module),
                   g_hash_table_new(NULL, NULL),
                   g_hash_table_new_full(NULL, NULL, NULL, g_free),
                   g_hash_table_new(NULL, NULL),
                   g_string_chunk_new(BUFSIZ)};
    return g_memdup2(&forms, sizeof forms);
}

void forms_free(Forms *forms) {
    spelling_free(forms->spelling);
    g_hash_table_unref(forms->by_content);
    g_hash_table_unref(forms->by_term);
    g_hash_table_unref(forms->traits);
    g_string_chunk_free(forms->names);
    g_free(forms);
}

typedef struct {
    const Operation *op;
    const Uniqued *operand_types;
    Uniqued properties;
    bool is_pure;
} Subject;

static void read_properties(void *context) {
    Subject *subject = context;
    subject->properties = CALL(propertiesOf, Uniqued, (const Operation *))(subject->op);
}

static void read_effects(void *context) {
    Subject *subject = context;
    subject->is_pure = CALL(isEffectFree, bool, (const Operation *))(subject->op);
}

static uint32_t traits_of(Forms *forms, const Operation *op) {
    void *known;
    if (!g_hash_table_lookup_extended(forms->traits, op->name, NULL, &known)) {
        known = GUINT_TO_POINTER(op_traits(op));
        g_hash_table_insert(forms->traits, op->name, known);
    }
    return GPOINTER_TO_UINT(known);
}

static uint64_t mix(uint64_t hash, uintptr_t word) {
    return (uintptr_t)key_of(NUMBERS(hash, word));
}

/* A printer names a value, so its text does not tell two equal ones apart. */
static uint64_t mix_repeats(uint64_t hash, const Use *uses, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t first = 0;
        while (uses[first].target != uses[i].target)
            first++;
        hash = (hash * MOST_SHARED_OPERANDS) + first + (hash >> 32);
    }
    return mix(hash, count);
}

static void *content_of(const Subject *subject, bool is_early) {
    const Operation *op = subject->op;
    Operands operands = op_operands(op);
    uint64_t hash = (uintptr_t)key_of(NUMBERS((uintptr_t)op->name, (uintptr_t)op->attributes,
                                              (uintptr_t)subject->properties, is_early));
    hash = mix_repeats(mix_repeats(hash, operands.uses, operands.count), op_successors(op),
                       op->successor_count);
    for (uint32_t i = 0; i < operands.count; i++)
        hash = mix(hash, (uintptr_t)subject->operand_types[i]);
    for (uint32_t i = 0; i < op->result_count; i++)
        hash = mix(hash, (uintptr_t)value_type(op_result(op, i)));
    return GSIZE_TO_POINTER(hash);
}

static const char *constant_name(Forms *forms, const Operation *op) {
    const GString *text = text_of_op(op, NULL, NULL);
    if (!text || text->str[0] != '%' || g_ascii_isdigit(text->str[1]))
        return NULL;
    return g_string_chunk_insert_len(forms->names, text->str + 1,
                                     (gssize)strcspn(text->str + 1, " :,"));
}

static uint32_t intern(void *context G_GNUC_UNUSED, const char *name) {
    return channel_word(name);
}

static void take_dictionary(const Dictionary *dictionary, IrForm *form, GArray *references,
                            GString *syntax) {
    g_array_append_vals(references, dictionary->references->data, dictionary->references->len);
    form->symbol = dictionary->symbol ? dictionary->symbol : form->symbol;
    for (guint i = 0; syntax && i < dictionary->long_values->len; i++) {
        const LongValue *value = &g_array_index(dictionary->long_values, LongValue, i);
        replace_by_hole(syntax, value->text, value->term);
    }
}

/* Fills in the rest of `made`. */
static void describe(Forms *forms, const Subject *subject, GString *syntax, Form *made) {
    const Operation *op = subject->op;
    g_autofree char *name = g_strndup(op_name(op).data, op_name(op).size);
    IrForm form = {.name = name,
                   .traits = made->traits,
                   .operand_count = op_operands(op).count,
                   .result_count = op->result_count,
                   .successor_count = op->successor_count,
                   .region_count = op->region_count};
    g_autofree uint32_t *numbers =
        g_new(uint32_t, form.operand_count + form.result_count + form.region_count + 1);
    uint32_t *next = numbers;
    form.operand_types = next;
    for (uint32_t i = 0; i < form.operand_count; i++)
        *next++ = spelling_type(forms->spelling, subject->operand_types[i]);
    form.result_types = next;
    for (uint32_t i = 0; i < form.result_count; i++)
        *next++ = spelling_type(forms->spelling, value_type(op_result(op, i)));
    form.region_is_graph = next;
    for (uint32_t i = 0; i < form.region_count; i++)
        made->has_graph |= *next++ =
            HAS(hasDominance) && !CALL(hasDominance, bool, (Region *))(op_region(op, i));

    const Dictionary *properties = spelling_dictionary(forms->spelling, subject->properties);
    const Dictionary *attributes = spelling_dictionary(forms->spelling, op->attributes);
    g_autoptr(GArray) references = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    take_dictionary(properties, &form, references, syntax);
    take_dictionary(attributes, &form, references, syntax);
    form.properties = (const void *)properties->entries->data;
    form.property_count = properties->entries->len;
    form.attributes = (const void *)attributes->entries->data;
    form.attribute_count = attributes->entries->len;
    form.references = (const void *)references->data;
    form.reference_count = references->len;
    if (syntax)
        spelling_abbreviate(forms->spelling, syntax);
    g_autoptr(GString) bytes = g_string_new("");
    ir_form_write(bytes, &form, syntax ? ir_string_slice(syntax) : ir_slice(""), intern, NULL);
    made->term = channel_term(ir_string_slice(bytes));
    made->name = channel_word(name);
    made->symbol = channel_word(form.symbol);
    made->symbol_text = form.symbol;
    made->names_symbols = form.symbol || references->len;
}

static const Form *make(Forms *forms, Subject *subject, Form made, bool is_printable) {
    const Operation *op = subject->op;
    g_autoptr(GString) syntax = is_printable ? syntax_of(op, forms->module) : NULL;
    if (is_printable && !op->region_count && HAS(isEffectFree))
        survives(read_effects, subject);
    made.traits |= (syntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0) |
                   (subject->is_pure ? WIRE_TRAIT_NO_MEMORY_EFFECT : 0);
    describe(forms, subject, syntax, &made);
    void *key = GSIZE_TO_POINTER(((size_t)made.term * 2) + made.is_sound);
    Form *known = g_hash_table_lookup(forms->by_term, key);
    if (known)
        return known;
    if (syntax && (made.traits & WIRE_TRAIT_CONSTANT) && op->result_count == 1)
        made.result_name = constant_name(forms, op);
    known = g_memdup2(&made, sizeof made);
    g_hash_table_insert(forms->by_term, key, known);
    return known;
}

const Form *forms_of(Forms *forms, const Operation *op, const Uniqued *operand_types,
                     OpSituation situation) {
    Subject subject = {.op = op, .operand_types = operand_types};
    if (op->property_words)
        survives(read_properties, &subject);
    Form made = {.traits = traits_of(forms, op)};
    /* Until a conversion commits, a new terminator stands before the one that it replaces. */
    bool is_early = situation == SITUATION_CONVERTING && (made.traits & WIRE_TRAIT_TERMINATOR) &&
                    op->block && op->link.next != &block_body(op->block)->ops;
    bool is_shared = situation != SITUATION_DANGLING && !op->region_count &&
                     op_operands(op).count + op->successor_count <= MOST_SHARED_OPERANDS;
    void *content = is_shared ? content_of(&subject, is_early) : NULL;
    const Form *form = is_shared ? g_hash_table_lookup(forms->by_content, content) : NULL;
    if (form)
        return form;
    made.is_sound = situation != SITUATION_DANGLING && op_passes_own_checks(op, made.traits);
    form = make(forms, &subject, made, made.is_sound || is_early);
    if (is_shared && (made.is_sound || is_early))
        g_hash_table_insert(forms->by_content, content, (void *)form);
    return form;
}

const Form *forms_placeholder(void) {
    static Form made = {.traits = WIRE_TRAIT_TEXT_ONLY | WIRE_TRAIT_CUSTOM_SYNTAX,
                        .is_sound = true};
    IrForm form = {.name = "(unseen IR)", .traits = made.traits};
    g_autoptr(GString) bytes = g_string_new("");
    ir_form_write(bytes, &form, ir_slice(" // irstep cannot read the IR of this MLIR"), intern,
                  NULL);
    made.term = channel_term(ir_string_slice(bytes));
    made.name = channel_word(form.name);
    return &made;
}
