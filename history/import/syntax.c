/* Turns each op's text into the custom syntax of a form, with holes for what it refers to. */
#include "history/import/tree.h"

#include <xxhash.h>

typedef struct {
    ImportText *text;
    IrArena *arena;
    GHashTable *values, *labels; /* by name */
    GString *key, *syntax;
    GPtrArray *operands, *successors, *arguments;

    ImportOp *op;
    ImportBlock *entry; /* of the region that the text leads up to, or NULL after the last */
    ImportDigest digest;
} Reader;

static ImportValue *visible(ImportValue *value, const ImportOp *op) {
    while (value && value->last_line < op->first_line)
        value = value->shadowed;
    return value;
}

static void define(GHashTable *table, ImportValue *value, const ImportOp *from,
                   uint32_t last_line) {
    value->shadowed = visible(g_hash_table_lookup(table, value->name), from);
    value->last_line = last_line;
    g_hash_table_insert(table, (void *)value->name, value);
}

/* A use may come before its definition, so a region's names are all known from its start. */
static void define_region(Reader *reader, ImportBlock *entry, const ImportOp *from) {
    for (ImportBlock *block = entry; block && block->entry == entry; block = block->next) {
        define(reader->labels, &block->label, from, entry->last_line);
        for (uint32_t i = 0; block->has_label && i < block->argument_count; i++)
            define(reader->values, block->arguments[i], from, entry->last_line);
        for (ImportOp *op = block->first; op; op = op->next)
            for (uint32_t i = 0; i < op->result_count; i++)
                if (op->results[i].part == 0)
                    define(reader->values, &op->results[i], from, entry->last_line);
    }
}

static ImportValue *look_up(Reader *reader, GHashTable *table, IrSlice name) {
    g_string_append_len(g_string_truncate(reader->key, 0), name.data, (gssize)name.size);
    return visible(g_hash_table_lookup(table, reader->key->str), reader->op);
}

static void put_hole(Reader *reader, WireHole kind, uint32_t first, uint32_t second) {
    char digits[sizeof "4294967295"];
    char *at = digits + sizeof digits;
    do
        *--at = (char)('0' + (first % 10));
    while (first /= 10);
    g_string_append_c(reader->syntax, WIRE_HOLE_OPEN);
    g_string_append_c(reader->syntax, (char)kind);
    g_string_append_len(reader->syntax, at, digits + sizeof digits - at);
    if (second)
        g_string_append_printf(reader->syntax, ",%u", second);
    g_string_append_c(reader->syntax, WIRE_HOLE_CLOSE);
}

/* A hole whose numbers are part of the op's shape. */
static void put_shaping_hole(Reader *reader, WireHole kind, uint32_t first, uint32_t second) {
    size_t start = reader->syntax->len;
    put_hole(reader, kind, first, second);
    import_digest_add(&reader->digest,
                      (IrSlice){reader->syntax->str + start, reader->syntax->len - start});
}

static const char *put_text(Reader *reader, const char *start, const char *end) {
    g_string_append_len(reader->syntax, start, end - start);
    import_digest_add(&reader->digest, (IrSlice){start, (size_t)(end - start)});
    return end;
}

static const char *put_term(Reader *reader, WireHole kind, const char *start, const char *end) {
    IrSlice source = {start, (size_t)(end - start)};
    put_hole(reader, kind, import_text_term(reader->text, source, &reader->digest), 0);
    return end;
}

