#include "debugger/execute/unknown.h"

#include "debugger/execute/dialect.h"

bool unknown_is_call(const IrOp *op) {
    const IrForm *form = op->form;
    return ir_op_has(op, WIRE_TRAIT_UNREGISTERED) && !dialect_of(form->name) && op->next &&
           !form->region_count && !form->successor_count && !form->reference_count &&
           !*form->symbol;
}

GPtrArray *unknown_signature(const Ir *ir, const IrOp *op) {
    GPtrArray *types = g_ptr_array_new_with_free_func(g_free);
    for (uint32_t i = 0; i < op->form->operand_count; i++)
        g_ptr_array_add(types, op_term_text(ir, op->form->operand_types[i]));
    for (uint32_t i = 0; i < op->form->result_count; i++)
        g_ptr_array_add(types, op_term_text(ir, op->form->result_types[i]));
    return types;
}

char *unknown_callee(const Ir *ir, const IrOp *op) {
    g_autoptr(GString) all = g_string_new(op->form->name);
    g_string_append_printf(all, " %u", op->form->operand_count);
    g_autoptr(GPtrArray) types = unknown_signature(ir, op);
    for (guint i = 0; i < types->len; i++)
        g_string_append_printf(all, " %s", (char *)types->pdata[i]);
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        g_autofree char *value = op_term_text(ir, each->value);
        g_string_append_printf(all, " %s = %s", ir_term_start(ir_terms(ir), each->name), value);
    }
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all->str, -1);
    return g_strconcat("irstep.op.", sum, NULL);
}
