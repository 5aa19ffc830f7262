#include "history/store/samples.h"

#include "history/store/database.h"

void history_scan_samples(History *history, HistorySampleVisitor visitor, void *context) {
    g_autoptr(GArray) functions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(3, history, "SELECT frame, stack FROM samples", "");
    while (history_row(history, row)) {
        const void *stack = sqlite3_column_blob(row, 1);
        IrReader reader = ir_reader(stack, (size_t)sqlite3_column_bytes(row, 1));
        for (g_array_set_size(functions, 0); ir_reader_left(&reader);)
            g_array_append_vals(functions, &(uint32_t){ir_read(&reader)}, 1);
        visitor(context, history_column_u32(row, 0), functions);
    }
}

char *history_function_name(History *history, uint32_t function) {
    sqlite3_stmt *row =
        history_query(history, "SELECT name FROM cxx_functions WHERE id = ?", "u", function);
    char *name = g_strdup(history_row(history, row) ? history_column_text(row, 0) : "");
    sqlite3_reset(row);
    return name;
}

const char *history_work_word(unsigned work) {
    static const char *const WORDS[] = {[HISTORY_WORK_OWN] = "own",
                                        [HISTORY_WORK_START] = "start",
                                        [HISTORY_WORK_LLVM] = "llvm",
                                        [HISTORY_WORK_MLIR] = "mlir"};
    return work < G_N_ELEMENTS(WORDS) ? WORDS[work] : NULL;
}

static void clear_outside(void *outside) {
    g_free(((HistoryOutside *)outside)->program);
}

GArray *history_outside_new(void) {
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(HistoryOutside));
    g_array_set_clear_func(rows, clear_outside);
    return rows;
}

GArray *history_outside(History *history) {
    GArray *rows = history_outside_new();
    sqlite3_stmt *row = HISTORY_QUERY_SINCE(
        3, history, "SELECT program, work, nanoseconds FROM outside ORDER BY 3 DESC", "");
    while (history_row(history, row)) {
        HistoryOutside outside = {g_strdup(history_column_text(row, 0)),
                                  history_column_enum(history, row, 1, history_work_word),
                                  MAX(history_column_step(row, 2), 0)};
        g_array_append_val(rows, outside);
    }
    return rows;
}

void history_put_function(History *history, uint32_t function, const char *name) {
    HISTORY_RUN(history, "INSERT INTO cxx_functions VALUES(?, ?)", "ut", function, name);
}

void history_put_sample(History *history, uint32_t frame, const GArray *functions) {
    g_autoptr(GString) stack = g_string_new("");
    for (guint i = 0; i < functions->len; i++)
        ir_write(stack, g_array_index(functions, uint32_t, i));
    HISTORY_RUN(history, "INSERT INTO samples VALUES(?, ?)", "ub", frame, ir_string_slice(stack));
}

void history_put_outside(History *history, const HistoryOutside *outside) {
    HISTORY_RUN(history, "INSERT INTO outside VALUES(?, ?, ?)", "tui", outside->program,
                (uint32_t)outside->work, outside->nanoseconds);
}
