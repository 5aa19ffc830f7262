#include "history/import/sink.h"

void import_sink_init(ImportSink *sink, HistoryRecorder *recorder) {
    *sink = (ImportSink){
        .recorder = recorder,
        .builder = ir_builder_new(),
        .rules = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, ir_bytes_unref, NULL),
        .scratch = g_string_new(""),
        .alias_names = g_hash_table_new(NULL, NULL),
        .taken_aliases = g_hash_table_new(NULL, NULL)};
}

void import_sink_clear(ImportSink *sink) {
    ir_builder_free(sink->builder);
    g_hash_table_unref(sink->rules);
    g_string_free(sink->scratch, TRUE);
    g_hash_table_unref(sink->alias_names);
    g_hash_table_unref(sink->taken_aliases);
}

void import_edit(ImportSink *sink, const IrEdit *edit) {
    if (!ir_builder_apply(sink->builder, edit))
        history_fail(history_recorder_history(sink->recorder), ERROR_RANGE,
                     "cannot import: a change between two dumps does not fit the IR");
}

void import_send(ImportSink *sink, WireMessage kind, const uint32_t *numbers, size_t count,
                 IrSlice rest) {
    IrTerms *terms = ir_terms(ir_builder_ir(sink->builder));
    while (sink->terms_sent < ir_terms_count(terms))
        history_recorder_feed(sink->recorder, WIRE_TERM, ir_term(terms, ++sink->terms_sent));
    g_autoptr(GString) payload = g_string_new("");
    for (size_t i = 0; i < count; i++)
        ir_write(payload, numbers[i]);
    g_string_append_len(payload, rest.data, (gssize)rest.size);
    history_recorder_feed(sink->recorder, kind, ir_string_slice(payload));
}

uint32_t import_term(ImportSink *sink, IrSlice text) {
    g_string_append_len(g_string_truncate(sink->scratch, 0), text.data, (gssize)text.size);
    return ir_builder_term(sink->builder, sink->scratch->str);
}

uint32_t import_name(ImportSink *sink, const char *text) {
    return text ? ir_builder_term(sink->builder, text) : 0;
}

uint32_t import_rule(ImportSink *sink, WireStepKind kind, const char *name, const char *op_name) {
    const uint32_t fields[] = {kind, import_name(sink, name), import_name(sink, op_name), 0, 0};
    g_autoptr(GBytes) key = g_bytes_new(fields, sizeof fields);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(sink->rules, key));
    if (!number) {
        number = g_hash_table_size(sink->rules) + 1;
        g_hash_table_insert(sink->rules, g_steal_pointer(&key), GUINT_TO_POINTER(number));
        import_send(sink, WIRE_RULE, fields, G_N_ELEMENTS(fields), ir_slice(""));
    }
    return number;
}

uint32_t import_alias_name(ImportSink *sink, const char *name, uint32_t definition) {
    void *given = g_hash_table_lookup(sink->alias_names, GUINT_TO_POINTER(definition));
    if (given)
        return GPOINTER_TO_UINT(given);
    void *wanted = given = GUINT_TO_POINTER(import_name(sink, name));
    guint suffix = GPOINTER_TO_UINT(g_hash_table_lookup(sink->taken_aliases, wanted));
    while (g_hash_table_contains(sink->taken_aliases, given)) {
        g_autofree char *longer = g_strdup_printf("%s_%u", name, ++suffix);
        given = GUINT_TO_POINTER(import_name(sink, longer));
    }
    g_hash_table_insert(sink->taken_aliases, given, NULL);
    g_hash_table_insert(sink->taken_aliases, wanted, GUINT_TO_POINTER(suffix));
    g_hash_table_insert(sink->alias_names, GUINT_TO_POINTER(definition), given);
    return GPOINTER_TO_UINT(given);
}
