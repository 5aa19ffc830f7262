/* From format 2 on, a step's edits rest on guesses from the earlier steps of its row. Reading
 * forward keeps those up to date. Going back rewrites the row without guesses, once. */
#include "history/store/edit_row.h"

#include "history/store/database.h"

struct HistoryEditRow {
    History *history;
    GBytes *bytes;
    int64_t first_step;
    GArray *steps; /* IrSlice */

    bool is_guessed;
    IrGuesses guesses;
    guint next;      /* the index that the guesses are for, unless they are lent */
    bool is_lending; /* a caller may have changed them in part */
    IrEditReader reader;
};

HistoryEditRow *history_edit_row_new(History *history) {
    HistoryEditRow *row = g_new0(HistoryEditRow, 1);
    row->history = history;
    row->steps = g_array_new(FALSE, FALSE, sizeof(IrSlice));
    ir_edit_reader_init(&row->reader);
    return row;
}

void history_edit_row_free(HistoryEditRow *row) {
    g_bytes_unref(row->bytes);
    g_array_unref(row->steps);
    ir_edit_reader_clear(&row->reader);
    g_free(row);
}

static bool has_step(const HistoryEditRow *row, int64_t step) {
    return step >= row->first_step && step - row->first_step < row->steps->len;
}

static void rewind_guesses(HistoryEditRow *row) {
    row->guesses = (IrGuesses){0};
    row->next = 0;
    row->is_lending = false;
}

static void take_bytes(HistoryEditRow *row, GBytes *bytes, bool is_guessed) {
    g_bytes_unref(row->bytes);
    row->bytes = bytes;
    row->is_guessed = is_guessed;
    rewind_guesses(row);
    g_array_set_size(row->steps, 0);
    IrSlice data = bytes ? ir_bytes_slice(bytes) : ir_slice("");
    IrReader reader = ir_reader(data.data, data.size);
    int64_t steps_left = row->history->step_count - row->first_step;
    while (ir_reader_left(&reader) && row->steps->len < steps_left) {
        IrSlice edits = ir_read_name(&reader);
        if (!reader.failed)
            g_array_append_val(row->steps, edits);
    }
}

static void load(HistoryEditRow *row, int64_t step) {
    History *history = row->history;
    take_bytes(row, NULL, false);
    sqlite3_stmt *found = history_query(history,
                                        "SELECT first_step, data FROM edits WHERE first_step"
                                        " BETWEEN 0 AND ? ORDER BY first_step DESC LIMIT 1",
                                        "i", step);
    if (!history_row(history, found))
        return;
    row->first_step = history_column_step(found, 0);
    take_bytes(row, history_unpack(history, found, 1), history->version >= 2);
    sqlite3_reset(found);
}

static IrEdits edits_at(HistoryEditRow *row, guint index) {
    return (IrEdits){g_array_index(row->steps, IrSlice, index),
                     row->is_guessed ? &row->guesses : NULL};
}

static bool skip_to(HistoryEditRow *row, guint index) {
    for (; row->next < index; row->next++) {
        ir_edit_reader_open(&row->reader, edits_at(row, row->next));
        for (IrEdit edit; ir_edit_next(&row->reader, &edit);) {
        }
        if (row->reader.bytes.failed)
            return false;
    }
    return true;
}

static bool drop_guesses(HistoryEditRow *row) {
    g_autoptr(GString) plain = g_string_new("");
    rewind_guesses(row);
    for (; row->next < row->steps->len; row->next++) {
        ir_edit_reader_open(&row->reader, edits_at(row, row->next));
        if (!ir_edits_copy(&row->reader, plain, NULL))
            return false;
    }
    take_bytes(row, g_string_free_to_bytes(g_steal_pointer(&plain)), false);
    return true;
}

static bool prepare(HistoryEditRow *row, guint index) {
    if (!row->is_guessed)
        return true;
    if (index == 0)
        rewind_guesses(row);
    return row->is_lending || index < row->next ? drop_guesses(row) : skip_to(row, index);
}

bool history_edit_row_find(HistoryEditRow *row, int64_t step, IrEdits *edits) {
    if (!has_step(row, step))
        load(row, step);
    if (!has_step(row, step)) {
        history_fail(row->history, ERROR_DAMAGED,
                     "the edits of step %" G_GINT64_FORMAT " are missing", step);
        return false;
    }
    guint index = (guint)(step - row->first_step);
    if (!prepare(row, index)) {
        history_fail(row->history, ERROR_DAMAGED, "step %" G_GINT64_FORMAT " has a malformed edit",
                     row->first_step + row->next);
        return false;
    }
    *edits = edits_at(row, index);
    row->is_lending = true;
    return true;
}

void history_edit_row_was_read(HistoryEditRow *row) {
    row->is_lending = false;
    row->next++;
}
