#include "debugger/execute/scalable.h"

#include "debugger/execute/guards.h"
#include "ir/builder/rewrite.h"

#include <inttypes.h>

#define VECTOR "vector<"

/* Of a type, or of an attribute that has types in it. */
static uint32_t fix_term(Emitter *emitter, uint32_t term) {
    g_autofree char *text = op_term_text(emitter->ir, term);
    g_autoptr(GString) fixed = g_string_new("");
    const char *rest = text;
    for (const char *at = text; (at = strstr(at, VECTOR)); at++) {
        ValueType type = value_type_read(at);
        if (!type.scalable)
            continue;
        at += strlen(VECTOR);
        g_string_append_len(fixed, rest, at - rest);
        for (unsigned i = 0; i < type.rank; i++)
            g_string_append_printf(fixed, "%" PRId64 "x", type.sizes[i]);
        rest = at + strspn(at, G_CSET_DIGITS "[]x");
    }
    return rest == text ? term
                        : ir_builder_term(emitter->builder, g_string_append(fixed, rest)->str);
}

static void fix_value(Emitter *emitter, const IrValue *value) {
    uint32_t type = fix_term(emitter, value->type);
    if (type != value->type)
        ir_rewrite_set_type(emitter->builder, value->node.id, type);
}

static void fix_types(Emitter *emitter, const IrOp *op) {
    for (uint32_t i = 0; i < op->form->result_count; i++)
        fix_value(emitter, &op->results[i]);
    for (uint32_t i = 0; i < op->form->region_count; i++)
        for (const IrBlock *block = op->regions[i].first; block; block = block->next)
            for (uint32_t k = 0; k < block->argument_count; k++)
                fix_value(emitter, block->arguments[k]);
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++) {
        uint32_t value = fix_term(emitter, each->value);
        if (value != each->value)
            ir_rewrite_set_attribute(emitter->builder, op->node.id,
                                     ir_term_start(ir_terms(emitter->ir), each->name),
                                     emit_keep(emitter, op_term_text(emitter->ir, value)));
    }
}

void scalable_fix(Emitter *emitter) {
    const IrOp *module = emitter->module;
    for (const IrOp *op = module, *next; op; op = next) {
        next = ir_op_walk(module, op);
        const DialectRow *row = NULL;
        while ((row = dialect_next_row(emitter->ir, op, row)) && !row->scale) {
        }
        if (!row)
            continue;
        emit_before(emitter, op);
        row->scale(&(Guard){emitter, emitter->ir, .op = op});
    }
    for (const IrOp *op = module; op; op = ir_op_walk(module, op))
        fix_types(emitter, op);
}
