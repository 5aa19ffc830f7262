/* Stores diagnostics and the probe's observations. */
#include "history/record/writer.h"
#include "history/store/evidence.h"

typedef struct {
    int64_t step, until_step;
    const char *origin;
} Span;

/* Reads op, message and location, and stores them unless `span` is NULL. */
static int64_t take_row(HistoryRecorder *recorder, IrReader *reader, const Span *span,
                        WireSeverity severity, int64_t parent) {
    IrTerms *terms = recorder->history->terms;
    uint32_t op = ir_read(reader);
    uint32_t message = ir_read(reader);
    uint32_t file = ir_read(reader);
    uint32_t line = ir_read(reader);
    uint32_t column = ir_read(reader);
    if (!span)
        return 0;
    const WriterFrame *frame = writer_frame(recorder);
    WRITER_RUN(recorder, "INSERT INTO diagnostics VALUES(NULL,?,?,?,?,?,?,?,?,?,?,?)",
               "ninuttuTTuu", parent, span->step, span->until_step, frame ? frame->id : 0,
               span->origin, history_severity_word(severity), op, ir_term(terms, message),
               ir_term(terms, file), line, column);
    return sqlite3_last_insert_rowid(recorder->history->db);
}

static int64_t take_diagnostic(HistoryRecorder *recorder, IrReader *reader, const Span *span) {
    uint32_t severity = ir_read(reader);
    int64_t id = take_row(recorder, reader, span, MIN(severity, WIRE_REMARK), HISTORY_NONE);
    for (uint32_t left = ir_read_count(reader); left > 0; left--)
        take_row(recorder, reader, span, WIRE_NOTE, id);
    return id;
}

/* A fault that goes on holding keeps its row, so the row says when it began and when it healed. */
void writer_set_faults(HistoryRecorder *recorder, IrReader *reader) {
    g_autoptr(GHashTable) old = recorder->faults;
    recorder->faults =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, history_unref_bytes, NULL);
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
            id = take_diagnostic(recorder, &start,
                                 &(Span){recorder->steps, HISTORY_NONE, "verifier"});
        g_hash_table_insert(recorder->faults, g_steal_pointer(&key), GUINT_TO_POINTER(id));
    }
    if (!old)
        return;
    GHashTableIter healed;
    g_hash_table_iter_init(&healed, old);
    for (void *id; g_hash_table_iter_next(&healed, NULL, &id);)
        WRITER_RUN(recorder,
                   "UPDATE diagnostics SET until_step = ?1 WHERE id BETWEEN ?2 AND ?2 + 1000"
                   " AND ?2 IN (id, parent)",
                   "iu", recorder->steps, GPOINTER_TO_UINT(id));
}

void writer_hold_diagnostic(HistoryRecorder *recorder, IrReader *reader) {
    IrSlice bytes = ir_read_rest(reader);
    g_ptr_array_add(recorder->diagnostics, g_bytes_new(bytes.data, bytes.size));
}

void writer_place_diagnostics(HistoryRecorder *recorder, int64_t step) {
    if (recorder->diagnostics->len == 0)
        return;
    for (guint i = 0; i < recorder->diagnostics->len; i++) {
        IrSlice bytes = history_bytes_slice(recorder->diagnostics->pdata[i]);
        IrReader reader = ir_reader(bytes.data, bytes.size);
        take_diagnostic(recorder, &reader, &(Span){step, step + 1, "compiler"});
    }
    g_ptr_array_set_size(recorder->diagnostics, 0);
}

void writer_add_observation(HistoryRecorder *recorder, IrReader *reader) {
    uint32_t kind = ir_read(reader);
    uint32_t op = ir_read(reader);
    WRITER_RUN(recorder, "INSERT INTO observations VALUES(?,?,?,?)", "iuub", recorder->steps, kind,
               op, ir_read_rest(reader));
}
