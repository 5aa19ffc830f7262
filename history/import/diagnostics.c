#include "history/import/diagnostics.h"

#include <xxhash.h>

static const char QUOTATION[] = "see current operation: ";

static const ImportDiagnostic *at(const GArray *diagnostics, guint index) {
    return &g_array_index(diagnostics, ImportDiagnostic, index);
}

static guint end_of_notes(const GArray *diagnostics, guint first) {
    guint end = first + 1;
    while (end < diagnostics->len && at(diagnostics, end)->severity == WIRE_NOTE)
        end++;
    return end;
}

/* The first line of the op that a diagnostic's notes quote, or "". */
static const char *quoted_op(const GArray *diagnostics, guint first, guint end) {
    for (guint i = first; i < end; i++)
        if (g_str_has_prefix(at(diagnostics, i)->message, QUOTATION))
            return at(diagnostics, i)->message + strlen(QUOTATION);
    return "";
}

/* "'arith.addi' op ...", or "failed to legalize operation 'arith.addi'". */
static IrSlice named_op(const char *message, const char *quoted) {
    const char *quote = strchr(*quoted ? quoted : message, *quoted ? '"' : '\'');
    return quote ? (IrSlice){quote + 1, strcspn(quote + 1, "\"'")} : ir_slice("");
}

static uint64_t op_key(IrSlice name, IrLocation location) {
    return XXH3_64bits_withSeed(name.data, name.size, XXH3_64bits(&location, sizeof location));
}

/* A key that fits two ops finds neither. */
static void add_key(GHashTable *ops_by_key, uint64_t key, const ImportOp *op) {
    bool is_known = g_hash_table_contains(ops_by_key, &key);
    g_hash_table_insert(ops_by_key, g_memdup2(&key, sizeof key), is_known ? NULL : (void *)op);
}

static GHashTable *index_ops(const ImportOp *scope) {
    GHashTable *ops_by_key = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (const ImportOp *op = scope; op; op = import_walk(scope, op, true)) {
        add_key(ops_by_key, op->line_hash, op);
        add_key(ops_by_key, op_key(ir_slice(op->name), (IrLocation){0}), op);
        if (op->location.file) {
            add_key(ops_by_key, op_key(ir_slice(op->name), op->location), op);
            add_key(ops_by_key, op_key(ir_slice(""), op->location), op);
        }
    }
    return ops_by_key;
}

/* 0 if no key finds one. */
static uint32_t find_op(GHashTable *ops_by_key, const char *message, const char *quoted,
                        IrLocation location) {
    IrSlice name = named_op(message, quoted);
    const uint64_t keys[] = {XXH3_64bits(quoted, strlen(quoted)), op_key(name, location),
                             op_key(ir_slice(""), location), op_key(name, (IrLocation){0})};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++) {
        const ImportOp *op = g_hash_table_lookup(ops_by_key, &keys[i]);
        if (op)
            return op->id;
    }
    return 0;
}

static void record_diagnostic(ImportSink *sink, const GArray *diagnostics, guint first, guint end,
                              GHashTable *ops_by_key, uint32_t scope) {
    g_autoptr(GString) payload = g_string_new("");
    const char *quoted = quoted_op(diagnostics, first, end);
    ir_write(payload, at(diagnostics, first)->severity);
    for (guint i = first; i < end; i++) {
        const ImportDiagnostic *part = at(diagnostics, i);
        IrLocation location = {import_name(sink, part->file), part->line, part->column, 0};
        bool is_own = i == first || g_str_has_prefix(part->message, QUOTATION);
        uint32_t op =
            find_op(ops_by_key, i == first ? part->message : "", is_own ? quoted : "", location);
        ir_write(payload, op || !is_own ? op : scope);
        ir_write(payload, import_name(sink, part->message));
        ir_write(payload, location.file);
        ir_write(payload, location.line);
        ir_write(payload, location.column);
        if (i == first)
            ir_write(payload, end - first - 1);
    }
    import_send(sink, WIRE_DIAGNOSTIC, NULL, 0, ir_string_slice(payload));
}

void import_record_output(ImportSink *sink, ImportOutput *output, const ImportOp *scope) {
    GArray *diagnostics = output->diagnostics;
    g_autoptr(GHashTable) ops_by_key = diagnostics->len ? index_ops(scope) : NULL;
    for (guint first = 0, end; first < diagnostics->len; first = end) {
        end = end_of_notes(diagnostics, first);
        record_diagnostic(sink, diagnostics, first, end, ops_by_key, scope->id);
    }
    g_array_set_size(diagnostics, 0);
    if (output->text->len)
        history_recorder_stderr(sink->recorder, ir_string_slice(output->text));
    g_string_truncate(output->text, 0);
}

static bool has_line(const ImportDump *dump, const char *text) {
    for (guint i = 0; i < dump->lines->len; i++)
        if (g_str_equal(g_array_index(dump->lines, ImportLine, i).text.data, text))
            return true;
    return false;
}

void import_assign_output(ImportOutput *output, const GPtrArray *dumps) {
    GArray *diagnostics = output->diagnostics;
    guint chosen = 0;
    for (guint first = 0, end; first < diagnostics->len; first = end) {
        end = end_of_notes(diagnostics, first);
        const char *quoted = quoted_op(diagnostics, first, end);
        /* Several functions may fail on the same line, so they take turns. */
        guint tried = 0;
        while (tried < dumps->len && !has_line(dumps->pdata[(chosen + tried) % dumps->len], quoted))
            tried++;
        chosen = tried < dumps->len ? (chosen + tried) % dumps->len : dumps->len - 1;
        ImportDump *dump = dumps->pdata[chosen++];
        g_array_append_vals(dump->output.diagnostics, at(diagnostics, first), end - first);
    }
    g_free(g_array_steal(diagnostics, NULL));
    import_output_move(&((ImportDump *)dumps->pdata[dumps->len - 1])->output, output);
}
