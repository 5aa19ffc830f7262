#include "history/store/evidence.h"

#include "history/store/database.h"
#include "history/store/source_files.h"

static WireSeverity parse_severity(const char *word) {
    for (WireSeverity severity = 0; history_severity_word(severity); severity++)
        if (g_str_equal(history_severity_word(severity), word))
            return severity;
    return WIRE_NOTE;
}

static GArray *owning_array(guint size, GDestroyNotify clear) {
    GArray *array = g_array_new(FALSE, FALSE, size);
    g_array_set_clear_func(array, clear);
    return array;
}

static void clear_diagnostic(void *element) {
    g_free(((HistoryDiagnostic *)element)->message);
    g_free((char *)((HistoryDiagnostic *)element)->location.file);
}

GArray *history_diagnostics(History *history, int64_t first, int64_t last) {
    GArray *found = owning_array(sizeof(HistoryDiagnostic), clear_diagnostic);
    sqlite3_stmt *row = history_query(
        history,
        "SELECT id, parent, step, until_step, frame, origin = 'verifier', severity, op_id, message,"
        " file, line, col FROM diagnostics WHERE step <= ? AND coalesce(until_step > ?, 1)"
        " ORDER BY id",
        "ii", last, first);
    while (history_row(history, row)) {
        HistoryDiagnostic diagnostic = {.id = sqlite3_column_int64(row, 0),
                                        .parent = sqlite3_column_int64(row, 1),
                                        .step = history_column_step(row, 2),
                                        .until_step = history_column_step(row, 3),
                                        .frame = history_column_u32(row, 4),
                                        .from_verifier = history_column_u32(row, 5) != 0,
                                        .severity = parse_severity(history_column_text(row, 6)),
                                        .op = history_column_u32(row, 7),
                                        .message = g_strdup(history_column_text(row, 8)),
                                        .location = {g_strdup(history_column_text(row, 9)),
                                                     history_column_u32(row, 10),
                                                     history_column_u32(row, 11)}};
        g_array_append_val(found, diagnostic);
    }
    return found;
}

static void clear_observation(void *element) {
    g_array_unref(((HistoryObservation *)element)->details);
}

static GArray *read_observations(History *history, sqlite3_stmt *row) {
    GArray *found = owning_array(sizeof(HistoryObservation), clear_observation);
    while (history_row(history, row)) {
        HistoryObservation observation = {.step = history_column_step(row, 0),
                                          .kind = (WireObservation)history_column_u32(row, 1),
                                          .op = history_column_u32(row, 2),
                                          .details = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        const void *details = sqlite3_column_blob(row, 3);
        IrReader reader = ir_reader(details, (size_t)sqlite3_column_bytes(row, 3));
        while (ir_reader_left(&reader)) {
            uint32_t number = ir_read(&reader);
            g_array_append_val(observation.details, number);
        }
        g_array_append_val(found, observation);
    }
    return found;
}

GArray *history_observations(History *history, int64_t first, int64_t last) {
    return read_observations(
        history,
        history_query(history,
                      "SELECT step, kind, op, details FROM observations WHERE step BETWEEN ? AND ?",
                      "ii", first, last));
}

GArray *history_new_observations(History *history, int64_t *position) {
    int64_t start = *position;
    /* The last rows may be about a step that has not come yet. */
    int64_t end = history_scalar(
        history,
        history_query(history,
                      "SELECT rowid FROM observations WHERE step < ? ORDER BY rowid DESC LIMIT 1",
                      "i", history->step_count));
    *position = MAX(start, end);
    return read_observations(
        history,
        history_query(
            history,
            "SELECT step, kind, op, details FROM observations WHERE rowid > ? AND rowid <= ?", "ii",
            start, end));
}

GString *history_stderr(History *history, int64_t first, int64_t last) {
    GString *text = g_string_new("");
    sqlite3_stmt *row = history_query(history, "SELECT text FROM stderr WHERE step BETWEEN ? AND ?",
                                      "ii", first, last);
    while (history_row(history, row)) {
        const char *part = history_column_text(row, 0);
        g_string_append_len(text, part, sqlite3_column_bytes(row, 0));
    }
    return text;
}

GArray *history_stderr_steps(History *history) {
    return history_step_list(
        history, history_query(history, "SELECT DISTINCT step FROM stderr ORDER BY step", ""));
}

static GBytes *load_source(History *history, const char *name) {
    GBytes *source = g_hash_table_lookup(history->sources, name);
    if (source)
        return source;
    sqlite3_stmt *row =
        history_query(history, "SELECT data FROM sources WHERE name = ?", "t", name);
    if (!history_row(history, row))
        return NULL;
    source = history_unpack(history, row, 0);
    sqlite3_reset(row);
    if (source)
        g_hash_table_insert(history->sources, g_strdup(name), source);
    return source;
}

GBytes *history_source(History *history, const char *name) {
    if (name)
        return load_source(history, name);
    sqlite3_stmt *row =
        history_query(history, "SELECT name FROM sources ORDER BY rowid DESC LIMIT 1", "");
    if (!history_row(history, row))
        return NULL;
    g_autofree char *last = g_strdup((const char *)sqlite3_column_text(row, 0));
    sqlite3_reset(row);
    return last ? load_source(history, last) : NULL;
}

char *history_source_line(History *history, HistoryLocation location) {
    const GArray *lines = location.line ? history_source_file(history, location.file)->lines : NULL;
    if (!lines || location.line > lines->len)
        return NULL;
    IrSlice line = g_array_index(lines, IrSlice, location.line - 1);
    return g_strndup(line.data, line.size);
}

static void clear_reason(void *reason) {
    g_free(((HistoryReason *)reason)->message);
}

GArray *history_reasons(History *history, int64_t step) {
    GArray *found = owning_array(sizeof(HistoryReason), clear_reason);
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        2, history, "SELECT op_id, message FROM reasons WHERE step = ?", "i", step);
    while (history_row(history, row))
        g_array_append_vals(
            found,
            &(HistoryReason){history_column_u32(row, 0), g_strdup(history_column_text(row, 1))}, 1);
    return found;
}
