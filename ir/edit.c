#include "ir/edit.h"

static const IrEditKind KINDS[] = {
    [WIRE_EDIT_OP_INSERT] = {.edits_op = true,
                             .has_place = true,
                             .has_state = true,
                             .has_results = true},
    [WIRE_EDIT_OP_UPDATE] = {.edits_op = true, .has_state = true},
    [WIRE_EDIT_OP_MOVE] = {.edits_op = true, .has_place = true},
    [WIRE_EDIT_OP_ERASE] = {.edits_op = true},
    [WIRE_EDIT_BLOCK_INSERT] = {.edits_block = true, .has_place = true, .has_arguments = true},
    [WIRE_EDIT_BLOCK_ARGUMENTS] = {.edits_block = true, .has_arguments = true},
    [WIRE_EDIT_BLOCK_MOVE] = {.edits_block = true, .has_place = true},
    [WIRE_EDIT_BLOCK_ERASE] = {.edits_block = true},
    [WIRE_EDIT_RENAME] = {0},
    [WIRE_EDIT_REPLACE] = {0},
    [WIRE_EDIT_ORPHAN] = {0},
    [WIRE_EDIT_STAMP] = {0},
    [WIRE_EDIT_CLONE] = {0},
    [WIRE_EDIT_OP_OPERAND] = {.edits_op = true},
};

const IrEditKind *ir_edit_kind(WireEdit kind) {
    return &KINDS[kind];
}

/* Differences wrap around in 32 bits, so any pair of numbers has one. */
static uint32_t zigzag(uint32_t difference) {
    return (difference << 1) ^ (0U - (difference >> 31));
}

static uint32_t unzigzag(uint32_t code) {
    return (code >> 1) ^ (0U - (code & 1));
}

void ir_edit_reader_init(IrEditReader *reader) {
    *reader = (IrEditReader){.refs = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                             .values = g_array_new(FALSE, FALSE, sizeof(IrEditValue))};
}

void ir_edit_reader_clear(IrEditReader *reader) {
    g_array_unref(reader->refs);
    g_array_unref(reader->values);
}

void ir_edit_reader_start(IrEditReader *reader, IrSlice edits) {
    reader->bytes = ir_reader(edits.data, edits.size);
    reader->base = (IrEditBase){0};
}

static uint32_t read_difference(IrEditReader *reader, uint32_t *base) {
    return *base += unzigzag(ir_read(&reader->bytes));
}

static uint32_t read_ref(IrEditReader *reader) {
    uint32_t code = ir_read(&reader->bytes);
    return code ? reader->base.node - unzigzag(code - 1) : 0;
}

static uint32_t read_refs(IrEditReader *reader, uint32_t offset, IrEdit *edit) {
    uint32_t count = ir_read_count(&reader->bytes);
    if (reader->refs->len < offset + count)
        g_array_set_size(reader->refs, offset + count);
    for (uint32_t i = 0; i < count; i++)
        g_array_index(reader->refs, uint32_t, offset + i) = read_ref(reader);
    edit->refs = (const void *)reader->refs->data;
    return count;
}

static void read_place(IrEditReader *reader, IrEdit *edit) {
    edit->parent = read_difference(reader, &reader->base.parent);
    edit->after = read_ref(reader);
}

static void read_state(IrEditReader *reader, IrEdit *edit) {
    edit->form = ir_read(&reader->bytes);
    edit->flags = ir_read(&reader->bytes);
    edit->location.file = ir_read(&reader->bytes);
    edit->location.line = read_difference(reader, &reader->base.line);
    edit->location.column = ir_read(&reader->bytes);
    edit->location.text = ir_read(&reader->bytes);
    edit->operand_count = read_refs(reader, 0, edit);
    edit->successor_count = read_refs(reader, edit->operand_count, edit);
}

static void read_values(IrEditReader *reader, IrEdit *edit) {
    edit->value_count = ir_read_count(&reader->bytes);
    if (reader->values->len < edit->value_count)
        g_array_set_size(reader->values, edit->value_count);
    for (uint32_t i = 0; i < edit->value_count; i++) {
        IrEditValue *value = &g_array_index(reader->values, IrEditValue, i);
        bool result = edit->kind == WIRE_EDIT_OP_INSERT;
        value->node = result ? edit->node + 1 + i : read_ref(reader);
        value->type = result ? 0 : ir_read(&reader->bytes);
        value->name = ir_read_name(&reader->bytes);
    }
    edit->values = (const void *)reader->values->data;
}

