/* The parts of a form that take MLIR's printer. */
#include "probe/patched/print/terms.h"

typedef struct {
    Operation *op;
    Uniqued properties;
    bool is_pure;
} Subject;

static void read_properties(void *context) {
    Subject *subject = context;
    subject->properties = CALL(propertiesOf, Uniqued, (Operation *))(subject->op);
}

static void read_effects(void *context) {
    Subject *subject = context;
    subject->is_pure = CALL(isEffectFree, bool, (Operation *))(subject->op);
}

static void put_entries(const Dictionary *dictionary, GString *syntax, Description *out) {
    BYTES_PUT(&out->attributes, dictionary->entry_count);
    bytes_append(&out->attributes, bytes_text(&dictionary->entries));
    LIST_EACH (name, dictionary->symbol_names)
        LIST_ADD(out->references, name);
    if (dictionary->symbol.size)
        out->symbol = dictionary->symbol;
    for (size_t i = 0; syntax && i < dictionary->long_values.count; i++)
        replace_by_hole(syntax, dictionary->long_values.items[i].text,
                        dictionary->long_values.items[i].term);
}

void op_describe(Terms *terms, Mirror *mirror G_GNUC_UNUSED, Operation *op,
                 bool is_sound G_GNUC_UNUSED, bool is_printable, Description *out) {
    out->has_flat_properties = true;
    if (op == backend_stand_in()) {
        out->traits = WIRE_TRAIT_TEXT_ONLY | WIRE_TRAIT_CUSTOM_SYNTAX;
        BYTES_PUT(&out->attributes, 0, 0, 0, 0);
        bytes_append(&out->syntax, text_of(" // irstep cannot read the IR of this MLIR"));
        return;
    }
    Subject subject = {.op = op};
    if (op->property_words && !guard_survives(read_properties, &subject))
        report_loss("properties that MLIR could not print");
    if (is_printable && !op->region_count && HAS(isEffectFree))
        guard_survives(read_effects, &subject);
    const Dictionary *properties = spelling_dictionary(terms, subject.properties);
    const Dictionary *attributes = spelling_dictionary(terms, op->attributes);
    g_autoptr(GString) syntax = is_printable ? syntax_of(op, terms->module) : NULL;
    out->traits = (syntax ? WIRE_TRAIT_CUSTOM_SYNTAX : 0) |
                  (subject.is_pure ? WIRE_TRAIT_NO_MEMORY_EFFECT : 0);
    if (op->region_count && layout.knows_assembly)
        out->default_dialect = channel_term(terms->channel, op_default_dialect(op));
    BYTES_PUT(&out->attributes, 0);
    put_entries(properties, syntax, out);
    put_entries(attributes, syntax, out);
    BYTES_PUT(&out->attributes, properties->references.count + attributes->references.count);
    for (int i = 0; i < 2; i++)
        LIST_EACH (reference, (i ? attributes : properties)->references)
            BYTES_PUT(&out->attributes, reference);
    if (!syntax)
        return;
    /* The aliases of its types have to be known by now. */
    for (uint32_t i = 0; i < op_operand_count(op); i++)
        terms_type(terms, value_type(op_operand(op, i)));
    for (uint32_t i = 0; i < op->result_count; i++)
        terms_type(terms, value_type(op_result(op, i)));
    spelling_abbreviate(terms, syntax);
    bytes_append(&out->syntax, text_at(syntax->str, syntax->len));
}

typedef struct {
    Interface assembly;
    Bytes *name;
} Naming;

static void take_name(Bytes *out, ValueRef result G_GNUC_UNUSED, Text name) {
    out->count = 0;
    bytes_append(out, name);
}

/* getAsmResultNames is the first method. */
static void ask_name(void *context) {
    const Naming *naming = context;
    void *const *methods = naming->assembly.methods;
    ((void (*)(void *const *, Operation *, FunctionRef))methods[0])(
        methods, naming->assembly.op, (FunctionRef){(void *)take_name, naming->name});
}

void op_suggest_name(Operation *op, Bytes *out) {
    if (!layout.knows_assembly)
        return;
    Naming naming = {interface_of(op, SYMBOL_assemblyInterface), out};
    if (naming.assembly.methods)
        guard_survives(ask_name, &naming);
}
