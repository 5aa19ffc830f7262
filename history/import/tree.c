/* Finds the ops, regions, blocks and definitions of a dump from its lines. */
#include "history/import/tree.h"

#include <xxhash.h>

/* Past this, "%r:N" is taken for text. */
enum { MAX_RESULTS = 1 << 20 };

typedef struct {
    ImportOp *op;
    ImportBlock *block; /* its latest */
} Open;

typedef struct {
    ImportText *text;
    IrArena arena;
    GArray *open;      /* Open: the ops around the line */
    Open latest;       /* the op that the last line belonged to */
    GArray *results;   /* ImportValue */
    GPtrArray *listed; /* ImportValue */
} Parser;

static ImportOp *first_op_from(const ImportBlock *block) {
    while (block && !block->first)
        block = block->next;
    return block ? block->first : NULL;
}

ImportOp *import_walk(const ImportOp *top, const ImportOp *op, bool enter) {
    ImportOp *next = enter ? first_op_from(op->first_block) : NULL;
    for (; !next && op != top; op = op->block->parent)
        next = op->next ? op->next : first_op_from(op->block->next);
    return next;
}

GPtrArray *import_scope_ops(const ImportOp *scope) {
    GPtrArray *ops = g_ptr_array_new();
    for (ImportOp *op = import_walk(scope, scope, true); op;
         op = import_walk(scope, op, !import_is_scope(op))) {
        op->position = ops->len;
        g_ptr_array_add(ops, op);
    }
    return ops;
}

void import_tree_free(ImportOp *top) {
    g_autoptr(GArray) arenas = g_array_new(FALSE, FALSE, sizeof(IrArena));
    for (const ImportOp *op = top; op; op = import_walk(top, op, true))
        if (op->arena.page)
            g_array_append_val(arenas, op->arena);
    for (guint i = 0; i < arenas->len; i++)
        ir_arena_release(&g_array_index(arenas, IrArena, i), (IrArena){0});
}

/* MLIR counts in "%3", "%arg3" and "%cst_3", but not in "%c3". */
ImportValue *import_value_init(ImportValue *value, IrArena *arena, IrSlice name) {
    size_t stem = name.size;
    while (stem && g_ascii_isdigit(name.data[stem - 1]))
        stem--;
    if (stem && name.data[stem - 1] == '_')
        stem--;
    else if (stem && !(stem == 3 && memcmp(name.data, "arg", 3) == 0))
        stem = name.size;
    *value =
        (ImportValue){.name = ir_arena_string(arena, name), .stem = XXH3_64bits(name.data, stem)};
    return value;
}

static IrSlice word_at(const char *at) {
    return (IrSlice){at, (size_t)(import_skip_word(at) - at)};
}

/* Returns where the op's name starts. */
static const char *parse_results(Parser *parser, ImportOp *op, const char *start) {
    GArray *results = g_array_set_size(parser->results, 0);
    const char *at = start;
    while (*at == '%') {
        IrSlice name = word_at(at + 1);
        ImportValue value;
        import_value_init(&value, &parser->arena, name)->op = op;
        at = name.data + name.size;
        uint64_t parts = *at == ':' ? g_ascii_strtoull(at + 1, (char **)&at, 10) : 0;
        if (parts > MAX_RESULTS || results->len > MAX_RESULTS)
            return start;
        for (value.parts = (uint32_t)parts; value.part < MAX(parts, 1); value.part++)
            g_array_append_val(results, value);
        at += strncmp(at, ", ", 2) == 0 ? 2 : 0;
    }
    if (!results->len || strncmp(at, " = ", 3) != 0)
        return start;
    size_t size = results->len * sizeof(ImportValue);
    op->results = memcpy(ir_arena_alloc(&parser->arena, size), results->data, size);
    op->result_count = results->len;
    return at + 3;
}

static void add_piece(Parser *parser, ImportOp *op, const ImportLine *line, const char *start) {
    ImportPiece *piece = ir_arena_alloc(&parser->arena, sizeof *piece);
    *piece = (ImportPiece){line, start, NULL};
    *(op->last_piece ? &op->last_piece->next : &op->pieces) = piece;
    op->last_piece = piece;
}

static ImportOp *start_op(Parser *parser, ImportBlock *block, const ImportLine *line) {
    ImportOp *op = ir_arena_alloc(&parser->arena, sizeof *op);
    const char *at = parse_results(parser, op, line->text.data);
    IrSlice name = word_at(at + (*at == '"'));
    op->is_quoted = *at == '"' && name.data[name.size] == '"';
    if (*at == '"' && !op->is_quoted)
        name = (IrSlice){at, 0};
    op->name = ir_arena_string(&parser->arena, name);
    if (!op->is_quoted && g_str_equal(op->name, "module"))
        op->name = IMPORT_MODULE;
    op->symbol = "";
    op->line_hash = XXH3_64bits(line->text.data, line->text.size);
    add_piece(parser, op, line, name.data + name.size + op->is_quoted);
    if (block) {
        op->block = block;
        op->previous = block->last;
        *(block->last ? &block->last->next : &block->first) = op;
        block->last = op;
    }
    return op;
}

