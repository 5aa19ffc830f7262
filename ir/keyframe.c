#include "ir/keyframe.h"

typedef struct {
    const Ir *ir;
    GString *out;
    IrEditBase base;
    IrStamp stamp;
    GArray *values;
} Writer;

static void write_edit(Writer *writer, IrEdit edit) {
    ir_edit_write(writer->out, &writer->base, &edit);
}

static void write_if_orphan(Writer *writer, uint32_t node) {
    const IrValue *value = ir_referenced_value(writer->ir, node);
    const IrBlock *block = ir_referenced_block(writer->ir, node);
    IrEdit edit = {.kind = WIRE_EDIT_ORPHAN, .node = node};
    if (value && value->node.erased) {
        edit.type = value->type;
        edit.name = ir_slice(value->name);
        write_edit(writer, edit);
    } else if (block && block->node.erased) {
        edit.name = ir_slice(block->name);
        write_edit(writer, edit);
    }
}

static void write_replacement(Writer *writer, const IrValue *value) {
    if (!value->replacement)
        return;
    write_edit(writer, (IrEdit){.kind = WIRE_EDIT_REPLACE,
                                .node = value->node.id,
                                .operand_count = 1,
                                .refs = &value->replacement});
    write_if_orphan(writer, value->replacement);
}

static void list_value(Writer *writer, const IrValue *value) {
    IrEditValue listed = {value->node.id, value->type, ir_slice(value->name)};
    g_array_append_val(writer->values, listed);
}

static void write_block(Writer *writer, const IrBlock *block, uint32_t region) {
    g_array_set_size(writer->values, 0);
    for (uint32_t i = 0; i < block->argument_count; i++)
        list_value(writer, block->arguments[i]);
    write_edit(writer, (IrEdit){.kind = WIRE_EDIT_BLOCK_INSERT,
                                .node = block->node.id,
                                .parent = block->region->op->node.id,
                                .after = block->previous ? block->previous->node.id : 0,
                                .region = region,
                                .name = ir_slice(block->name),
                                .value_count = block->argument_count,
                                .values = (const void *)writer->values->data});
    for (uint32_t i = 0; i < block->argument_count; i++)
        write_replacement(writer, block->arguments[i]);
}

static void write_op(Writer *writer, const IrOp *op) {
    const IrForm *form = op->form;
    IrStamp stamp = ir_op_stamp(op);
    if (memcmp(&writer->stamp, &stamp, sizeof stamp) != 0) {
        writer->stamp = stamp;
        write_edit(writer, (IrEdit){.kind = WIRE_EDIT_STAMP, .node = op->node.id, .stamp = stamp});
    }
    g_array_set_size(writer->values, 0);
    for (uint32_t i = 0; i < form->result_count; i++)
        list_value(writer, &op->results[i]);
    write_edit(writer, (IrEdit){.kind = WIRE_EDIT_OP_INSERT,
                                .node = op->node.id,
                                .parent = op->block ? op->block->node.id : 0,
                                .after = op->previous ? op->previous->node.id : 0,
                                .form = form->term,
                                .flags = op->flags,
                                .location = op->location,
                                .operand_count = form->operand_count,
                                .successor_count = form->successor_count,
                                .refs = op->refs,
                                .value_count = form->result_count,
                                .values = (const void *)writer->values->data});
    for (uint32_t i = 0; i < form->result_count; i++)
        write_replacement(writer, &op->results[i]);
    for (uint32_t i = 0; i < form->operand_count + form->successor_count; i++)
        write_if_orphan(writer, op->refs[i]);
    for (uint32_t i = 0; i < form->region_count; i++)
        for (const IrBlock *block = op->regions[i].first; block; block = block->next)
            write_block(writer, block, i);
}

void ir_keyframe_write(const Ir *ir, GString *out) {
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(IrEditValue));
    Writer writer = {.ir = ir, .out = out, .stamp = {.born = UINT32_MAX}, .values = values};
    for (const IrOp *root = ir_first_root(ir); root; root = root->next)
        for (const IrOp *op = root; op; op = ir_op_walk(root, op))
            write_op(&writer, op);
}
