#include "debugger/execute/mentions.h"

#include "debugger/execute/unknown.h"

enum { MAX_NEW_CONSTANTS = 32 };

GPtrArray *mentions_distinct_ops(const GPtrArray *symbols) {
    g_autoptr(GHashTable) forms = g_hash_table_new(NULL, NULL);
    GPtrArray *ops = g_ptr_array_new();
    for (guint i = 0; i < symbols->len; i++)
        for (const IrOp *op = symbols->pdata[i]; op; op = ir_op_walk(symbols->pdata[i], op))
            if (g_hash_table_add(forms, (void *)op->form) ||
                (op_body(op) && dialect_of(op->form->name) == &dialect_linalg) ||
                (op->block && op_is(ir_op_parent(op), "vector.mask")) ||
                (ir_op_has(op, WIRE_TRAIT_UNREGISTERED) && !op->next))
                g_ptr_array_add(ops, (void *)op);
    return ops;
}

static bool is_known(const GArray *constants, int64_t number) {
    for (guint i = 0; i < constants->len; i++)
        if (op_number(constants, i) == number)
            return true;
    return false;
}

static void add_float(GArray *floats, double number) {
    for (guint i = 0; i < floats->len; i++)
        if (g_array_index(floats, double, i) == number)
            return;
    if (floats->len < MAX_NEW_CONSTANTS)
        g_array_append_val(floats, number);
}

/* The numbers in a type or an attribute, but for those in a name or a string. */
static void add_numbers(Function *function, guint *added, const Ir *ir, uint32_t term) {
    GArray *constants = function->constants;
    g_autofree char *text = op_term_text(ir, term);
    for (char *at = text; *at && *at != '"' && *added < MAX_NEW_CONSTANTS;) {
        bool is_number = g_ascii_isdigit(at[*at == '-']);
        const char *start = at;
        int64_t number = is_number ? g_ascii_strtoll(at, &at, 10) : 0;
        if (is_number && *at == '.')
            add_float(function->floats, g_ascii_strtod(start, &at));
        else if (is_number && number != OP_DYNAMIC && !is_known(constants, number))
            g_array_insert_val(constants, (*added)++, number);
        if ((*at == 'x' && (is_number || at == text || at[-1] == '?')) ||
            (!is_number && !g_ascii_isalpha(*at)))
            at++;
        else
            at += strspn(at, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._+");
    }
}

static void add_constants(Function *function, const Ir *ir, const GPtrArray *ops) {
    guint added = 0;
    for (guint i = 0; i < ops->len; i++) {
        const IrOp *op = ops->pdata[i];
        const IrNamedTerm *each;
        for (uint32_t k = 0; (each = op_attribute_at(op, k)); k++)
            if (!op_word_in(ir_term_start(ir_terms(ir), each->name),
                            "alignment operandSegmentSizes predicate"))
                add_numbers(function, &added, ir, each->value);
        if (op->form->result_count && !op_is(op, "llvm.insertvalue llvm.mlir.poison"))
            add_numbers(function, &added, ir, op->form->result_types[0]);
    }
}

void mentions_add_constants(Function *function, const Ir *ir, const GPtrArray *symbols) {
    g_autoptr(GPtrArray) ops = mentions_distinct_ops(symbols);
    add_constants(function, ir, ops);
}

static void note_type(Function *function, const ValueType *type, unsigned traits) {
    function->has_memory |= value_is_buffer(type);
    function->has_tensors |= type->shape == VALUE_TENSOR;
    /* A sparse computation leaves out the zeros. */
    if (type->is_sparse && type->format)
        function->traits |= OP_REORDERS | OP_ANY_ZERO | OP_FINITE_ONLY;
    for (unsigned i = 0; (traits & OP_REORDERS) && i < type->rank; i++)
        function->longest_sum = MAX(function->longest_sum, type->sizes[i]);
}

static const FloatFormat *narrower(const FloatFormat *one, const FloatFormat *other) {
    return !one || (other && float_epsilon(other) > float_epsilon(one)) ? other : one;
}

/* Whether what `value` comes from is all exact. It gives up at memory, a call or a loop. */
static bool is_exact(const Ir *ir, uint32_t value) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof value);
    g_array_append_val(pending, value);
    for (guint next = 0; next < pending->len; next++) {
        const IrValue *each = ir_value(ir, g_array_index(pending, uint32_t, next));
        const IrOp *op = each ? ir_value_op(each) : NULL;
        if (!each || op_term_type(ir, each->type).shape == VALUE_MEMREF ||
            (!op && ir_value_block(each)->previous))
            return false;
        if (!op || !g_hash_table_add(seen, (void *)op))
            continue;
        for (const IrOp *inner = op; inner; inner = ir_op_walk(op, inner)) {
            if (inner->form->reference_count || (dialect_traits(ir, inner) & OP_ROUNDS_FREELY))
                return false;
            g_array_append_vals(pending, inner->refs, inner->form->operand_count);
        }
    }
    return true;
}

