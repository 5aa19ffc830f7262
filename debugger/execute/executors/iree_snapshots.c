#include "debugger/execute/executors/iree_snapshots.h"

#include "ir/builder/rewrite.h"

#define PIPELINE "translation_info"
#define DEVICE "#hal.device.target<\""

/* Each result is just the operand at its position. */
#define FORWARDING_OPS                                                                             \
    "flow.tensor.tie_shape hal.tensor.export hal.tensor.import "                                   \
    "iree_tensor_ext.compute_barrier.end iree_tensor_ext.compute_barrier.start util.assume.int "   \
    "util.optimization_barrier"

static void replace_op(Emitter *emitter, const IrOp *op, const IrOp *source) {
    for (uint32_t i = 0; i < MIN(op->form->result_count, source->form->operand_count); i++)
        ir_rewrite_replace_uses(emitter->builder, op->results[i].node.id, source->refs[i]);
    ir_builder_erase_op(emitter->builder, op->node.id);
}

static void inline_dispatch(Emitter *emitter, const IrOp *op) {
    while (op_body(op)->first != op_body(op)->last &&
           ir_rewrite_move_before(emitter->builder, op_body(op)->first->node.id, op->node.id)) {
    }
    replace_op(emitter, op, op_body(op)->last);
}

static void replace_dim(Emitter *emitter, const IrOp *op) {
    g_autofree char *position = op_attribute(emitter->ir, op, "index");
    emit_before(emitter, op);
    uint32_t index =
        EMIT(emitter, "arith.constant", "index", emit_text(emitter, "value = %s", position), 0);
    ir_rewrite_replace_uses(emitter->builder, op->results[0].node.id,
                            EMIT(emitter, "tensor.dim", "index", "", op->refs[0], index));
    ir_builder_erase_op(emitter->builder, op->node.id);
}

/* An entry point has come to take and give buffer views. Its values are tensors again. */
static void retype_entry_point(Emitter *emitter, const IrOp *function) {
    const IrBlock *body = op_body(function);
    const IrOp *end = function->regions[0].last->last;
    const char *arguments = "";
    const char *results = "";
    for (uint32_t i = 0; i < body->argument_count; i++)
        arguments = emit_text(emitter, "%s%s%s", arguments, i ? ", " : "",
                              emit_type_text(emitter, body->arguments[i]->node.id));
    for (uint32_t i = 0; i < end->form->operand_count; i++)
        results = emit_text(emitter, "%s%s%s", results, i ? ", " : "",
                            emit_type_text(emitter, end->refs[i]));
    ir_rewrite_set_attribute(emitter->builder, function->node.id, "function_type",
                             emit_text(emitter, "(%s) -> (%s)", arguments, results));
}

void iree_use_upstream_ops(Emitter *emitter, const IrOp *root) {
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        g_ptr_array_add(ops, (void *)op);
        if (op_is(op, "hal.tensor.import"))
            ir_rewrite_set_type(emitter->builder, op->refs[0], op->form->result_types[0]);
    }
    /* Backwards, so that an op comes after those that it holds. */
    for (guint i = ops->len; i-- > 0;) {
        const IrOp *op = ops->pdata[i];
        if (op_attribute_has(emitter->ir, op, "iree.abi.stub", "") && op_body(op))
            retype_entry_point(emitter, op);
        if (op_is(op, "util.call util.func util.return"))
            ir_rewrite_set_name(emitter->builder, op->node.id,
                                emit_text(emitter, "func%s", strchr(op->form->name, '.')));
        else if (op_is(op, FORWARDING_OPS))
            replace_op(emitter, op, op);
        else if (op_is(op, "flow.dispatch.region"))
            inline_dispatch(emitter, op);
        else if (op_is(op, "hal.buffer_view.dim"))
            replace_dim(emitter, op);
    }
}

static bool is_device(const Ir *ir, const IrOp *op) {
    return op_is(op, "util.global") && op_attribute_has(ir, op, "initial_value", "#hal.device.");
}

void iree_use_vmvx(IrBuilder *builder, const IrOp *root) {
    const Ir *ir = ir_builder_ir(builder);
    ir_rewrite_set_attribute(builder, root->node.id, "hal.device.targets", NULL);
    for (const IrOp *op = root; op; op = ir_op_walk(root, op))
        if (is_device(ir, op))
            ir_rewrite_set_attribute(builder, op->node.id, "initial_value",
                                     DEVICE "local\", [#hal.executable.target<\"vmvx\", "
                                            "\"vmvx-bytecode-fb\">]> : !hal.device");
}

void iree_use_pipeline(IrBuilder *builder, const IrOp *root, const char *pipeline, bool adds) {
    const Ir *ir = ir_builder_ir(builder);
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (op_attribute_has(ir, op, "lowering_config", ""))
            ir_rewrite_set_attribute(builder, op->node.id, "lowering_config", NULL);
        if (op_is(op, "func.func") && op_body(op) &&
            (adds || op_attribute_has(ir, op, PIPELINE, "")))
            ir_rewrite_set_attribute(builder, op->node.id, PIPELINE, pipeline);
    }
}

const char *iree_plain_pipeline(const Ir *ir, const IrOp *root) {
    for (const IrOp *op = root; op; op = ir_op_walk(root, op)) {
        if (op_attribute_has(ir, op, PIPELINE, "#iree_cpu.pipeline<"))
            return "#iree_codegen.translation_info<pipeline = #iree_cpu.pipeline<Default>>";
        if (op_attribute_has(ir, op, PIPELINE, "pipeline = CPU"))
            return "#iree_codegen.translation_info<pipeline = CPUDefault>";
    }
    return NULL;
}

/* The attribute of the first device, or "". The caller frees it. */
static char *first_device(const Ir *ir, const IrOp *root) {
    for (const IrOp *op = op_body(root) ? op_body(root)->first : NULL; op; op = op->next)
        if (is_device(ir, op))
            return op_attribute(ir, op, "initial_value");
    return g_strdup("");
}

char *iree_driver(const Ir *ir, const IrOp *root) {
    g_autofree char *device = first_device(ir, root);
    const char *name = strstr(device, DEVICE) ? strstr(device, DEVICE) + strlen(DEVICE) : "local";
    return g_str_has_prefix(name, "local") ? g_strdup(IREE_LOCAL_DRIVER)
                                           : g_strndup(name, strcspn(name, "\""));
}

bool iree_targets_vmvx(const Ir *ir, const IrOp *root) {
    g_autofree char *device = first_device(ir, root);
    return strstr(device, "\"vmvx") != NULL;
}
