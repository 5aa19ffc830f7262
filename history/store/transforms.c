#include "history/store/transforms.h"

#include "history/store/database.h"

static const char *kept_column(History *history, sqlite3_stmt *row, int column) {
    return g_string_chunk_insert_const(history->texts, history_column_text(row, column));
}

bool history_transform(History *history, uint32_t frame, HistoryTransform *transform) {
    if (!history_enclosing(history, frame, WIRE_FRAME_TRANSFORM, &transform->frame))
        return false;
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        2, history, "SELECT file, line, col, silenceable_failure FROM transforms WHERE frame = ?",
        "u", transform->frame.id);
    if (!history_row(history, row))
        return false;
    transform->location = (HistoryLocation){kept_column(history, row, 0),
                                            history_column_u32(row, 1), history_column_u32(row, 2)};
    transform->silenceable_failure = kept_column(history, row, 3);
    sqlite3_reset(row);
    return true;
}

static void clear_handle(void *handle) {
    g_array_unref(((HistoryHandle *)handle)->nodes);
}

GArray *history_handles(History *history, uint32_t first, uint32_t last) {
    GArray *handles = g_array_new(FALSE, FALSE, sizeof(HistoryHandle));
    g_array_set_clear_func(handles, clear_handle);
    sqlite3_stmt *row =
        HISTORY_QUERY_SINCE(2, history,
                            "SELECT frame, role, position, handle, name, text, count, nodes FROM "
                            "handles WHERE frame BETWEEN ? AND ? ORDER BY frame, role, position",
                            "uu", first, last);
    while (history_row(history, row)) {
        HistoryHandle handle = {.frame = history_column_u32(row, 0),
                                .role = history_column_up_to(history, row, 1, WIRE_HANDLE_MADE),
                                .position = history_column_u32(row, 2),
                                .handle = history_column_u32(row, 3),
                                .name = kept_column(history, row, 4),
                                .text = kept_column(history, row, 5),
                                .count = history_column_u32(row, 6),
                                .nodes = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
        const void *nodes = sqlite3_column_blob(row, 7);
        for (IrReader reader = ir_reader(nodes, (size_t)sqlite3_column_bytes(row, 7));
             ir_reader_left(&reader);)
            g_array_append_vals(handle.nodes, &(uint32_t){ir_read(&reader)}, 1);
        g_array_append_val(handles, handle);
    }
    return handles;
}

void history_put_transform(History *history, uint32_t frame, HistoryLocation location) {
    HISTORY_RUN(history, "INSERT INTO transforms VALUES(?,?,?,?,NULL)", "utuu", frame,
                location.file, location.line, location.column);
}

void history_put_silenceable_failure(History *history, uint32_t frame, IrSlice text) {
    HISTORY_RUN(history, "UPDATE transforms SET silenceable_failure = ? WHERE frame = ?", "Tu",
                text, frame);
}

void history_put_handle(History *history, const HistoryHandle *handle, IrSlice nodes) {
    HISTORY_RUN(history, "INSERT INTO handles VALUES(?,?,?,?,?,?,?,?)", "uuuuttub", handle->frame,
                handle->role, handle->position, handle->handle, handle->name, handle->text,
                handle->count, nodes);
}
