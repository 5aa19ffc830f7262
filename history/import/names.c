/* Gives what a dump has kept its old nodes and names, and what is new the log's name if that is
 * free. A name is unique in its scope, so no later move can make two collide. */
#include "history/import/tree.h"

typedef struct {
    ImportSink *sink;
    IrArena *arena;
    GHashTable *taken;
    GPtrArray *newcomers; /* ImportValue */
} Namer;

/* The twin's memory is about to be freed. */
static void note(Namer *namer, ImportValue *value) {
    if (value->twin) {
        value->id = value->twin->id;
        if (!g_str_equal(value->name, value->twin->name))
            value->name = ir_arena_string(namer->arena, ir_slice(value->twin->name));
        g_hash_table_add(namer->taken, (void *)value->name);
        return;
    }
    value->id = ++namer->sink->nodes;
    if (value->part == 0)
        g_ptr_array_add(namer->newcomers, value);
}

static void rename_value(Namer *namer, ImportValue *value, GHashTable *counters) {
    size_t digits = strlen(value->name);
    while (digits && g_ascii_isdigit(value->name[digits - 1]))
        digits--;
    g_autofree char *stem = g_strndup(value->name, digits);
    if (digits && stem[digits - 1] != '_' && !g_str_equal(stem, "arg") &&
        !g_str_equal(stem, "bb")) {
        g_free(stem);
        stem = g_strconcat(value->name, "_", NULL);
    }
    guint counter = GPOINTER_TO_UINT(g_hash_table_lookup(counters, stem));
    g_autoptr(GString) name = g_string_new("");
    do
        g_string_printf(name, "%s%u", stem, counter++);
    while (g_hash_table_contains(namer->taken, name->str));
    g_hash_table_insert(counters, g_steal_pointer(&stem), GUINT_TO_POINTER(counter));
    const char *kept = ir_arena_string(namer->arena, ir_string_slice(name));
    g_hash_table_add(namer->taken, (void *)kept);
    for (uint32_t i = 0; i < MAX(value->parts, 1); i++)
        value[i].name = kept;
}

static void name_newcomers(Namer *namer) {
    guint clashes = 0;
    for (guint i = 0; i < namer->newcomers->len; i++) {
        ImportValue *value = namer->newcomers->pdata[i];
        if (!g_hash_table_add(namer->taken, (void *)value->name))
            namer->newcomers->pdata[clashes++] = value;
    }
    if (clashes) {
        g_autoptr(GHashTable) counters =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < clashes; i++)
            rename_value(namer, namer->newcomers->pdata[i], counters);
    }
    g_ptr_array_set_size(namer->newcomers, 0);
    g_hash_table_remove_all(namer->taken);
}

static void note_op(Namer *namer, ImportOp *op) {
    op->id = op->twin ? op->twin->id : ++namer->sink->nodes;
    for (uint32_t i = 0; i < op->result_count; i++)
        note(namer, &op->results[i]);
}

static void note_arguments(Namer *namer, const ImportOp *op) {
    for (const ImportBlock *block = op->first_block; block; block = block->next)
        for (uint32_t i = 0; i < block->argument_count; i++)
            note(namer, block->arguments[i]);
}

/* In one diff, a name must not mean both a value that went and one that came. */
static void reserve_old_names(Namer *namer, const ImportOp *scope) {
    for (const ImportOp *op = scope; op;
         op = import_walk(scope, op, op == scope || !import_is_scope(op))) {
        for (uint32_t i = 0; i < op->result_count; i++)
            g_hash_table_add(namer->taken, (void *)op->results[i].name);
        if (op != scope && import_is_scope(op))
            continue;
        for (const ImportBlock *block = op->first_block; block; block = block->next)
            for (uint32_t i = 0; i < block->argument_count; i++)
                g_hash_table_add(namer->taken, (void *)block->arguments[i]->name);
    }
}

static void name_scope(Namer *namer, const ImportOp *scope) {
    g_autoptr(GPtrArray) ops = import_scope_ops(scope);
    note_arguments(namer, scope);
    for (guint i = 0; i < ops->len; i++) {
        note_op(namer, ops->pdata[i]);
        if (!import_is_scope(ops->pdata[i]))
            note_arguments(namer, ops->pdata[i]);
    }
    if (scope->twin && namer->newcomers->len)
        reserve_old_names(namer, scope->twin);
    name_newcomers(namer);
}

void import_number(ImportSink *sink, ImportOp *now) {
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) newcomers = g_ptr_array_new();
    Namer namer = {sink, &now->arena, taken, newcomers};
    note_op(&namer, now);
    name_newcomers(&namer);
    for (const ImportOp *op = now; op; op = import_walk(now, op, true)) {
        if (op->region_count && (op == now || import_is_scope(op)))
            name_scope(&namer, op);
        for (ImportBlock *block = op->first_block; block; block = block->next) {
            note(&namer, &block->label);
            if (!block->next || block->next->entry != block->entry)
                name_newcomers(&namer);
        }
    }
}
