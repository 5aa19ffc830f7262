/* The reader of recordings. Random bytes are never a database, and checksums guard each blob, so
 * an input is a list of changes to the recording that $IRSTEP_FUZZ_RECORDING names. */
#include "history/store/database.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

typedef struct {
    uint8_t kind, column, row;
    int8_t value;
    uint8_t offset[2];
} Change;

/* With more, a file seldom gets past being opened. */
enum { MAX_CHANGES = 5 };

enum { SET_SMALL, SET_EXTREME, DELETE_ROW, PATCH_BLOB, PATCH_FILE, CHANGE_KINDS };

static size_t offset_of(const Change *change) {
    return ((size_t)change->offset[0] << 8) | change->offset[1];
}

static void patch_blob(History *history, const char *table, const char *row, const Change *change) {
    g_autofree char *read = g_strdup_printf("SELECT data FROM %s WHERE %s", table, row);
    g_autofree char *write = g_strdup_printf("UPDATE %s SET data = ? WHERE %s", table, row);
    sqlite3_stmt *statement = NULL;
    sqlite3_prepare_v2(history->db, read, -1, &statement, NULL);
    g_autoptr(GBytes) old = statement && sqlite3_step(statement) == SQLITE_ROW
                                ? history_unpack(history, statement, 0)
                                : NULL;
    sqlite3_finalize(statement);
    if (!old || !g_bytes_get_size(old))
        return;
    size_t size = g_bytes_get_size(old);
    g_autofree char *data = g_memdup2(g_bytes_get_data(old, NULL), size);
    data[offset_of(change) % size] = (char)change->value;
    g_autoptr(GBytes) packed = history_pack(history, (IrSlice){data, size});
    sqlite3_prepare_v2(history->db, write, -1, &statement, NULL);
    sqlite3_bind_blob64(statement, 1, g_bytes_get_data(packed, NULL), g_bytes_get_size(packed),
                        SQLITE_STATIC);
    sqlite3_step(statement);
    sqlite3_finalize(statement);
}

/* Each as "table column". */
static GPtrArray *list_columns(History *history) {
    GPtrArray *columns = g_ptr_array_new_with_free_func(g_free);
    sqlite3_stmt *row = history_query(history,
                                      "SELECT t.name || ' ' || c.name FROM sqlite_schema t,"
                                      " pragma_table_info(t.name) c WHERE t.type = 'table'",
                                      "");
    while (history_row(history, row))
        g_ptr_array_add(columns, g_strdup(history_column_text(row, 0)));
    return columns;
}

static void change_row(History *history, const GPtrArray *columns, const Change *change) {
    static const char *const extremes[] = {
        "NULL",       "''",         "x'ff001b'",           "'unfinished'",        "-1e300",
        "2147483648", "4294967294", "9223372036854775807", "-9223372036854775808"};
    g_auto(GStrv) names = g_strsplit(columns->pdata[change->column % columns->len], " ", 2);
    g_autofree char *row = g_strdup_printf("%s IS (SELECT %s FROM %s LIMIT 1 OFFSET %d)", names[1],
                                           names[1], names[0], change->row);
    g_autofree char *small = g_strdup_printf("%d", change->value);
    unsigned kind = change->kind % CHANGE_KINDS;
    if (kind == PATCH_BLOB) {
        patch_blob(history, names[0], row, change);
        return;
    }
    g_autofree char *sql =
        kind == DELETE_ROW
            ? g_strdup_printf("DELETE FROM %s WHERE %s", names[0], row)
            : g_strdup_printf("UPDATE %s SET %s = %s WHERE %s", names[0], names[1],
                              kind == SET_SMALL
                                  ? small
                                  : extremes[(uint8_t)change->value % G_N_ELEMENTS(extremes)],
                              row);
    sqlite3_exec(history->db, sql, NULL, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const Change *changes = (const void *)data;
    size_t count = MIN(size / sizeof(Change), (size_t)MAX_CHANGES);
    g_autofree char *path = fuzz_scratch_file();
    g_autofree char *bytes = NULL;
    gsize length;
    g_assert(g_file_get_contents(g_getenv("IRSTEP_FUZZ_RECORDING"), &bytes, &length, NULL));
    for (size_t i = 0; i < count; i++)
        if (changes[i].kind % CHANGE_KINDS == PATCH_FILE)
            bytes[(offset_of(&changes[i]) + ((size_t)changes[i].row << 16)) % length] =
                (char)changes[i].value;
    g_file_set_contents_full(path, bytes, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600, NULL);

    History *history = history_connect(path, NULL);
    history_script(history, "PRAGMA synchronous = OFF; PRAGMA journal_mode = OFF; BEGIN");
    g_autoptr(GPtrArray) columns = list_columns(history);
    for (size_t i = 0; i < count && columns->len; i++)
        if (changes[i].kind % CHANGE_KINDS != PATCH_FILE)
            change_row(history, columns, &changes[i]);
    sqlite3_exec(history->db, "COMMIT", NULL, NULL, NULL);
    history_close(history);

    bool is_whole = fuzz_read_all(path);
    g_assert(is_whole || count > 0);
    unlink(path);
    return 0;
}
