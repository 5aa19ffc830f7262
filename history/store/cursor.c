#include "history/store/cursor.h"

#include "history/store/database.h"
#include "history/store/edit_row.h"
#include "ir/apply.h"

enum {
    /* A seek keeps this many steps before its target undoable, and goes this far by replay even
     * when a keyframe lies between. */
    NEARBY_STEPS = 4096,
    /* Undoing a larger step is no quicker than starting from a keyframe. */
    MAX_UNDOABLE_BYTES = 1 << 20,
};

struct HistoryCursor {
    History *history;
    Ir *ir;
    int64_t step;
    bool forgoes_undo;
    Progress progress;
    HistoryEditRow *row;
};

HistoryCursor *history_cursor_new(History *history) {
    HistoryCursor *cursor = g_new0(HistoryCursor, 1);
    cursor->history = history;
    cursor->row = history_edit_row_new(history);
    return cursor;
}

void history_cursor_free(HistoryCursor *cursor) {
    if (!cursor)
        return;
    ir_free(cursor->ir);
    history_edit_row_free(cursor->row);
    g_free(cursor);
}

void history_cursor_set_progress(HistoryCursor *cursor, Progress progress) {
    cursor->progress = progress;
}

void history_cursor_forgo_undo(HistoryCursor *cursor) {
    cursor->forgoes_undo = true;
}

static bool find_edits(HistoryCursor *cursor, int64_t step, IrEdits *edits) {
    return progress_at_step(cursor->progress, step) &&
           history_edit_row_find(cursor->row, step, edits);
}

static bool apply(HistoryCursor *cursor, IrEdits edits, int64_t step, bool undoable) {
    g_autoptr(GError) error = NULL;
    cursor->step = step;
    if (ir_apply_edits(cursor->ir, edits, (uint32_t)step, undoable, &error))
        return true;
    history_fail(cursor->history, ERROR_DAMAGED, "%s", error->message);
    return false;
}

static bool restart(HistoryCursor *cursor, int64_t keyframe) {
    History *history = cursor->history;
    ir_free(cursor->ir);
    cursor->ir = ir_new(history_terms(history));
    cursor->step = HISTORY_NONE;
    sqlite3_stmt *row =
        history_query(history, "SELECT data FROM keyframes WHERE step = ?", "i", keyframe);
    if (!history_row(history, row))
        return !history->failure;
    g_autoptr(GBytes) bytes = history_unpack(history, row, 0);
    sqlite3_reset(row);
    return bytes && apply(cursor, (IrEdits){ir_bytes_slice(bytes), NULL}, keyframe, false);
}

static bool move(HistoryCursor *cursor, int64_t target) {
    History *history = cursor->history;
    int64_t distance = target - cursor->step;
    if (cursor->ir && distance <= 0 && (size_t)-distance <= ir_undo_depth(cursor->ir)) {
        for (; cursor->step > target; cursor->step--)
            ir_undo(cursor->ir);
        return true;
    }
    if (!cursor->ir || distance < 0 || distance > NEARBY_STEPS) {
        int64_t keyframe = history_scalar(
            history,
            history_query(history, "SELECT max(step) FROM keyframes WHERE step <= ?", "i", target));
        if ((!cursor->ir || distance < 0 || keyframe > cursor->step) && !restart(cursor, keyframe))
            return false;
    }
    while (cursor->step < target) {
        int64_t step = cursor->step + 1;
        IrEdits edits;
        if (!find_edits(cursor, step, &edits) ||
            !apply(cursor, edits, step,
                   !cursor->forgoes_undo && target - step < NEARBY_STEPS &&
                       edits.bytes.size <= MAX_UNDOABLE_BYTES))
            return false;
        history_edit_row_was_read(cursor->row);
    }
    return true;
}

const Ir *history_seek(HistoryCursor *cursor, int64_t step) {
    if (step < HISTORY_NONE || step >= cursor->history->step_count)
        history_fail(cursor->history, ERROR_DAMAGED,
                     "it refers to step %" G_GINT64_FORMAT ", which it lacks", step);
    return !cursor->history->failure && move(cursor, step) ? cursor->ir : NULL;
}

bool history_scan_edits(HistoryCursor *cursor, int64_t first, int64_t last,
                        HistoryEditVisitor visitor, void *context) {
    g_auto(IrEditReader) reader;
    ir_edit_reader_init(&reader);
    for (int64_t step = first; step <= last; step++) {
        IrEdits edits;
        if (!find_edits(cursor, step, &edits))
            return false;
        ir_edit_reader_open(&reader, edits);
        for (IrEdit edit; ir_edit_next(&reader, &edit);)
            if (!visitor(context, step, &edit))
                return true;
        if (reader.bytes.failed) {
            history_fail(cursor->history, ERROR_DAMAGED,
                         "step %" G_GINT64_FORMAT " has a malformed edit", step);
            return false;
        }
        history_edit_row_was_read(cursor->row);
    }
    return true;
}
