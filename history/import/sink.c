#include "history/import/sink.h"

#include <xxhash.h>

static guint hash_digest(const void *digest) {
    return (guint)((const XXH128_hash_t *)digest)->low64;
}

static gboolean equal_digests(const void *left, const void *right) {
    return memcmp(left, right, sizeof(XXH128_hash_t)) == 0;
}

void import_sink_init(ImportSink *sink, HistoryRecorder *recorder) {
    *sink = (ImportSink){.recorder = recorder,
                         .terms = g_hash_table_new_full(hash_digest, equal_digests, g_free, NULL),
                         .rules = g_hash_table_new_full(hash_digest, equal_digests, g_free, NULL),
                         .edits = g_string_new(""),
                         .alias_names = g_hash_table_new(NULL, NULL),
                         .taken_aliases = g_hash_table_new(NULL, NULL)};
}

void import_sink_clear(ImportSink *sink) {
    g_hash_table_unref(sink->terms);
    g_hash_table_unref(sink->rules);
    g_string_free(sink->edits, TRUE);
    g_hash_table_unref(sink->alias_names);
    g_hash_table_unref(sink->taken_aliases);
}

void import_send(ImportSink *sink, WireMessage kind, const uint32_t *numbers, size_t count,
                 IrSlice rest) {
    g_autoptr(GString) payload = g_string_new("");
    for (size_t i = 0; i < count; i++)
        ir_write(payload, numbers[i]);
    g_string_append_len(payload, rest.data, (gssize)rest.size);
    history_recorder_feed(sink->recorder, kind, ir_string_slice(payload));
}

static uint32_t intern(ImportSink *sink, GHashTable *numbers, WireMessage kind, IrSlice payload) {
    XXH128_hash_t digest = XXH3_128bits(payload.data, payload.size);
    uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, &digest));
    if (!number) {
        number = g_hash_table_size(numbers) + 1;
        g_hash_table_insert(numbers, g_memdup2(&digest, sizeof digest), GUINT_TO_POINTER(number));
        history_recorder_feed(sink->recorder, kind, payload);
    }
    return number;
}

uint32_t import_term(ImportSink *sink, IrSlice text) {
    return text.size ? intern(sink, sink->terms, WIRE_TERM, text) : 0;
}

uint32_t import_name(ImportSink *sink, const char *text) {
    return text ? import_term(sink, ir_slice(text)) : 0;
}

uint32_t import_rule(ImportSink *sink, WireStepKind kind, const char *name, const char *op_name) {
    g_autoptr(GString) payload = g_string_new("");
    ir_write(payload, kind);
    ir_write(payload, import_name(sink, name));
    ir_write(payload, import_name(sink, op_name));
    ir_write(payload, 0);
    ir_write(payload, 0);
    return intern(sink, sink->rules, WIRE_RULE, ir_string_slice(payload));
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
