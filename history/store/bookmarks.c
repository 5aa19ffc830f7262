#include "history/store/bookmarks.h"

#include "history/store/database.h"

static void clear_bookmark(void *element) {
    g_free(((HistoryBookmark *)element)->text);
}

GArray *history_bookmarks(History *history) {
    GArray *found = g_array_new(FALSE, FALSE, sizeof(HistoryBookmark));
    g_array_set_clear_func(found, clear_bookmark);
    sqlite3_stmt *row =
        history_query(history, "SELECT step, text FROM bookmarks ORDER BY step, id", "");
    while (history_row(history, row)) {
        HistoryBookmark bookmark = {history_column_step(row, 0),
                                    g_strdup(history_column_text(row, 1))};
        g_array_append_val(found, bookmark);
    }
    return found;
}

bool history_bookmark(History *history, int64_t step, const char *text, GError **error) {
    const char *cause;
    if (history_has_writer(history)) {
        cause = "another irstep is still writing it";
    } else if (!history_follow_copy(history)) {
        cause = "it was moved, removed or replaced";
    } else {
        sqlite3_stmt *statement =
            text ? history_query(history, "INSERT INTO bookmarks VALUES(NULL, ?, ?)", "it", step,
                                 text)
                 : history_query(history, "DELETE FROM bookmarks WHERE step = ?", "i", step);
        if (!statement)
            return history_check(history, error);
        int result = sqlite3_step(statement);
        sqlite3_reset(statement);
        if (result == SQLITE_DONE)
            return true;
        cause = sqlite3_errstr(result);
    }
    error_set(error, ERROR_FILE, "cannot store a note in %s: %s", history->path, cause);
    return false;
}