static ImportBlock *add_block(Parser *parser, Open *open) {
    ImportBlock *block = ir_arena_alloc(&parser->arena, sizeof *block);
    block->label = (ImportValue){.name = "bb0", .block = block};
    block->parent = open->op;
    block->entry = open->block ? open->block->entry : NULL;
    block->region = open->op->region_count - 1;
    block->position = open->block ? open->block->position + 1 : 0;
    *(open->block ? &open->block->next : &open->op->first_block) = block;
    return open->block = block;
}

/* The end of the type at `at`, which a location, the next argument or "):" follows. */
static const char *skip_type(const char *at) {
    while (*at && *at != ')' && strncmp(at, ", %", 3) != 0 && strncmp(at, " loc(", 5) != 0) {
        const char *end = *at == '<' || *at == '(' ? import_skip_brackets(at) : NULL;
        at = end ? end : at + 1;
    }
    return at;
}

static void parse_label(Parser *parser, Open *open, const ImportLine *line) {
    ImportBlock *block = open->block;
    if (block->first || block->has_label)
        block = add_block(parser, open);
    block->has_label = true;
    block->label.name = ir_arena_string(&parser->arena, word_at(line->text.data + 1));
    g_ptr_array_set_size(parser->listed, 0);
    for (const char *at = line->text.data; *(at += strcspn(at, "%\""));) {
        if (*at == '"') {
            at = import_skip_string(at);
            continue;
        }
        IrSlice name = word_at(at + 1);
        ImportValue *value = ir_arena_alloc(&parser->arena, sizeof *value);
        import_value_init(value, &parser->arena, name)->block = block;
        const char *type = name.data + name.size + strspn(name.data + name.size, ": ");
        at = skip_type(type);
        ImportDigest digest = IMPORT_EMPTY_DIGEST;
        value->type = import_text_term(parser->text, (IrSlice){type, (size_t)(at - type)}, &digest);
        value->type_digest = digest.value;
        g_ptr_array_add(parser->listed, value);
    }
    block->argument_count = parser->listed->len;
    block->arguments = import_copy_values(&parser->arena, parser->listed);
}

ImportValue **import_copy_values(IrArena *arena, const GPtrArray *values) {
    ImportValue **copy = (ImportValue **)ir_arena_alloc(arena, values->len * sizeof(void *));
    for (guint i = 0; i < values->len; i++)
        copy[i] = values->pdata[i];
    return copy;
}

static bool continues(const ImportOp *op, const ImportLine *line) {
    char first = *line->text.data;
    return !op->block || line->indent > op->pieces->line->indent ||
           !(first == '%' || first == '"' || first == '_' || g_ascii_isalpha(first));
}

static void parse_line(Parser *parser, const ImportLine *line, uint32_t number) {
    GArray *stack = parser->open;
    Open *open = stack->len ? &g_array_index(stack, Open, stack->len - 1) : NULL;
    Open *latest = &parser->latest;
    if (open && line->closes) {
        *latest = *open;
        latest->block->entry->last_line = number;
        g_array_set_size(stack, stack->len - 1);
        add_piece(parser, latest->op, line, line->text.data + 1);
    } else if (open && *line->text.data == '^' && line->text.data[line->text.size - 1] == ':') {
        parse_label(parser, open, line);
        latest->op = NULL;
        return;
    } else if (latest->op && continues(latest->op, line)) {
        add_piece(parser, latest->op, line, line->text.data);
    } else {
        *latest = (Open){.op = start_op(parser, open ? open->block : NULL, line)};
        latest->op->first_line = number;
    }
    latest->op->last_line = number;
    if (line->opens) {
        latest->op->region_count++;
        ImportBlock *entry = add_block(parser, latest);
        entry->entry = entry;
        g_array_append_val(stack, *latest);
        latest->op = NULL;
    }
}

ImportOp *import_parse(ImportText *text, const ImportDump *dump, uint32_t first, uint32_t last) {
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Open));
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(ImportValue));
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    Parser parser = {.text = text, .open = open, .results = results, .listed = listed};
    for (uint32_t number = first; number <= last; number++)
        parse_line(&parser, &g_array_index(dump->lines, ImportLine, number), number);
    ImportOp *top = parser.latest.op;
    g_assert(top && !top->block);
    top->arena = parser.arena;
    import_read_syntax(text, top);
    return top;
}
