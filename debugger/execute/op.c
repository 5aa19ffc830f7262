#include "debugger/execute/op.h"

#include "ir/builder/term_list.h"
#include "ir/print/print.h"

enum { MAX_TERM_BYTES = 4000 };

bool op_word_in(const char *word, const char *words) {
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

char *op_term_text(const Ir *ir, uint32_t term) {
    GString *text = g_string_new("");
    ir_print_term(ir_terms(ir), term, MAX_TERM_BYTES, true, text, NULL);
    return g_string_free(text, FALSE);
}

ValueType op_term_type(const Ir *ir, uint32_t term) {
    g_autofree char *text = op_term_text(ir, term);
    return value_type_read(text);
}

ValueType op_operand_type(const Ir *ir, const IrOp *op, uint32_t position) {
    return op_term_type(ir,
                        position < op->form->operand_count ? op->form->operand_types[position] : 0);
}

ValueType op_result_type(const Ir *ir, const IrOp *op, uint32_t position) {
    return op_term_type(ir,
                        position < op->form->result_count ? op->form->result_types[position] : 0);
}

const IrNamedTerm *op_attribute_at(const IrOp *op, uint32_t position) {
    const IrForm *form = op->form;
    if (position < form->property_count)
        return &form->properties[position];
    position -= form->property_count;
    return position < form->attribute_count ? &form->attributes[position] : NULL;
}

char *op_attribute(const Ir *ir, const IrOp *op, const char *name) {
    const IrNamedTerm *each;
    for (uint32_t i = 0; (each = op_attribute_at(op, i)); i++)
        if (g_str_equal(ir_term_start(ir_terms(ir), each->name), name))
            return op_term_text(ir, each->value);
    return NULL;
}

bool op_attribute_has(const Ir *ir, const IrOp *op, const char *name, const char *part) {
    g_autofree char *text = op_attribute(ir, op, name);
    return text && strstr(text, part);
}

static GPtrArray *split_after(const char *text, const char *opening) {
    const char *start = text ? strstr(text, opening) : NULL;
    return ir_list_split(start ? start + strlen(opening) : "", NULL);
}

GPtrArray *op_split_list(const char *text) {
    return split_after(text, "[");
}

GPtrArray *op_map_results(const char *map) {
    return split_after(map, "-> (");
}

int op_map_dimension(const char *result) {
    guint64 number = 0;
    return *result == 'd' && g_ascii_string_to_unsigned(result + 1, 10, 0, G_MAXINT, &number, NULL)
               ? (int)number
               : -1;
}

GArray *op_numbers(const Ir *ir, const IrOp *op, const char *name) {
    g_autofree char *text = op_attribute(ir, op, name);
    g_autoptr(GPtrArray) items = split_after(text, text && *text == '[' ? "[" : ": ");
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(int64_t));
    for (guint i = 0; i < items->len; i++)
        g_array_append_vals(numbers, &(int64_t){g_ascii_strtoll(items->pdata[i], NULL, 10)}, 1);
    return numbers;
}

uint32_t op_segment_start(const Ir *ir, const IrOp *op, uint32_t segment) {
    g_autoptr(GArray) sizes = op_numbers(ir, op, "operandSegmentSizes");
    uint32_t start = 0;
    for (guint i = 0; i < MIN(segment, sizes->len); i++)
        start += (uint32_t)op_number(sizes, i);
    return MIN(start, op->form->operand_count);
}

/* "(i32, i1) -> i8", or "!llvm.func<i8 (i32, i1)>". */
GPtrArray *op_signature(const Ir *ir, const IrOp *op, guint *argument_count) {
    static const char lowered[] = "!llvm.func<";
    g_autofree char *text = op_attribute(ir, op, "function_type");
    bool is_lowered = text && g_str_has_prefix(text, lowered);
    const char *results = is_lowered ? text + strlen(lowered) : NULL;
    const char *arguments = is_lowered ? ir_list_find(results, "(") : text;
    if (!arguments || *arguments != '(')
        return NULL;
    const char *end = NULL;
    GPtrArray *types = ir_list_split(arguments + 1, &end);
    *argument_count = types->len;
    if (is_lowered && !g_str_has_prefix(results, "void "))
        g_ptr_array_add(types, g_strchomp(g_strndup(results, (size_t)(arguments - results))));
    if (!is_lowered && g_str_has_prefix(end, ") -> ")) {
        results = end + strlen(") -> ");
        g_ptr_array_extend_and_steal(types, ir_list_split(results + (*results == '('), NULL));
    }
    return types;
}