/* A name that nothing defines, before a region with no label, is that region's argument. */
static const char *put_value(Reader *reader, const char *start) {
    const char *end = import_skip_word(start + 1);
    IrSlice name = {start + 1, (size_t)(end - start) - 1};
    ImportValue *value = look_up(reader, reader->values, name);
    if (value) {
        char *rest = (char *)end;
        uint64_t part = *end == '#' && value->parts ? g_ascii_strtoull(end + 1, &rest, 10) : 0;
        if (part >= MAX(value->parts, 1))
            return put_text(reader, start, rest);
        put_shaping_hole(reader, WIRE_HOLE_OPERAND, reader->operands->len, 0);
        g_ptr_array_add(reader->operands, value + part);
        return rest;
    }
    if (!name.size || !reader->entry || reader->entry->has_label)
        return put_text(reader, start, end);
    value = import_value_init(ir_arena_alloc(reader->arena, sizeof *value), reader->arena, name);
    value->block = reader->entry;
    define(reader->values, value, reader->op, reader->op->last_line);
    put_shaping_hole(reader, WIRE_HOLE_ARGUMENT, reader->entry->region, reader->arguments->len);
    g_ptr_array_add(reader->arguments, value);
    return end;
}

static const char *put_successor(Reader *reader, const char *start) {
    const char *end = import_skip_word(start + 1);
    ImportValue *label =
        look_up(reader, reader->labels, (IrSlice){start + 1, (size_t)(end - start) - 1});
    if (!label)
        return put_text(reader, start, end);
    put_shaping_hole(reader, WIRE_HOLE_SUCCESSOR, reader->successors->len, 0);
    g_ptr_array_add(reader->successors, label);
    return end;
}

static bool is_one_of(const char *start, const char *end, const char *const *words) {
    for (; *words; words++)
        if (strncmp(*words, start, (size_t)(end - start)) == 0 && !(*words)[end - start])
            return true;
    return false;
}

static bool is_scalar_type(const char *start, const char *end) {
    static const char *const prefixes[] = {"i", "si", "ui", "f", "bf", NULL};
    static const char *const names[] = {"index", NULL};
    const char *digits = end;
    while (digits > start && g_ascii_isdigit(digits[-1]))
        digits--;
    return is_one_of(start, digits, digits < end ? prefixes : names);
}

static const char *put_word(Reader *reader, const char *start) {
    static const char *const types[] = {"tensor", "memref", "vector", "complex", "tuple", NULL};
    const char *word_end = import_skip_word(start + 1);
    const char *end = *word_end == '<' ? import_skip_brackets(word_end) : NULL;
    if (*start == '!' ||
        (end ? is_one_of(start, word_end, types) : is_scalar_type(start, word_end)))
        return put_term(reader, WIRE_HOLE_TYPE, start, end ? end : word_end);
    if (*start == '#' || end)
        return put_term(reader, WIRE_HOLE_ATTRIBUTE, start, end ? end : word_end);
    return put_text(reader, start, word_end);
}

/* Locations are kept apart from the text. The last that an op has is its own. */
static const char *take_location(Reader *reader, const char *line, const char *space) {
    if (strncmp(space, " loc(", 5) != 0 || (space > line && strchr("=,", space[-1])))
        return NULL;
    const char *end = import_skip_brackets(space + 4);
    if (end && !*end)
        reader->op->location =
            import_text_location(reader->text, (IrSlice){space, (size_t)(end - space)});
    return end;
}

static const char *put_token(Reader *reader, const char *line, const char *at) {
    const char *end;
    switch (*at) {
    case '%':
        return put_value(reader, at);
    case '^':
        return put_successor(reader, at);
    case '"':
        return put_term(reader, WIRE_HOLE_ATTRIBUTE, at, import_skip_string(at));
    case '@':
        return put_term(reader, WIRE_HOLE_SYMBOL, at,
                        at[1] == '"' ? import_skip_string(at + 1) : import_skip_word(at + 1));
    case ' ':
        end = take_location(reader, line, at);
        return end ? end : put_text(reader, at, at + 1);
    default:
        return *at == '#' || *at == '!' || g_ascii_isalnum(*at) ? put_word(reader, at)
                                                                : put_text(reader, at, at + 1);
    }
}

