/* The rules' totals, the frames, the findings and the edits each bear witness to how many steps a
 * recording had. */
#include "history/store/database.h"

static int64_t steps_with_edits(History *history) {
    sqlite3_stmt *row = history_query(
        history, "SELECT first_step, data FROM edits ORDER BY first_step DESC LIMIT 1", "");
    if (!history_row(history, row))
        return 0;
    int64_t count = MIN(history_column_step(row, 0), UINT32_MAX);
    g_autoptr(GBytes) bytes = history_unpack(history, row, 1);
    sqlite3_reset(row);
    IrSlice data = bytes ? ir_bytes_slice(bytes) : ir_slice("");
    for (IrReader reader = ir_reader(data.data, data.size); ir_reader_left(&reader);) {
        ir_read_name(&reader);
        count += !reader.failed;
    }
    return count;
}

void history_check_complete(History *history) {
    int64_t edited = steps_with_edits(history);
    int64_t witnessed = history_scalar(
        history,
        history_query(history,
                      "SELECT max(steps) FROM (SELECT total(applied) AS steps FROM rule_rows"
                      " UNION ALL SELECT max(end_step) FROM frame_rows"
                      " UNION ALL SELECT max(last_step) + 1 FROM findings)",
                      ""));
    int64_t had = MAX(MAX(witnessed, edited), history->step_count);
    int64_t left = MIN(edited, history->step_count);
    if (left < had)
        history_fail(history, ERROR_DAMAGED,
                     "it has lost its last steps, and holds %" G_GINT64_FORMAT
                     " of %" G_GINT64_FORMAT,
                     left, had);
}