bool ir_edit_next(IrEditReader *reader, IrEdit *edit) {
    IrReader *bytes = &reader->bytes;
    if (ir_reader_left(bytes) == 0)
        return false;
    edit->kind = (WireEdit)ir_read(bytes);
    edit->node = read_difference(reader, &reader->base.node);
    switch (edit->kind) {
    case WIRE_EDIT_OP_INSERT:
        read_place(reader, edit);
        read_state(reader, edit);
        read_values(reader, edit);
        break;
    case WIRE_EDIT_OP_UPDATE:
        read_state(reader, edit);
        break;
    case WIRE_EDIT_OP_MOVE:
        read_place(reader, edit);
        edit->last = read_ref(reader);
        break;
    case WIRE_EDIT_OP_ERASE:
    case WIRE_EDIT_BLOCK_ERASE:
        break;
    case WIRE_EDIT_BLOCK_INSERT:
        read_place(reader, edit);
        edit->region = ir_read(bytes);
        edit->name = ir_read_name(bytes);
        read_values(reader, edit);
        break;
    case WIRE_EDIT_BLOCK_ARGUMENTS:
        read_values(reader, edit);
        break;
    case WIRE_EDIT_BLOCK_MOVE:
        read_place(reader, edit);
        edit->region = ir_read(bytes);
        break;
    case WIRE_EDIT_RENAME:
        edit->name = ir_read_name(bytes);
        break;
    case WIRE_EDIT_REPLACE:
    case WIRE_EDIT_CLONE:
        edit->operand_count = read_refs(reader, 0, edit);
        break;
    case WIRE_EDIT_OP_OPERAND:
        edit->operand = ir_read(bytes);
        edit->value = read_ref(reader);
        break;
    case WIRE_EDIT_ORPHAN:
        edit->type = ir_read(bytes);
        edit->name = ir_read_name(bytes);
        break;
    case WIRE_EDIT_STAMP:
        edit->stamp.born = ir_read(bytes);
        edit->stamp.touched = ir_read(bytes);
        edit->stamp.reorders = ir_read(bytes);
        break;
    default:
        ir_reader_fail(bytes);
    }
    return !bytes->failed;
}

static void write_difference(GString *out, uint32_t *base, uint32_t number) {
    ir_write(out, zigzag(number - *base));
    *base = number;
}

static void write_ref(GString *out, const IrEdit *edit, uint32_t node) {
    ir_write(out, node ? (uint64_t)zigzag(edit->node - node) + 1 : 0);
}

static void write_refs(GString *out, const IrEdit *edit, uint32_t offset, uint32_t count) {
    ir_write(out, count);
    for (uint32_t i = 0; i < count; i++)
        write_ref(out, edit, edit->refs[offset + i]);
}

static void write_place(GString *out, IrEditBase *base, const IrEdit *edit) {
    write_difference(out, &base->parent, edit->parent);
    write_ref(out, edit, edit->after);
}

static void write_state(GString *out, IrEditBase *base, const IrEdit *edit) {
    ir_write(out, edit->form);
    ir_write(out, edit->flags);
    ir_write(out, edit->location.file);
    write_difference(out, &base->line, edit->location.line);
    ir_write(out, edit->location.column);
    ir_write(out, edit->location.text);
    write_refs(out, edit, 0, edit->operand_count);
    write_refs(out, edit, edit->operand_count, edit->successor_count);
}

static void write_values(GString *out, const IrEdit *edit) {
    ir_write(out, edit->value_count);
    for (uint32_t i = 0; i < edit->value_count; i++) {
        if (edit->kind != WIRE_EDIT_OP_INSERT) {
            write_ref(out, edit, edit->values[i].node);
            ir_write(out, edit->values[i].type);
        }
        ir_write_name(out, edit->values[i].name);
    }
}

void ir_edit_write(GString *out, IrEditBase *base, const IrEdit *edit) {
    ir_write(out, edit->kind);
    write_difference(out, &base->node, edit->node);
    switch (edit->kind) {
    case WIRE_EDIT_OP_INSERT:
        write_place(out, base, edit);
        write_state(out, base, edit);
        write_values(out, edit);
        break;
    case WIRE_EDIT_OP_UPDATE:
        write_state(out, base, edit);
        break;
    case WIRE_EDIT_OP_MOVE:
        write_place(out, base, edit);
        write_ref(out, edit, edit->last);
        break;
    case WIRE_EDIT_OP_ERASE:
    case WIRE_EDIT_BLOCK_ERASE:
        break;
    case WIRE_EDIT_BLOCK_INSERT:
        write_place(out, base, edit);
        ir_write(out, edit->region);
        ir_write_name(out, edit->name);
        write_values(out, edit);
        break;
    case WIRE_EDIT_BLOCK_ARGUMENTS:
        write_values(out, edit);
        break;
    case WIRE_EDIT_BLOCK_MOVE:
        write_place(out, base, edit);
        ir_write(out, edit->region);
        break;
    case WIRE_EDIT_RENAME:
        ir_write_name(out, edit->name);
        break;
    case WIRE_EDIT_REPLACE:
    case WIRE_EDIT_CLONE:
        write_refs(out, edit, 0, edit->operand_count);
        break;
    case WIRE_EDIT_OP_OPERAND:
        ir_write(out, edit->operand);
        write_ref(out, edit, edit->value);
        break;
    case WIRE_EDIT_ORPHAN:
        ir_write(out, edit->type);
        ir_write_name(out, edit->name);
        break;
    case WIRE_EDIT_STAMP:
        ir_write(out, edit->stamp.born);
        ir_write(out, edit->stamp.touched);
        ir_write(out, edit->stamp.reorders);
        break;
    }
}
