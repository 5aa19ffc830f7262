#include "debugger/execute/guards.h"
#include "ir/builder/rewrite.h"

static const char *dense_type(Emitter *emitter, const char *text) {
    ValueType type = value_type_read(text);
    return type.is_sparse ? emit_keep(emitter, value_type_text(&type, type.element)) : text;
}

static void make_value_dense(Emitter *emitter, uint32_t value) {
    if (emit_type(emitter, value).is_sparse)
        ir_rewrite_set_type(
            emitter->builder, value,
            ir_builder_term(emitter->builder, dense_type(emitter, emit_type_text(emitter, value))));
}

static void make_signature_dense(Emitter *emitter, const IrOp *function) {
    guint count = 0;
    g_autoptr(GPtrArray) types = op_signature(emitter->ir, function, &count);
    const char *lists[] = {"", ""};
    for (guint i = 0; types && i < types->len; i++) {
        const char **list = &lists[i >= count];
        *list = emit_text(emitter, "%s%s%s", *list, **list ? ", " : "",
                          dense_type(emitter, types->pdata[i]));
    }
    ir_rewrite_set_attribute(emitter->builder, function->node.id, "function_type",
                             emit_text(emitter, "(%s) -> (%s)", lists[0], lists[1]));
}

/* A new sparse tensor is all zeros. */
static void fill_with_zeros(Emitter *emitter, const IrOp *op) {
    ValueType type = op_result_type(emitter->ir, op, 0);
    emit_before(emitter, op);
    uint32_t zero =
        EMIT(emitter, "arith.constant", type.element,
             emit_text(emitter, "value = %s : %s", type.format ? "0.0" : "0", type.element), 0);
    g_autoptr(GArray) operands = g_array_new(FALSE, FALSE, sizeof zero);
    g_array_append_vals(g_array_append_val(operands, zero), op->refs, op->form->operand_count);
    ir_rewrite_set_operands(emitter->builder, op->node.id, (void *)operands->data, operands->len);
    ir_rewrite_set_name(emitter->builder, op->node.id, "tensor.splat");
}

/* The same program on dense tensors needs no sparsifier. One that looks at what is stored no longer
 * verifies, and so has no second account. */
static void make_dense(Emitter *emitter) {
    for (const IrOp *op = emitter->module; op; op = ir_op_walk(emitter->module, op)) {
        if (op_is(op, "func.func"))
            make_signature_dense(emitter, op);
        if (op_is(op, "sparse_tensor.convert"))
            ir_rewrite_set_name(emitter->builder, op->node.id, "tensor.cast");
        if (op_is(op, "tensor.empty bufferization.alloc_tensor") &&
            op_result_type(emitter->ir, op, 0).is_sparse)
            fill_with_zeros(emitter, op);
        for (uint32_t i = 0; i < op->form->result_count; i++)
            make_value_dense(emitter, op->results[i].node.id);
        for (uint32_t i = 0; i < op->form->region_count; i++)
            for (const IrBlock *block = op->regions[i].first; block; block = block->next)
                for (uint32_t k = 0; k < block->argument_count; k++)
                    make_value_dense(emitter, block->arguments[k]->node.id);
    }
}

const Dialect dialect_sparse_tensor = {
    "sparse_tensor",
    (const DialectRow[]){{"*", .traits = OP_LOOPS, .stage = STAGE_SPARSE,
                          .passes = "linalg-generalize-named-ops,sparsification-and-bufferization,"
                                    "sparse-storage-specifier-to-llvm",
                          .restate = make_dense, .brings = "linalg. memref.realloc"},
                         {"convert", .traits = OP_SAME_SHAPES},
                         {0}}};
