#include "debugger/execute/emit.h"

#include "ir/builder/rewrite.h"
#include "ir/builder/term_list.h"

void emit_init(Emitter *emitter, IrBuilder *builder) {
    *emitter = (Emitter){.builder = builder,
                         .ir = ir_builder_ir(builder),
                         .texts = g_string_chunk_new(1),
                         .symbols = g_hash_table_new(g_str_hash, g_str_equal)};
}

void emit_clear(Emitter *emitter) {
    g_clear_pointer(&emitter->builder, ir_builder_free);
    g_clear_pointer(&emitter->texts, g_string_chunk_free);
    g_clear_pointer(&emitter->symbols, g_hash_table_unref);
}

const char *emit_keep(Emitter *emitter, char *text) {
    const char *kept = g_string_chunk_insert_const(emitter->texts, text);
    g_free(text);
    return kept;
}

const char *emit_text(Emitter *emitter, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *made = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return emit_keep(emitter, made);
}

const char *emit_listed(Emitter *emitter, const char *list, const char *item) {
    return emit_text(emitter, "%s%s%s", list, *list ? ", " : "", item);
}

const char *emit_quoted(Emitter *emitter, const char *name) {
    GString *text = g_string_new("\"");
    for (; *name; name++)
        g_string_append_printf(text,
                               g_ascii_isalnum(*name) || strchr("._", *name) ? "%c" : "\\%02X",
                               (unsigned char)*name);
    return emit_keep(emitter, g_string_free(g_string_append_c(text, '"'), FALSE));
}

static uint32_t type_of(const Emitter *emitter, uint32_t value) {
    const IrValue *found = ir_referenced_value(emitter->ir, value);
    return found ? found->type : 0;
}

const char *emit_type_text(Emitter *emitter, uint32_t value) {
    return emit_keep(emitter, op_term_text(emitter->ir, type_of(emitter, value)));
}

ValueType emit_type(const Emitter *emitter, uint32_t value) {
    return op_term_type(emitter->ir, type_of(emitter, value));
}

const char *emit_type_like(Emitter *emitter, uint32_t value, const char *element) {
    ValueType type = emit_type(emitter, value);
    return emit_keep(emitter, value_type_text(&type, element));
}

void emit_before(Emitter *emitter, const IrOp *op) {
    emitter->block = op->block->node.id;
    emitter->after = op->previous ? op->previous->node.id : 0;
}

void emit_after(Emitter *emitter, const IrOp *op) {
    emitter->block = op->block->node.id;
    emitter->after = op->node.id;
}

void emit_at_start(Emitter *emitter, const IrBlock *block) {
    emitter->block = block->node.id;
    emitter->after = 0;
}

/* The terms (uint32_t) of a list. */
static GArray *terms_of(Emitter *emitter, const char *list) {
    g_autoptr(GPtrArray) items = ir_list_split(list, NULL);
    GArray *terms = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    for (guint i = 0; i < items->len; i++)
        g_array_append_vals(terms, &(uint32_t){ir_builder_term(emitter->builder, items->pdata[i])},
                            1);
    return terms;
}

/* MLIR's parser turns those that are the op's own into properties. */
static GArray *attributes_of(Emitter *emitter, const char *list) {
    g_autoptr(GPtrArray) items = ir_list_split(list, NULL);
    GArray *attributes = g_array_new(FALSE, FALSE, sizeof(IrNamedTerm));
    for (guint i = 0; i < items->len; i++) {
        g_auto(GStrv) sides = g_strsplit(items->pdata[i], " = ", 2);
        IrNamedTerm entry = {ir_builder_term(emitter->builder, sides[0]),
                             ir_builder_term(emitter->builder, sides[1] ? sides[1] : "")};
        g_array_append_val(attributes, entry);
    }
    return attributes;
}

static uint32_t insert(Emitter *emitter, IrForm shape, const char *results, const char *attributes,
                       const uint32_t *operands) {
    g_autoptr(GArray) operand_types = terms_of(emitter, "");
    for (; operands[shape.operand_count]; shape.operand_count++)
        g_array_append_vals(operand_types,
                            &(uint32_t){type_of(emitter, operands[shape.operand_count])}, 1);
    g_autoptr(GArray) result_types = terms_of(emitter, results);
    g_autoptr(GArray) named = attributes_of(emitter, attributes);
    shape.operand_types = (const void *)operand_types->data;
    shape.result_types = (const void *)result_types->data, shape.result_count = result_types->len;
    shape.attributes = (const void *)named->data, shape.attribute_count = named->len;
    return ir_builder_insert_op(emitter->builder, emitter->block, emitter->after,
                                ir_builder_form(emitter->builder, &shape, NULL), operands,
                                (IrLocation){0});
}

