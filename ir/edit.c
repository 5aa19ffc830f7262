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

/* Against guesses, a node is twice its difference from the wire's base, or twice that from its
 * guess and 1. A name is twice its length and its bytes; or for a stem and a counter, twice the
 * stem's length and 1, the stem, and the counter's difference from its guess. */
enum { NEAR_DIFFERENCE = 32, MAX_STEM_BYTES = 14, MAX_COUNTER_DIGITS = 9 };
_Static_assert(MAX_STEM_BYTES + sizeof "4294967295" - 1 <= sizeof(IrEditName), "no room to spell");

/* Differences wrap around in 32 bits, so any pair of numbers has one. */
static uint32_t zigzag(uint32_t difference) {
    return (difference << 1) ^ (0U - (difference >> 31));
}

static uint32_t unzigzag(uint32_t code) {
    return (code >> 1) ^ (0U - (code & 1));
}

void ir_edit_reader_init(IrEditReader *reader) {
    *reader = (IrEditReader){.refs = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                             .values = g_array_new(FALSE, FALSE, sizeof(IrEditValue)),
                             .value_names = g_array_new(FALSE, FALSE, sizeof(IrEditName))};
}

void ir_edit_reader_clear(IrEditReader *reader) {
    g_array_unref(reader->refs);
    g_array_unref(reader->values);
    g_array_unref(reader->value_names);
}

void ir_edit_reader_open(IrEditReader *reader, IrEdits edits) {
    reader->bytes = ir_reader(edits.bytes.data, edits.bytes.size);
    reader->base = (IrEditBase){.guesses = edits.guesses};
}

void ir_edit_reader_start(IrEditReader *reader, IrSlice edits) {
    ir_edit_reader_open(reader, (IrEdits){edits, NULL});
}

static inline uint32_t guessed_node(IrGuesses *guesses, uint32_t base, uint64_t code) {
    uint32_t *guess = ir_guess_node(guesses);
    return *guess = (code & 1 ? *guess : base) + unzigzag((uint32_t)(code >> 1));
}

static inline uint32_t read_node(IrEditReader *reader, uint32_t *base) {
    if (reader->base.guesses)
        return *base = guessed_node(reader->base.guesses, *base, ir_read_long(&reader->bytes));
    return *base += unzigzag(ir_read(&reader->bytes));
}

static inline uint32_t read_ref(IrEditReader *reader) {
    if (reader->base.guesses) {
        uint64_t code = ir_read_long(&reader->bytes);
        return code ? guessed_node(reader->base.guesses, reader->base.node, code - 1) : 0;
    }
    uint32_t code = ir_read(&reader->bytes);
    return code ? reader->base.node - unzigzag(code - 1) : 0;
}

static IrSlice read_name(IrEditReader *reader, IrEditName *room) {
    IrReader *bytes = &reader->bytes;
    if (!reader->base.guesses)
        return ir_read_name(bytes);
    uint32_t code = ir_read(bytes);
    IrSlice stem = ir_read_bytes(bytes, code >> 1);
    if (!(code & 1))
        return stem;
    if (stem.size > MAX_STEM_BYTES) {
        ir_reader_fail(bytes);
        return stem;
    }
    uint32_t counter = *ir_guess_counter(reader->base.guesses, stem) += unzigzag(ir_read(bytes));
    char *end = room->text + sizeof room->text;
    char *start = end;
    for (; counter; counter /= 10)
        *--start = (char)('0' + (counter % 10));
    for (size_t left = stem.size; left > 0; left--)
        *--start = stem.data[left - 1];
    return (IrSlice){start, (size_t)(end - start)};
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
    edit->parent = read_node(reader, &reader->base.parent);
    edit->after = read_ref(reader);
}

