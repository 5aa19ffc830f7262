#include "history/store/backtraces.h"

#include "history/store/database.h"

static void clear_frame(void *element) {
    BacktraceFrame *frame = element;
    g_free(frame->function);
    g_free(frame->file);
    g_free(frame->binary);
}

static void clear_op(void *element) {
    g_free(((BacktraceOp *)element)->name);
    g_free(((BacktraceOp *)element)->file);
}

GArray *backtrace_frames_new(void) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(BacktraceFrame));
    g_array_set_clear_func(frames, clear_frame);
    return frames;
}

Backtrace *backtrace_new(void) {
    Backtrace *backtrace = g_new(Backtrace, 1);
    *backtrace = (Backtrace){.frames = backtrace_frames_new(),
                             .ops = g_array_new(FALSE, FALSE, sizeof(BacktraceOp))};
    g_array_set_clear_func(backtrace->ops, clear_op);
    return backtrace;
}

void backtrace_free(Backtrace *backtrace) {
    g_array_unref(backtrace->frames);
    g_array_unref(backtrace->ops);
    g_free(backtrace);
}

static int by_samples(const void *left, const void *right) {
    return (int)((const BacktraceOp *)right)->samples - (int)((const BacktraceOp *)left)->samples;
}

void backtrace_count_op(Backtrace *backtrace, BacktraceOp op) {
    for (guint i = 0; i < backtrace->ops->len; i++) {
        BacktraceOp *known = &g_array_index(backtrace->ops, BacktraceOp, i);
        if (known->id == op.id && known->line == op.line && g_str_equal(known->name, op.name)) {
            known->samples++;
            g_array_sort(backtrace->ops, by_samples);
            return;
        }
    }
    op.name = g_strdup(op.name);
    op.file = g_strdup(op.file);
    op.samples = MAX(op.samples, 1);
    g_array_append_val(backtrace->ops, op);
}

static char *copy_column(sqlite3_stmt *row, int column) {
    return g_strdup(history_column_text(row, column));
}

Backtrace *history_backtrace(History *history, int64_t step) {
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        2, history,
        "SELECT samples, verifying, certain, rule, new_steps FROM backtraces WHERE step = ?", "i",
        step);
    if (!history_row(history, row))
        return NULL;
    Backtrace *backtrace = backtrace_new();
    backtrace->samples = history_column_u32(row, 0);
    backtrace->is_verifying = history_column_u32(row, 1);
    backtrace->is_certain = history_column_u32(row, 2);
    backtrace->rule = history_column_u32(row, 3);
    backtrace->new_steps = history_column_u32(row, 4);
    sqlite3_reset(row);
    row = history_query(history,
                        "SELECT function, file, line, binary, offset, constant FROM "
                        "backtrace_frames WHERE step = ? ORDER BY rowid",
                        "i", step);
    while (history_row(history, row)) {
        BacktraceFrame frame = {copy_column(row, 0),
                                copy_column(row, 1),
                                history_column_u32(row, 2),
                                copy_column(row, 3),
                                (uint64_t)sqlite3_column_int64(row, 4),
                                history_column_u32(row, 5)};
        g_array_append_val(backtrace->frames, frame);
    }
    row = history_query(history,
                        "SELECT op_id, op, file, line, col, samples FROM backtrace_ops WHERE step "
                        "= ? ORDER BY rowid",
                        "i", step);
    while (history_row(history, row)) {
        BacktraceOp op = {history_column_u32(row, 0), copy_column(row, 1),
                          copy_column(row, 2),        history_column_u32(row, 3),
                          history_column_u32(row, 4), history_column_u32(row, 5)};
        g_array_append_val(backtrace->ops, op);
    }
    return backtrace;
}

void history_put_backtrace(History *history, int64_t step, const Backtrace *backtrace) {
    HISTORY_RUN(history, "INSERT OR IGNORE INTO backtraces VALUES(?,?,?,?,?,?)", "iuuuui", step,
                backtrace->samples, (uint32_t)backtrace->is_verifying,
                (uint32_t)backtrace->is_certain, backtrace->rule, backtrace->new_steps);
    if (sqlite3_changes(history->db) == 0)
        return;
    for (guint i = 0; i < backtrace->frames->len; i++) {
        const BacktraceFrame *frame = &g_array_index(backtrace->frames, BacktraceFrame, i);
        HISTORY_RUN(history, "INSERT INTO backtrace_frames VALUES(?,?,?,?,?,?,?)", "ittutiu", step,
                    frame->function, frame->file, frame->line, frame->binary,
                    (int64_t)frame->offset, (uint32_t)frame->is_constant);
    }
    for (guint i = 0; i < backtrace->ops->len; i++) {
        const BacktraceOp *op = &g_array_index(backtrace->ops, BacktraceOp, i);
        HISTORY_RUN(history, "INSERT INTO backtrace_ops VALUES(?,?,?,?,?,?,?)", "iuttuuu", step,
                    op->id, op->name, op->file, op->line, op->column, op->samples);
    }
}
