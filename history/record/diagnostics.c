/* Stores diagnostics and the probe's observations. */
#include "history/record/writer.h"

typedef struct {
    int64_t step, until_step;
    bool from_verifier;
} Span;

/* Reads op, message and location, and stores them unless `span` is NULL. */
static int64_t take_row(HistoryRecorder *recorder, IrReader *reader, const Span *span,
                        WireSeverity severity, int64_t parent) {
    IrTerms *terms = history_terms(recorder->history);
    uint32_t op = ir_read(reader);
    uint32_t message = ir_read(reader);
    uint32_t file = ir_read(reader);
    uint32_t line = ir_read(reader);
    uint32_t column = ir_read(reader);
    if (!span)
        return 0;
    const HistoryFrameRow *frame = writer_frame(recorder);
    HistoryDiagnosticRow row = {.parent = parent,
                                .step = span->step,
                                .until_step = span->until_step,
                                .frame = frame ? frame->id : 0,
                                .from_verifier = span->from_verifier,
                                .severity = severity,
                                .op = op,
                                .message = ir_term(terms, message),
                                .file = ir_term(terms, file),
                                .line = line,
                                .column = column};
    return history_put_diagnostic(recorder->history, &row);
}

static int64_t take_diagnostic(HistoryRecorder *recorder, IrReader *reader, const Span *span) {
    uint32_t severity = ir_read(reader);
    if (!history_severity_word(severity))
        severity = WIRE_REMARK;
    int64_t id = take_row(recorder, reader, span, severity, HISTORY_NONE);
    for (uint32_t left = ir_read_count(reader); left > 0; left--)
        take_row(recorder, reader, span, WIRE_NOTE, id);
    return id;
}

/* A fault that goes on holding keeps its row, so the row says when it began and when it healed. */
void writer_set_faults(HistoryRecorder *recorder, IrReader *reader) {
    g_autoptr(GHashTable) old = recorder->faults;
    recorder->faults = g_hash_table_new_full(g_bytes_hash, g_bytes_equal, ir_bytes_unref, NULL);
    for (uint32_t left = ir_read_count(reader); left > 0; left--) {
        IrReader start = *reader;
        take_diagnostic(recorder, reader, NULL);
        g_autoptr(GBytes) key = g_bytes_new(start.at, (size_t)(reader->at - start.at));
        if (g_hash_table_contains(recorder->faults, key))
            continue;
        int64_t id = old ? GPOINTER_TO_UINT(g_hash_table_lookup(old, key)) : 0;
        if (id)
            g_hash_table_remove(old, key);
        else
            id = take_diagnostic(recorder, &start, &(Span){recorder->steps, HISTORY_NONE, true});
        g_hash_table_insert(recorder->faults, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    }
    if (!old)
        return;
    GHashTableIter healed;
    g_hash_table_iter_init(&healed, old);
    for (void *id; g_hash_table_iter_next(&healed, NULL, &id);)
        history_end_diagnostic(recorder->history, GPOINTER_TO_UINT(id), recorder->steps);
}

void writer_hold_diagnostic(HistoryRecorder *recorder, IrReader *reader) {
    IrSlice bytes = ir_read_rest(reader);
    g_ptr_array_add(recorder->diagnostics, g_bytes_new(bytes.data, bytes.size));
}

void writer_place_diagnostics(HistoryRecorder *recorder, int64_t step) {
    if (recorder->diagnostics->len == 0)
        return;
    for (guint i = 0; i < recorder->diagnostics->len; i++) {
        IrSlice bytes = ir_bytes_slice(recorder->diagnostics->pdata[i]);
        IrReader reader = ir_reader(bytes.data, bytes.size);
        take_diagnostic(recorder, &reader, &(Span){step, step + 1, false});
    }
    g_ptr_array_set_size(recorder->diagnostics, 0);
}

void writer_add_observation(HistoryRecorder *recorder, IrReader *reader) {
    uint32_t kind = ir_read(reader);
    uint32_t op = ir_read(reader);
    history_put_observation(recorder->history, recorder->steps, kind, op, ir_read_rest(reader));
}

void writer_add_reason(HistoryRecorder *recorder, IrReader *reader) {
    uint32_t op = ir_read(reader);
    history_put_reason(recorder->history, recorder->steps, op, ir_read_rest(reader));
}