static void read_state(IrEditReader *reader, IrEdit *edit) {
    edit->form = ir_read(&reader->bytes);
    if (reader->base.guesses)
        ir_guesses_see_form(reader->base.guesses, edit->form);
    edit->flags = ir_read(&reader->bytes);
    edit->location.file = ir_read(&reader->bytes);
    edit->location.line = reader->base.line += unzigzag(ir_read(&reader->bytes));
    edit->location.column = ir_read(&reader->bytes);
    edit->location.text = ir_read(&reader->bytes);
    edit->operand_count = read_refs(reader, 0, edit);
    edit->successor_count = read_refs(reader, edit->operand_count, edit);
}

static void read_values(IrEditReader *reader, IrEdit *edit) {
    edit->value_count = ir_read_count(&reader->bytes);
    if (reader->values->len < edit->value_count) {
        g_array_set_size(reader->values, edit->value_count);
        g_array_set_size(reader->value_names, edit->value_count);
    }
    for (uint32_t i = 0; i < edit->value_count; i++) {
        IrEditValue *value = &g_array_index(reader->values, IrEditValue, i);
        bool result = edit->kind == WIRE_EDIT_OP_INSERT;
        value->node = result ? edit->node + 1 + i : read_ref(reader);
        value->type = result ? 0 : ir_read(&reader->bytes);
        value->name = read_name(reader, &g_array_index(reader->value_names, IrEditName, i));
    }
    edit->values = (const void *)reader->values->data;
}