static void put_region(Reader *reader) {
    ImportBlock *entry = reader->entry;
    uint32_t flags = WIRE_REGION_TERMINATOR;
    if (entry->has_label) {
        flags |= WIRE_REGION_ENTRY_ARGUMENTS | WIRE_REGION_EMPTY_BLOCK;
    } else {
        entry->argument_count = reader->arguments->len;
        entry->arguments = import_copy_values(reader->arena, reader->arguments);
        g_ptr_array_set_size(reader->arguments, 0);
    }
    put_shaping_hole(reader, WIRE_HOLE_REGION, entry->region, flags);
    do
        reader->entry = reader->entry->next;
    while (reader->entry && reader->entry->entry == entry);
}

/* In custom syntax, a definition has its symbol before any operand. So has a call, but that has
 * no region and stands in no module. */
static void find_symbol(Reader *reader, ImportOp *op) {
    static const char key[] = "sym_name = ";
    const ImportOp *parent = import_parent(op);
    const char *at = NULL;
    if (op->is_quoted) {
        at = strstr(op->pieces->start, key);
        at = at ? at : strstr(op->last_piece->start, key);
        at = at ? at + strlen(key) : NULL;
    } else if (op->region_count || !parent || g_str_has_suffix(parent->name, "module")) {
        at = op->pieces->start + strcspn(op->pieces->start, "@%({");
        at = *at == '@' ? at + 1 : NULL;
    }
    if (!at || op->result_count)
        return;
    size_t size = *at == '"' ? strcspn(++at, "\"") : (size_t)(import_skip_word(at) - at);
    op->symbol = ir_arena_string(reader->arena, (IrSlice){at, size});
}

static void read_op(Reader *reader, ImportOp *op) {
    reader->op = op;
    reader->entry = op->first_block;
    reader->digest = IMPORT_EMPTY_DIGEST;
    g_string_truncate(reader->syntax, 0);
    g_ptr_array_set_size(reader->operands, 0);
    find_symbol(reader, op);
    uint32_t indent = op->pieces->line->indent;
    for (const ImportPiece *piece = op->pieces; piece; piece = piece->next) {
        const ImportLine *line = piece->line;
        if (piece != op->pieces && !line->closes)
            put_shaping_hole(reader, WIRE_HOLE_NEWLINE, MAX(line->indent, indent) - indent, 0);
        const char *end = line->text.data + line->text.size - line->opens;
        for (const char *at = piece->start; at < end;)
            at = put_token(reader, line->text.data, at);
        if (line->opens && reader->entry)
            put_region(reader);
    }
    /* The module holds the resources: their users are also seen in dumps that have none. */
    if (op->first_line == 0 && import_text_resources(reader->text))
        put_shaping_hole(reader, WIRE_HOLE_ATTRIBUTE, import_text_resources(reader->text), 0);
    op->operand_count = reader->operands->len;
    op->successor_count = reader->successors->len;
    g_ptr_array_extend(reader->operands, reader->successors, NULL, NULL);
    g_ptr_array_set_size(reader->successors, 0);
    op->refs = import_copy_values(reader->arena, reader->operands);
    op->syntax = ir_string_slice(reader->syntax);
    op->syntax.data = ir_arena_string(reader->arena, op->syntax);
    op->shape = XXH3_64bits_withSeed(op->name, strlen(op->name),
                                     (reader->digest.value * 2) + op->is_quoted);
}

void import_read_syntax(ImportText *text, ImportOp *top) {
    g_autoptr(GHashTable) values = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) labels = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) key = g_string_new("");
    g_autoptr(GString) syntax = g_string_new("");
    g_autoptr(GPtrArray) operands = g_ptr_array_new();
    g_autoptr(GPtrArray) successors = g_ptr_array_new();
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    Reader reader = {.text = text,
                     .arena = &top->arena,
                     .values = values,
                     .labels = labels,
                     .key = key,
                     .syntax = syntax,
                     .operands = operands,
                     .successors = successors,
                     .arguments = arguments};
    for (ImportOp *op = top; op; op = import_walk(top, op, true)) {
        if (op->block && !op->previous && g_hash_table_add(entered, op->block->entry))
            define_region(&reader, op->block->entry, op);
        read_op(&reader, op);
    }
}
