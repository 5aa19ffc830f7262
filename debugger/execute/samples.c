#include "debugger/execute/samples.h"

Samples *samples_new(void) {
    Samples *samples = g_new(Samples, 1);
    samples->names = g_hash_table_new(g_str_hash, g_str_equal);
    emit_init(&samples->emitter, ir_builder_new());
    const IrOp *module = emit_symbol(&samples->emitter, "builtin.module", "", "");
    samples->emitter.module = module;
    return samples;
}

void samples_free(Samples *samples) {
    g_hash_table_unref(samples->names);
    emit_clear(&samples->emitter);
    g_free(samples);
}

/* NULL if no constant can have one of the types. */
static const char *join_types(Emitter *emitter, const Ir *ir, const uint32_t *terms,
                              uint32_t count) {
    const char *list = "";
    for (uint32_t i = 0; i < count; i++) {
        g_autofree char *text = op_term_text(ir, terms[i]);
        ValueType type;
        if (!value_type_parse(text, &type) || type.shape == VALUE_MEMREF ||
            value_type_count(&type) == VALUE_DYNAMIC)
            return NULL;
        list = emit_listed(emitter, list, text);
    }
    return list;
}

static const char *join_attributes(Emitter *emitter, const Ir *ir, const IrOp *op) {
    const char *list = "";
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        const char *name = ir_term_start(ir_terms(ir), each->name);
        g_autofree char *value = op_term_text(ir, each->value);
        list =
            emit_listed(emitter, list, *value ? emit_text(emitter, "%s = %s", name, value) : name);
    }
    return list;
}

const char *samples_add(Samples *samples, const Ir *ir, const IrOp *op) {
    Emitter *emitter = &samples->emitter;
    const IrForm *form = op->form;
    if (form->region_count || form->reference_count || !form->result_count)
        return NULL;
    const char *operands = join_types(emitter, ir, form->operand_types, form->operand_count);
    const char *results = join_types(emitter, ir, form->result_types, form->result_count);
    if (!operands || !results)
        return NULL;
    const char *attributes = join_attributes(emitter, ir, op);
    const char *key =
        emit_text(emitter, "%s {%s} : (%s) -> (%s)", form->name, attributes, operands, results);
    const char *name = g_hash_table_lookup(samples->names, key);
    if (name)
        return name;
    name = emit_text(emitter, "sample%u", g_hash_table_size(samples->names));
    g_hash_table_insert(samples->names, (char *)key, (char *)name);
    g_autoptr(GArray) values =
        emit_arguments(emit_function(emitter, name, operands, results, true));
    uint32_t result = emit_op(emitter, form->name, results, attributes, (const void *)values->data);
    g_array_set_size(values, 0);
    for (uint32_t i = 0; i < form->result_count; i++, result++)
        g_array_append_val(values, result);
    emit_op(emitter, "func.return", "", "", (const void *)values->data);
    return name;
}
