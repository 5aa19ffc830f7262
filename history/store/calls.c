#include "history/store/calls.h"

#include "history/store/database.h"

void history_cxx_line_clear(HistoryCxxLine *line) {
    g_free(line->file);
    g_free(line->function);
    *line = (HistoryCxxLine){0};
}

bool history_cxx_line(History *history, uint32_t number, HistoryCxxLine *line) {
    sqlite3_stmt *row = history_query(
        history, "SELECT file, function, line FROM cxx_lines WHERE id = ?", "u", number);
    if (!history_row(history, row))
        return false;
    *line = (HistoryCxxLine){g_strdup(history_column_text(row, 0)),
                             g_strdup(history_column_text(row, 1)), history_column_u32(row, 2)};
    sqlite3_reset(row);
    return true;
}

const char *history_call_word(WireCall kind) {
    static const char *const WORDS[] = {
        [WIRE_CALL_CREATED] = "created", [WIRE_CALL_CHANGED] = "changed",
        [WIRE_CALL_MOVED] = "moved",     [WIRE_CALL_REPLACED] = "replaced",
        [WIRE_CALL_ERASED] = "erased",   [WIRE_CALL_HALTED] = "halted"};
    return (size_t)kind < G_N_ELEMENTS(WORDS) ? WORDS[kind] : NULL;
}

GArray *history_calls(History *history, int64_t step) {
    GArray *calls = g_array_new(FALSE, FALSE, sizeof(HistoryCall));
    sqlite3_stmt *row =
        HISTORY_QUERY_SINCE(2, history, "SELECT data FROM call_rows WHERE step = ?", "i", step);
    while (history_row(history, row)) {
        const void *data = sqlite3_column_blob(row, 0);
        IrReader reader = ir_reader(data, (size_t)sqlite3_column_bytes(row, 0));
        while (ir_reader_left(&reader)) {
            HistoryCall call;
            call.kind = (WireCall)ir_read(&reader);
            call.op = ir_read(&reader);
            call.line = ir_read(&reader);
            if (!reader.failed && history_call_word(call.kind))
                g_array_append_val(calls, call);
        }
    }
    return calls;
}

bool history_line_behind(History *history, int64_t step, uint32_t op, HistoryCxxLine *line) {
    g_autoptr(GArray) calls = history_calls(history, step);
    for (guint i = 0; i < calls->len; i++) {
        HistoryCall call = g_array_index(calls, HistoryCall, i);
        if (op && call.op != op)
            continue;
        return history_cxx_line(history, call.line, line);
    }
    return false;
}

char *history_cxx_line_text(const HistoryCxxLine *line) {
    return g_strdup_printf("%s:%u%s%s", line->file, line->line, *line->function ? ", in " : "",
                           line->function);
}

int64_t history_calls_before(History *history, int64_t step) {
    return history_scalar(
        history, HISTORY_QUERY_SINCE(
                     2, history, "SELECT calls_before FROM call_rows WHERE step = ?", "i", step));
}

void history_call_write(GString *calls, HistoryCall call) {
    ir_write(calls, call.kind);
    ir_write(calls, call.op);
    ir_write(calls, call.line);
}

void history_put_calls(History *history, int64_t step, int64_t calls_before, IrSlice calls) {
    HISTORY_RUN(history, "INSERT OR REPLACE INTO call_rows VALUES(?, ?, ?)", "iib", step,
                calls_before, calls);
}

void history_put_cxx_line(History *history, uint32_t number, const HistoryCxxLine *line) {
    HISTORY_RUN(history, "INSERT INTO cxx_lines VALUES(?, ?, ?, ?)", "utut", number, line->file,
                line->line, line->function);
}
