#include "history/ask/resolve.h"

typedef enum { BY_NUMBER, BY_VALUE, BY_SYMBOL, BY_NAME, BY_LOCATION } QueryKind;

typedef struct {
    QueryKind kind;
    char *scope; /* a symbol, or NULL */
    char *name;  /* a value's, a symbol's, an op's or a file's */
    uint32_t number, column;
    IrTerms *terms;
    GArray *found; /* HistoryTarget */
} Query;

static void clear_query(Query *query) {
    g_free(query->scope);
    g_free(query->name);
    g_array_unref(query->found);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, clear_query)

static char *symbol_name(const char *text, size_t length) {
    bool quoted = length >= 2 && text[0] == '"' && text[length - 1] == '"';
    return quoted ? g_strndup(text + 1, length - 2) : g_strndup(text, length);
}

static uint32_t parse_number(const char *text) {
    return (uint32_t)MIN(g_ascii_strtoull(text, NULL, 10), UINT32_MAX);
}

char *history_parse_place(const char *text, HistoryLocation *place) {
    g_auto(GStrv) parts = g_regex_split_simple(":(\\d+)(?::(\\d+))?$", text, G_REGEX_RAW, 0);
    if (g_strv_length(parts) < 2)
        return NULL;
    char *file = g_strdup(parts[0]);
    *place = (HistoryLocation){file, parse_number(parts[1]), parts[2] ? parse_number(parts[2]) : 0};
    return file;
}

static void parse_query(Query *query, const char *text) {
    const char *slash = *text == '@' ? strchr(text, '/') : NULL;
    if (slash && !(text[1] == '"' && slash[-1] != '"')) {
        query->scope = symbol_name(text + 1, (size_t)(slash - text - 1));
        text = slash + 1;
    }
    HistoryLocation place;
    g_autofree char *file = history_parse_place(text, &place);
    if (*text == '%') {
        query->kind = BY_VALUE;
        query->name = g_strdup(text + 1);
    } else if (*text == '@') {
        query->kind = BY_SYMBOL;
        query->name = symbol_name(text + 1, strlen(text + 1));
    } else if (*text && !text[strspn(text, G_CSET_DIGITS)]) {
        query->kind = BY_NUMBER;
        query->number = parse_number(text);
    } else if (file) {
        query->kind = BY_LOCATION;
        query->name = g_steal_pointer(&file);
        query->number = place.line;
        query->column = place.column;
    } else {
        query->kind = BY_NAME;
        query->name = g_strdup(text);
    }
}

bool history_is_same_file(const char *one, const char *other) {
    if (strlen(one) > strlen(other))
        return history_is_same_file(other, one);
    return !*one || g_str_equal(one, other) ||
           (g_str_has_suffix(other, one) && other[strlen(other) - strlen(one) - 1] == '/');
}

bool history_is_at(IrTerms *terms, IrLocation location, HistoryLocation place) {
    return location.file && location.line == place.line &&
           (!place.column || location.column == place.column) &&
           history_is_same_file(place.file, ir_term_start(terms, location.file));
}

static bool matches_op(const Query *query, uint32_t id, const IrForm *form, IrLocation location) {
    const char *dot = strchr(form->name, '.');
    switch (query->kind) {
    case BY_NUMBER:
        return id == query->number;
    case BY_SYMBOL:
        return *form->symbol && g_str_equal(form->symbol, query->name);
    case BY_NAME:
        return g_str_equal(form->name, query->name) || (dot && g_str_equal(dot + 1, query->name));
    case BY_LOCATION:
        return history_is_at(query->terms, location,
                             (HistoryLocation){query->name, query->number, query->column});
    default:
        return false;
    }
}

/* %r names the op of the results %r#0 and %r#1. */
static bool matches_value(const Query *query, IrSlice name) {
    size_t length = query->kind == BY_VALUE ? strlen(query->name) : 0;
    return length && name.size >= length && memcmp(name.data, query->name, length) == 0 &&
           (name.size == length ||
            (name.size == length + 2 && memcmp(name.data + length, "#0", 2) == 0));
}

static bool is_in_scope(const Query *query, const IrOp *op) {
    while (query->scope && op && !g_str_equal(op->form->symbol, query->scope))
        op = ir_op_parent(op);
    return op != NULL;
}

static void add_target(Query *query, uint32_t op, uint32_t argument, int64_t step) {
    HistoryTarget target = {op, argument, step};
    g_array_append_val(query->found, target);
}

static void search_op(Query *query, const IrOp *op, int64_t step) {
    bool matches = matches_op(query, op->node.id, op->form, op->location);
    for (uint32_t i = 0; i < op->form->result_count; i++)
        matches |= matches_value(query, ir_slice(op->results[i].name));
    if (matches && is_in_scope(query, op))
        add_target(query, op->node.id, 0, step);
    for (uint32_t region = 0; region < op->form->region_count; region++)
        for (const IrBlock *block = op->regions[region].first; block; block = block->next)
            for (uint32_t i = 0; i < block->argument_count; i++)
                if (matches_value(query, ir_slice(block->arguments[i]->name)) &&
                    is_in_scope(query, op))
                    add_target(query, op->node.id, block->arguments[i]->node.id, step);
}

static bool search_edit(void *context, int64_t step, const IrEdit *edit) {
    Query *query = context;
    bool is_op = edit->kind == WIRE_EDIT_OP_INSERT;
    const IrForm *form = is_op ? ir_form(query->terms, edit->form) : NULL;
    if (form && matches_op(query, edit->node, form, edit->location))
        add_target(query, edit->node, 0, step);
    if (is_op || edit->kind == WIRE_EDIT_BLOCK_INSERT)
        for (uint32_t i = 0; i < edit->value_count; i++)
            if (matches_value(query, edit->values[i].name))
                add_target(query, is_op ? edit->node : edit->parent,
                           is_op ? 0 : edit->values[i].node, step);
    return true;
}

/* Each op is taken at the step that first inserted it. */
static void search_all_steps(History *history, HistoryCursor *cursor, Query *query) {
    history_scan_edits(cursor, 0, history_step_count(history) - 1, search_edit, query);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < query->found->len; i++) {
        HistoryTarget target = g_array_index(query->found, HistoryTarget, i);
        const Ir *ir = history_seek(cursor, target.step);
        const IrOp *op = ir ? ir_op(ir, target.op) : NULL;
        if (op && is_in_scope(query, op) &&
            g_hash_table_add(seen, GUINT_TO_POINTER(target.argument ? target.argument : target.op)))
            g_array_index(query->found, HistoryTarget, kept++) = target;
    }
    g_array_set_size(query->found, kept);
}

GArray *history_resolve(History *history, HistoryCursor *cursor, const char *text, int64_t step) {
    g_auto(Query) query = {.terms = history_terms(history),
                           .found = g_array_new(FALSE, FALSE, sizeof(HistoryTarget))};
    parse_query(&query, text);
    const Ir *ir = history_seek(cursor, step);
    for (const IrOp *root = ir ? ir_first_root(ir) : NULL; root; root = root->next)
        for (const IrOp *op = root; op; op = ir_op_walk(root, op))
            search_op(&query, op, step);
    if (query.found->len == 0)
        search_all_steps(history, cursor, &query);
    return g_array_ref(query.found);
}