uint32_t emit_op(Emitter *emitter, const char *name, const char *results, const char *attributes,
                 const uint32_t *operands) {
    emitter->after = insert(emitter, (IrForm){.name = name}, results, attributes, operands);
    return emitter->after + 1;
}

const IrOp *emit_op_with_regions(Emitter *emitter, const char *name, const char *results,
                                 const char *attributes, const uint32_t *operands,
                                 uint32_t regions) {
    emitter->after = insert(emitter, (IrForm){.name = name, .region_count = regions}, results,
                            attributes, operands);
    return ir_op(emitter->ir, emitter->after);
}

const IrBlock *emit_block(Emitter *emitter, const IrOp *op, uint32_t region,
                          const char *arguments) {
    g_autoptr(GArray) types = terms_of(emitter, arguments);
    emitter->block = ir_builder_insert_block(emitter->builder, op->node.id, region, 0,
                                             (const void *)types->data, types->len);
    emitter->after = 0;
    return ir_block(emitter->ir, emitter->block);
}

void emit_replace(Emitter *emitter, const IrOp *op, uint32_t first) {
    for (uint32_t i = 0; i < op->form->result_count; i++)
        ir_rewrite_replace_uses(emitter->builder, op->results[i].node.id, first + i);
    ir_builder_erase_op(emitter->builder, op->node.id);
}

static const IrOp *add_symbol(Emitter *emitter, IrForm shape, const char *attributes,
                              const char *arguments) {
    Emitter top = *emitter;
    top.block = emitter->module ? op_body(emitter->module)->node.id : 0;
    top.after = 0;
    const IrOp *op = ir_op(emitter->ir, insert(&top, shape, "", attributes, (const uint32_t[]){0}));
    if (arguments)
        emit_block(emitter, op, 0, arguments);
    return op;
}

const IrOp *emit_symbol(Emitter *emitter, const char *name, const char *attributes,
                        const char *arguments) {
    return add_symbol(emitter, (IrForm){.name = name, .region_count = 1}, attributes, arguments);
}

const IrOp *emit_function(Emitter *emitter, const char *symbol, const char *arguments,
                          const char *results, bool has_body) {
    return add_symbol(emitter, (IrForm){.name = "func.func", .symbol = symbol, .region_count = 1},
                      emit_text(emitter, "sym_name = %s, function_type = (%s) -> (%s)%s",
                                emit_quoted(emitter, symbol), arguments, results,
                                has_body ? "" : ", sym_visibility = \"private\""),
                      has_body ? arguments : NULL);
}

GArray *emit_arguments(const IrOp *function) {
    GArray *values = g_array_new(TRUE, TRUE, sizeof(uint32_t));
    for (uint32_t i = 0; i < op_body(function)->argument_count; i++)
        g_array_append_val(values, op_body(function)->arguments[i]->node.id);
    return values;
}

bool emit_is_new(Emitter *emitter, const char *symbol) {
    return g_hash_table_add(emitter->symbols, g_string_chunk_insert_const(emitter->texts, symbol));
}

uint32_t emit_call(Emitter *emitter, const char *symbol, const char *results,
                   const uint32_t *operands) {
    return emit_op(emitter, "func.call", results,
                   emit_text(emitter, "callee = @%s", emit_quoted(emitter, symbol)), operands);
}

uint32_t emit_runtime_call(Emitter *emitter, const char *symbol, const char *results,
                           const uint32_t *operands) {
    if (emit_is_new(emitter, symbol)) {
        const char *types = "";
        for (const uint32_t *each = operands; *each; each++)
            types = emit_listed(emitter, types, emit_type_text(emitter, *each));
        emit_function(emitter, symbol, types, results, false);
    }
    return emit_call(emitter, symbol, results, operands);
}

uint32_t emit_cast(Emitter *emitter, uint32_t value, const char *type) {
    return g_str_equal(emit_type_text(emitter, value), type)
               ? value
               : EMIT(emitter, "builtin.unrealized_conversion_cast", type, "", value);
}
