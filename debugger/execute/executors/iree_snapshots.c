#include "debugger/execute/executors/iree_snapshots.h"

#include "debugger/execute/op.h"
#include "ir/builder/rewrite.h"

#define PIPELINE "translation_info"
#define DEVICE "#hal.device.target<\""

void iree_use_upstream_ops(IrBuilder *builder, const IrOp *root) {
    for (const IrOp *op = root, *next; op; op = next) {
        next = ir_op_walk(root, op);
        if (op_is(op, "util.call util.func util.return")) {
            g_autofree char *name = g_strconcat("func", strchr(op->form->name, '.'), NULL);
            ir_rewrite_set_name(builder, op->node.id, name);
        }
        if (!op_is(op, "util.optimization_barrier"))
            continue;
        for (uint32_t i = 0; i < MIN(op->form->result_count, op->form->operand_count); i++)
            ir_rewrite_replace_uses(builder, op->results[i].node.id, op->refs[i]);
        ir_builder_erase_op(builder, op->node.id);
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