/* Flattened, the reader's position stays in a register. */
__attribute__((flatten)) bool ir_edit_next(IrEditReader *reader, IrEdit *edit) {
    IrReader *bytes = &reader->bytes;
    if (ir_reader_left(bytes) == 0)
        return false;
    edit->kind = (WireEdit)ir_read(bytes);
    if (reader->base.guesses)
        ir_guesses_see_kind(reader->base.guesses, edit->kind);
    edit->node = read_node(reader, &reader->base.node);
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
        edit->name = read_name(reader, &reader->name);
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
        edit->name = read_name(reader, &reader->name);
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
        edit->name = read_name(reader, &reader->name);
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

static uint64_t guessed_code(IrGuesses *guesses, uint32_t base, uint32_t node) {
    uint32_t *guess = ir_guess_node(guesses);
    uint64_t from_base = zigzag(node - base);
    uint64_t from_guess = zigzag(node - *guess);
    *guess = node;
    return from_base < NEAR_DIFFERENCE || from_base <= from_guess ? 2 * from_base
                                                                  : (2 * from_guess) + 1;
}

static void write_node(GString *out, IrGuesses *guesses, uint32_t *base, uint32_t node) {
    ir_write(out, guesses ? guessed_code(guesses, *base, node) : zigzag(node - *base));
    *base = node;
}

static void write_ref(GString *out, const IrEditBase *base, uint32_t node) {
    if (!node)
        ir_write(out, 0);
    else if (base->guesses)
        ir_write(out, guessed_code(base->guesses, base->node, node) + 1);
    else
        ir_write(out, (uint64_t)zigzag(base->node - node) + 1);
}

/* Cuts off and returns the number that ends the name, without its leading zeros. 0 for none. */
static uint32_t take_counter(IrSlice *name) {
    uint32_t counter = 0;
    size_t stem = name->size;
    for (uint32_t unit = 1, digits = 1; digits <= MIN(name->size, (size_t)MAX_COUNTER_DIGITS);
         unit *= 10, digits++) {
        char digit = name->data[name->size - digits];
        if (!g_ascii_isdigit(digit))
            break;
        counter += unit * (uint32_t)(digit - '0');
        if (digit != '0')
            stem = name->size - digits;
    }
    if (stem > MAX_STEM_BYTES)
        return 0;
    name->size = stem;
    return counter;
}

static void write_name(GString *out, const IrEditBase *base, IrSlice name) {
    if (!base->guesses) {
        ir_write_name(out, name);
        return;
    }
    uint32_t counter = take_counter(&name);
    ir_write(out, (2 * name.size) + (counter != 0));
    if (name.size)
        g_string_append_len(out, name.data, (gssize)name.size);
    if (counter) {
        uint32_t *guess = ir_guess_counter(base->guesses, name);
        ir_write(out, zigzag(counter - *guess));
        *guess = counter;
    }
}

static void write_refs(GString *out, const IrEditBase *base, const IrEdit *edit, uint32_t offset,
                       uint32_t count) {
    ir_write(out, count);
    for (uint32_t i = 0; i < count; i++)
        write_ref(out, base, edit->refs[offset + i]);
}

static void write_place(GString *out, IrEditBase *base, const IrEdit *edit) {
    write_node(out, base->guesses, &base->parent, edit->parent);
    write_ref(out, base, edit->after);
}

static void write_state(GString *out, IrEditBase *base, const IrEdit *edit) {
    ir_write(out, edit->form);
    if (base->guesses)
        ir_guesses_see_form(base->guesses, edit->form);
    ir_write(out, edit->flags);
    ir_write(out, edit->location.file);
    ir_write(out, zigzag(edit->location.line - base->line));
    base->line = edit->location.line;
    ir_write(out, edit->location.column);
    ir_write(out, edit->location.text);
    write_refs(out, base, edit, 0, edit->operand_count);
    write_refs(out, base, edit, edit->operand_count, edit->successor_count);
}

static void write_values(GString *out, const IrEditBase *base, const IrEdit *edit) {
    ir_write(out, edit->value_count);
    for (uint32_t i = 0; i < edit->value_count; i++) {
        if (edit->kind != WIRE_EDIT_OP_INSERT) {
            write_ref(out, base, edit->values[i].node);
            ir_write(out, edit->values[i].type);
        }
        write_name(out, base, edit->values[i].name);
    }
}

void ir_edit_write(GString *out, IrEditBase *base, const IrEdit *edit) {
    ir_write(out, edit->kind);
    if (base->guesses)
        ir_guesses_see_kind(base->guesses, edit->kind);
    write_node(out, base->guesses, &base->node, edit->node);
    switch (edit->kind) {
    case WIRE_EDIT_OP_INSERT:
        write_place(out, base, edit);
        write_state(out, base, edit);
        write_values(out, base, edit);
        break;
    case WIRE_EDIT_OP_UPDATE:
        write_state(out, base, edit);
        break;
    case WIRE_EDIT_OP_MOVE:
        write_place(out, base, edit);
        write_ref(out, base, edit->last);
        break;
    case WIRE_EDIT_OP_ERASE:
    case WIRE_EDIT_BLOCK_ERASE:
        break;
    case WIRE_EDIT_BLOCK_INSERT:
        write_place(out, base, edit);
        ir_write(out, edit->region);
        write_name(out, base, edit->name);
        write_values(out, base, edit);
        break;
    case WIRE_EDIT_BLOCK_ARGUMENTS:
        write_values(out, base, edit);
        break;
    case WIRE_EDIT_BLOCK_MOVE:
        write_place(out, base, edit);
        ir_write(out, edit->region);
        break;
    case WIRE_EDIT_RENAME:
        write_name(out, base, edit->name);
        break;
    case WIRE_EDIT_REPLACE:
    case WIRE_EDIT_CLONE:
        write_refs(out, base, edit, 0, edit->operand_count);
        break;
    case WIRE_EDIT_OP_OPERAND:
        ir_write(out, edit->operand);
        write_ref(out, base, edit->value);
        break;
    case WIRE_EDIT_ORPHAN:
        ir_write(out, edit->type);
        write_name(out, base, edit->name);
        break;
    case WIRE_EDIT_STAMP:
        ir_write(out, edit->stamp.born);
        ir_write(out, edit->stamp.touched);
        ir_write(out, edit->stamp.reorders);
        break;
    }
}

bool ir_edits_copy(IrEditReader *reader, GString *out, IrGuesses *guesses) {
    size_t start = out->len;
    IrEditBase base = {.guesses = guesses};
    for (IrEdit edit; ir_edit_next(reader, &edit);)
        ir_edit_write(out, &base, &edit);
    if (reader->bytes.failed)
        g_string_truncate(out, start);
    else
        ir_end_name(out, start);
    return !reader->bytes.failed;
}
