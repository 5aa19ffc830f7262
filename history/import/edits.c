/* Gives the builder the edits between two matched trees. */
#include "history/import/tree.h"

typedef struct {
    ImportSink *sink;
    GString *scratch;
    GArray *refs, *values;
    IrArena names;
    uint32_t unknown_type;
    bool changed;
    GHashTable *settled; /* ops that need not move */
} Writer;

static void write_edit(Writer *writer, IrEdit edit) {
    edit.value_count = writer->values->len;
    edit.values = (const void *)writer->values->data;
    import_edit(writer->sink, &edit);
    g_array_set_size(writer->values, 0);
    writer->changed |= edit.kind != WIRE_EDIT_OP_UPDATE;
}

static uint32_t *repeated(uint32_t number, uint32_t count) {
    uint32_t *numbers = g_new(uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = number;
    return numbers;
}

static void list_references(const ImportOp *op, GArray *references) {
    bool is_own = *op->symbol && !op->is_quoted;
    IrSlice rest = op->syntax;
    g_array_set_size(references, 0);
    for (IrToken token; ir_token_next(&rest, &token);) {
        if (token.kind != WIRE_HOLE_SYMBOL)
            continue;
        if (!is_own)
            g_array_append_val(references, token.first);
        is_own = false;
    }
}

/* Regions count as graph regions, since a log does not say where dominance holds. */
static uint32_t intern_form(Writer *writer, const ImportOp *op) {
    bool is_module = import_is_module(op);
    g_autofree uint32_t *types =
        repeated(writer->unknown_type, MAX(op->operand_count, op->result_count));
    g_autofree uint32_t *region_is_graph = repeated(true, op->region_count);
    list_references(op, writer->refs);
    IrForm shape = {.name = op->name,
                    .default_dialect = is_module ? "builtin" : "",
                    .symbol = op->symbol,
                    .traits = WIRE_TRAIT_TEXT_ONLY | WIRE_TRAIT_UNREGISTERED |
                              (op->is_quoted ? WIRE_TRAIT_QUOTED_NAME : 0) |
                              (is_module ? WIRE_TRAIT_SYMBOL_TABLE | WIRE_TRAIT_ISOLATED : 0),
                    .operand_count = op->operand_count,
                    .result_count = op->result_count,
                    .successor_count = op->successor_count,
                    .region_count = op->region_count,
                    .reference_count = writer->refs->len,
                    .operand_types = types,
                    .result_types = types,
                    .region_is_graph = region_is_graph,
                    .references = (const void *)writer->refs->data};
    const IrForm *form = ir_builder_form(writer->sink->builder, &shape, op->syntax.data);
    return form ? form->term : 0;
}

static void list_value(Writer *writer, const ImportValue *value) {
    IrEditValue listed = {value->id, value->type ? value->type : writer->unknown_type,
                          ir_slice(value->name)};
    if (value->parts) {
        g_string_printf(writer->scratch, "%s#%u", value->name, value->part);
        listed.name = ir_slice(ir_arena_string(&writer->names, ir_string_slice(writer->scratch)));
    }
    g_array_append_val(writer->values, listed);
}

static bool is_unchanged(const ImportOp *op) {
    const ImportOp *old = op->twin;
    if (old->shape != op->shape || old->operand_count != op->operand_count ||
        old->successor_count != op->successor_count)
        return false;
    for (uint32_t i = 0; i < op->operand_count + op->successor_count; i++)
        if (old->refs[i]->id != op->refs[i]->id)
            return false;
    return true;
}

static void write_op(Writer *writer, ImportOp *op) {
    const ImportOp *old = op->twin;
    IrEdit edit = {.kind = WIRE_EDIT_OP_MOVE,
                   .node = op->id,
                   .parent = op->block ? op->block->label.id : 0,
                   .after = op->previous ? op->previous->id : 0,
                   .last = op->id,
                   .location = op->location,
                   .operand_count = op->operand_count,
                   .successor_count = op->successor_count};
    if (old && !g_hash_table_remove(writer->settled, op))
        write_edit(writer, edit);
    edit.form = op->form = old && old->shape == op->shape ? old->form : intern_form(writer, op);
    if (old && !is_unchanged(op))
        writer->changed = true;
    else if (old && memcmp(&old->location, &op->location, sizeof op->location) == 0)
        return;
    g_array_set_size(writer->refs, 0);
    for (uint32_t i = 0; i < op->operand_count + op->successor_count; i++)
        g_array_append_val(writer->refs, op->refs[i]->id);
    edit.refs = (const void *)writer->refs->data;
    edit.kind = old ? WIRE_EDIT_OP_UPDATE : WIRE_EDIT_OP_INSERT;
    for (uint32_t i = 0; !old && i < op->result_count; i++)
        list_value(writer, &op->results[i]);
    write_edit(writer, edit);
}

/* The most ops that can stay where they are: a longest increasing run of their old places. */
static void settle_ops(Writer *writer, const ImportBlock *old, const ImportBlock *block) {
    uint32_t position = 0;
    for (ImportOp *op = old->first; op; op = op->next)
        op->position = position++;
    g_autofree ImportOp **ends = g_new(ImportOp *, position + 1);
    g_autofree ImportOp **before = g_new(ImportOp *, position + 1);
    uint32_t length = 0;
    for (const ImportOp *op = block->first; op; op = op->next) {
        if (!op->twin || op->twin->block != old)
            continue;
        uint32_t low = 0;
        for (uint32_t high = length; low < high;) {
            uint32_t middle = low + ((high - low) / 2);
            if (ends[middle]->position < op->twin->position)
                low = middle + 1;
            else
                high = middle;
        }
        before[op->twin->position] = low ? ends[low - 1] : NULL;
        ends[low] = op->twin;
        length = MAX(length, low + 1);
    }
    for (ImportOp *op = length ? ends[length - 1] : NULL; op; op = before[op->position])
        g_hash_table_add(writer->settled, op->twin);
}

/* An argument whose type reads the same but for aliases keeps its old term. */
static bool keep_arguments(const ImportBlock *old, const ImportBlock *block) {
    bool same = old->argument_count == block->argument_count;
    for (uint32_t i = 0; i < block->argument_count; i++) {
        ImportValue *value = block->arguments[i];
        bool kept = value->twin && value->twin->type_digest == value->type_digest;
        if (kept)
            value->type = value->twin->type;
        same = same && kept && value->twin == old->arguments[i];
    }
    return same;
}

static void write_blocks(Writer *writer, const ImportOp *op) {
    uint32_t last_settled = 0;
    uint32_t previous = 0;
    for (const ImportBlock *block = op->first_block; block; block = block->next) {
        const ImportBlock *old = block->label.twin ? block->label.twin->block : NULL;
        IrEdit edit = {.kind = WIRE_EDIT_BLOCK_MOVE,
                       .node = block->label.id,
                       .parent = op->id,
                       .after = block == block->entry ? 0 : previous,
                       .region = block->region,
                       .name = ir_slice(block->label.name)};
        previous = edit.node;
        if (old && old->position < last_settled)
            write_edit(writer, edit);
        else if (old)
            last_settled = old->position;
        if (old)
            settle_ops(writer, old, block);
        if (old && keep_arguments(old, block))
            continue;
        for (uint32_t i = 0; i < block->argument_count; i++)
            list_value(writer, block->arguments[i]);
        edit.kind = old ? WIRE_EDIT_BLOCK_ARGUMENTS : WIRE_EDIT_BLOCK_INSERT;
        write_edit(writer, edit);
    }
}

/* Last, when all that is kept has moved out. */
static void write_erasures(Writer *writer, const ImportOp *top) {
    for (const ImportOp *op = top; op; op = import_walk(top, op, true)) {
        if (!op->twin && (op == top || op->block->label.twin))
            write_edit(writer, (IrEdit){.kind = WIRE_EDIT_OP_ERASE, .node = op->id});
        for (const ImportBlock *block = op->first_block; op->twin && block; block = block->next)
            if (!block->label.twin)
                write_edit(writer,
                           (IrEdit){.kind = WIRE_EDIT_BLOCK_ERASE, .node = block->label.id});
    }
}

static void forget_twins(ImportOp *op) {
    op->twin = NULL;
    for (uint32_t i = 0; i < op->result_count; i++)
        op->results[i].twin = NULL;
    for (ImportBlock *block = op->first_block; block; block = block->next) {
        block->label.twin = NULL;
        for (uint32_t i = 0; i < block->argument_count; i++)
            block->arguments[i]->twin = NULL;
    }
}

bool import_record(ImportSink *sink, ImportOp *old, ImportOp *now) {
    g_autoptr(GString) scratch = g_string_new("");
    g_autoptr(GArray) refs = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(IrEditValue));
    g_autoptr(GHashTable) settled = g_hash_table_new(NULL, NULL);
    Writer writer = {.sink = sink,
                     .scratch = scratch,
                     .refs = refs,
                     .values = values,
                     .unknown_type = import_name(sink, "?"),
                     .settled = settled};
    import_number(sink, now);
    g_hash_table_add(settled, now);
    for (ImportOp *op = now; op; op = import_walk(now, op, true)) {
        write_op(&writer, op);
        write_blocks(&writer, op);
    }
    write_erasures(&writer, old);
    for (ImportOp *op = now; op; op = import_walk(now, op, true))
        forget_twins(op);
    ir_arena_release(&writer.names, (IrArena){0});
    return writer.changed;
}