static void find_exact_results(Function *function, const Ir *ir, const IrOp *op) {
    const IrOp *end = op_body(op)->next ? NULL : op_body(op)->last;
    bool is_sparse = false;
    for (guint i = 0; i < function->types->len; i++)
        is_sparse |= function_type(function, i)->is_sparse;
    if (!end || is_sparse || !(function->traits & OP_ROUNDS_FREELY) ||
        function->argument_count + end->form->operand_count != function->types->len)
        return;
    for (uint32_t i = 0; i < end->form->operand_count; i++)
        g_array_index(function->is_exact, bool, function->argument_count + i) =
            is_exact(ir, end->refs[i]);
}

static bool calls_in_any_order(const Ir *ir, const GPtrArray *symbols) {
    for (guint i = 0; i < symbols->len; i++)
        for (const IrOp *op = symbols->pdata[i]; op; op = ir_op_walk(symbols->pdata[i], op))
            for (const IrOp *outer = op_is(op, "func.call llvm.call") || unknown_is_call(op) ? op
                                                                                             : NULL;
                 outer; outer = ir_op_parent(outer))
                if (dialect_traits(ir, outer) & (OP_IS_PARALLEL | OP_IS_UNORDERED))
                    return true;
    return false;
}

char *mentions_read(Function *function, const Ir *ir, const GPtrArray *symbols,
                    FunctionRunner runner) {
    g_autoptr(GPtrArray) ops = mentions_distinct_ops(symbols);
    const FloatFormat *of_all = NULL;
    for (guint i = 0; i < ops->len; i++) {
        const IrOp *op = ops->pdata[i];
        bool is_foreign = !dialect_of(op->form->name);
        unsigned traits = is_foreign ? OP_FOREIGN_TRAITS : dialect_traits(ir, op);
        if (!runner.any_dialect && ((is_foreign && !unknown_is_call(op)) ||
                                    ((traits & OP_IS_UNGUARDED) && !function_is_main(function))))
            return g_strdup_printf("it has %s, which needs --lower", op->form->name);
        const FloatFormat *format = dialect_narrowest_float(ir, op);
        traits |= format ? runner.traits : 0;
        function->traits |= traits;
        of_all = narrower(of_all, format);
        if (traits & OP_ROUNDS_FREELY)
            function->narrowest = narrower(function->narrowest, format);
        for (uint32_t k = 0; k < MAX(op->form->operand_count, op->form->result_count); k++) {
            const ValueType types[] = {op_operand_type(ir, op, k), op_result_type(ir, op, k)};
            note_type(function, &types[0], traits);
            note_type(function, &types[1], 0);
        }
    }
    function->narrowest = function->narrowest ? function->narrowest : of_all;
    const IrBlock *body = op_body(symbols->pdata[0]);
    function->is_one_op = body->first && body->first->next == body->last && !op_body(body->first) &&
                          symbols->len == 1;
    function->calls_in_any_order = function->externals->len && calls_in_any_order(ir, symbols);
    add_constants(function, ir, ops);
    g_array_set_size(function->is_exact, function->types->len);
    if (!runner.traits)
        find_exact_results(function, ir, symbols->pdata[0]);
    return NULL;
}
