#include "debugger/execute/dialect.h"

static const Dialect *const DIALECTS[] = {&dialect_affine,  &dialect_arith,  &dialect_bufferization,
                                          &dialect_builtin, &dialect_cf,     &dialect_complex,
                                          &dialect_func,    &dialect_index,  &dialect_linalg,
                                          &dialect_llvm,    &dialect_math,   &dialect_memref,
                                          &dialect_scf,     &dialect_shape,  &dialect_sparse_tensor,
                                          &dialect_spirv,   &dialect_tensor, &dialect_tosa,
                                          &dialect_ub,      &dialect_vector};

const Dialect *dialect_of(const char *name) {
    size_t length = strcspn(name, ".");
    for (size_t i = 0; name[length] && i < G_N_ELEMENTS(DIALECTS); i++)
        if (strncmp(DIALECTS[i]->name, name, length) == 0 && !DIALECTS[i]->name[length])
            return DIALECTS[i];
    return NULL;
}

static const DialectRow *next_row(const Ir *ir, const IrOp *op, const char *name,
                                  const DialectRow *row) {
    const Dialect *dialect = row ? NULL : dialect_of(name);
    if (!row && !dialect)
        return NULL;
    for (row = row ? row + 1 : dialect->rows; row->ops; row++)
        if ((*row->ops == '*' || op_word_in(strchr(name, '.') + 1, row->ops)) &&
            (!row->applies || (op && row->applies(ir, op))))
            return row;
    return NULL;
}

const DialectRow *dialect_next_row(const Ir *ir, const IrOp *op, const DialectRow *row) {
    return next_row(ir, op, op->form->name, row);
}

const DialectRow *dialect_next_named_row(const char *name, const DialectRow *row) {
    return next_row(NULL, NULL, name, row);
}

/* Its operands' types, and then its results'. */
static ValueType type_at(const Ir *ir, const IrOp *op, uint32_t position) {
    return position < op->form->operand_count
               ? op_operand_type(ir, op, position)
               : op_result_type(ir, op, position - op->form->operand_count);
}

const FloatFormat *dialect_narrowest_float(const Ir *ir, const IrOp *op) {
    const FloatFormat *narrowest = NULL;
    for (uint32_t i = 0; i < op->form->operand_count + op->form->result_count; i++) {
        const FloatFormat *format = type_at(ir, op, i).format;
        if (format && (!narrowest || float_epsilon(format) > float_epsilon(narrowest)))
            narrowest = format;
    }
    return narrowest;
}

char *dialect_fast_math_flags(const Ir *ir, const IrOp *op) {
    g_autofree char *text = op_attribute(ir, op, "fastmath");
    text = text ? text : op_attribute(ir, op, "fastmathFlags");
    const char *list = text ? strchr(text, '<') : NULL;
    return g_strdup(list ? list : "");
}

static unsigned fast_math_traits(const Ir *ir, const IrOp *op) {
    static const struct {
        const char *flag;
        unsigned traits;
    } flags[] = {{"fast", OP_FLOAT_TRAITS}, {"reassoc", OP_REORDERS | OP_ANY_ZERO},
                 {"contract", OP_REORDERS}, {"arcp", OP_REORDERS},
                 {"afn", OP_APPROXIMATES},  {"nsz", OP_ANY_ZERO},
                 {"nnan", OP_FINITE_ONLY},  {"ninf", OP_FINITE_ONLY}};
    g_autofree char *list = dialect_fast_math_flags(ir, op);
    unsigned traits = 0;
    for (size_t i = 0; *list && i < G_N_ELEMENTS(flags); i++)
        traits |= strstr(list, flags[i].flag) ? flags[i].traits : 0;
    return traits;
}

unsigned dialect_traits(const Ir *ir, const IrOp *op) {
    unsigned traits = fast_math_traits(ir, op);
    for (const DialectRow *row = NULL; (row = dialect_next_row(ir, op, row));)
        traits |= row->traits;
    return (traits & OP_FLOAT_TRAITS) && !dialect_narrowest_float(ir, op)
               ? traits & ~(unsigned)OP_FLOAT_TRAITS
               : traits;
}

unsigned dialect_named_traits(const char *name) {
    unsigned traits = 0;
    for (const DialectRow *row = NULL; (row = dialect_next_named_row(name, row));)
        traits |= row->traits;
    return traits;
}

bool dialect_is_on_tensors(const Ir *ir, const IrOp *op) {
    return op->form->operand_count && op_result_type(ir, op, 0).shape == VALUE_TENSOR;
}

bool dialect_is_on_small_floats(const Ir *ir, const IrOp *op) {
    const FloatFormat *format = dialect_narrowest_float(ir, op);
    return format && format->bits <= CHAR_BIT;
}

bool dialect_has_finite_flags(const Ir *ir, const IrOp *op) {
    return fast_math_traits(ir, op) & OP_FINITE_ONLY;
}

bool dialect_has_results(G_GNUC_UNUSED const Ir *ir, const IrOp *op) {
    return op->form->result_count > 0;
}
