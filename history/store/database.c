#include "history/store/database.h"

/* SQLite's own limit on a blob, and so on one constant or one step's edits. */
enum { MAX_UNPACKED_BYTES = 1000000000, FAST_PACKING_FROM = 8 << 20 };

void history_fail(History *history, ErrorKind kind, const char *format, ...) {
    if (history->failure)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    error_set(&history->failure, kind, "%s: %s%s", history->path,
              kind == ERROR_DAMAGED ? "the recording is damaged: " : "", cause);
}

void history_fail_in_sqlite(History *history) {
    int code = sqlite3_errcode(history->db);
    int system = sqlite3_system_errno(history->db);
    if (!system)
        sqlite3_file_control(history->db, "main", SQLITE_FCNTL_LAST_ERRNO, &system);
    if (code == SQLITE_NOTADB)
        history_fail(history, ERROR_FOREIGN, "not an irstep recording");
    else if (code == SQLITE_CORRUPT || code == SQLITE_ERROR)
        history_fail(history, ERROR_DAMAGED, "%s", sqlite3_errmsg(history->db));
    else if (code == SQLITE_IOERR && system)
        history_fail(history, ERROR_FILE, "%s", g_strerror(system));
    else
        history_fail(history, ERROR_FILE, "%s", sqlite3_errmsg(history->db));
}

static int bind(sqlite3_stmt *statement, int index, char type, va_list *arguments) {
    if (type == 'u')
        return sqlite3_bind_int64(statement, index, va_arg(*arguments, uint32_t));
    if (type == 't')
        return sqlite3_bind_text(statement, index, va_arg(*arguments, const char *), -1,
                                 SQLITE_STATIC);
    if (type == 'i' || type == 'n') {
        int64_t number = va_arg(*arguments, int64_t);
        return type == 'n' && number < 0 ? sqlite3_bind_null(statement, index)
                                         : sqlite3_bind_int64(statement, index, number);
    }
    IrSlice slice = va_arg(*arguments, IrSlice);
    const char *data = slice.size ? slice.data : "";
    return type == 'b' ? sqlite3_bind_blob64(statement, index, data, slice.size, SQLITE_STATIC)
                       : sqlite3_bind_text64(statement, index, data, slice.size, SQLITE_STATIC,
                                             SQLITE_UTF8);
}

sqlite3_stmt *history_query(History *history, const char *sql, const char *types, ...) {
    if (history->failure)
        return NULL;
    sqlite3_stmt *statement = g_hash_table_lookup(history->statements, sql);
    int status = SQLITE_OK;
    if (!statement) {
        status =
            sqlite3_prepare_v3(history->db, sql, -1, SQLITE_PREPARE_PERSISTENT, &statement, NULL);
        if (status == SQLITE_OK)
            g_hash_table_insert(history->statements, (void *)sql, statement);
    }
    va_list arguments;
    va_start(arguments, types);
    for (int i = 0; status == SQLITE_OK && types[i]; i++)
        status = bind(statement, i + 1, types[i], &arguments);
    va_end(arguments);
    if (status == SQLITE_OK)
        return statement;
    history_fail_in_sqlite(history);
    return NULL;
}

bool history_row(History *history, sqlite3_stmt *statement) {
    if (!statement)
        return false;
    int status = history->failure ? SQLITE_DONE : sqlite3_step(statement);
    if (status == SQLITE_ROW)
        return true;
    if (status != SQLITE_DONE)
        history_fail_in_sqlite(history);
    sqlite3_reset(statement);
    return false;
}

bool history_run(History *history, sqlite3_stmt *statement) {
    while (history_row(history, statement)) {
    }
    return !history->failure;
}

int64_t history_scalar(History *history, sqlite3_stmt *statement) {
    if (!history_row(history, statement))
        return HISTORY_NONE;
    int64_t number = history_column_step(statement, 0);
    sqlite3_reset(statement);
    return number;
}

GArray *history_step_list(History *history, sqlite3_stmt *statement) {
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(int64_t));
    while (history_row(history, statement)) {
        int64_t step = history_column_step(statement, 0);
        g_array_append_val(steps, step);
    }
    return steps;
}

bool history_script(History *history, const char *sql) {
    if (!history->failure && sqlite3_exec(history->db, sql, NULL, NULL, NULL) != SQLITE_OK)
        history_fail_in_sqlite(history);
    return !history->failure;
}

const char *history_column_text(sqlite3_stmt *statement, int column) {
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text ? text : "";
}

unsigned history_column_up_to(History *history, sqlite3_stmt *statement, int column,
                              unsigned last) {
    int64_t number = sqlite3_column_int64(statement, column);
    if (number >= 0 && number <= last)
        return (unsigned)number;
    history_fail(history, ERROR_DAMAGED, "a value of %s is out of range",
                 sqlite3_column_name(statement, column));
    return 0;
}

unsigned history_column_enum(History *history, sqlite3_stmt *statement, int column,
                             const char *(*word)(unsigned)) {
    unsigned number = history_column_u32(statement, column);
    return history_column_up_to(history, statement, column, word(number) ? number : 0);
}

const char *history_name(History *history, uint32_t id) {
    if (id == 0)
        return "";
    char *name = g_hash_table_lookup(history->names, GUINT_TO_POINTER(id));
    if (name)
        return name;
    sqlite3_stmt *row = history_query(history, "SELECT text FROM names WHERE id = ?", "u", id);
    if (!history_row(history, row)) {
        history_fail(history, ERROR_DAMAGED, "name %u is missing", id);
        return "";
    }
    name = g_strdup(history_column_text(row, 0));
    sqlite3_reset(row);
    g_hash_table_insert(history->names, GUINT_TO_POINTER(id), name);
    return name;
}

GBytes *history_pack(History *history, IrSlice data) {
    return history_pack_at(history, data, data.size < FAST_PACKING_FROM ? 3 : 1);
}

GBytes *history_pack_at(History *history, IrSlice data, int level) {
    if (data.size > MAX_UNPACKED_BYTES) {
        history_fail(history, ERROR_RANGE,
                     "an input file, a constant's text or a step passes the limit of 1 GB");
        return NULL;
    }
    size_t capacity = ZSTD_compressBound(data.size);
    void *packed = g_malloc(capacity);
    ZSTD_CCtx *context = history->packer = history->packer ? history->packer : ZSTD_createCCtx();
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level);
    size_t size = ZSTD_compress2(context, packed, capacity, data.data, data.size);
    if (!ZSTD_isError(size))
        return g_bytes_new_take(packed, size);
    g_free(packed);
    history_fail(history, ERROR_FILE, "cannot compress: %s", ZSTD_getErrorName(size));
    return NULL;
}

GBytes *history_unpack(History *history, sqlite3_stmt *statement, int column) {
    const void *packed = sqlite3_column_blob(statement, column);
    size_t packed_size = (size_t)sqlite3_column_bytes(statement, column);
    unsigned long long size = ZSTD_getFrameContentSize(packed, packed_size);
    char *data = size <= MAX_UNPACKED_BYTES ? g_try_malloc(size + 1) : NULL;
    if (data && ZSTD_decompress(data, size, packed, packed_size) == size) {
        data[size] = '\0';
        return g_bytes_new_take(data, size);
    }
    g_free(data);
    history_fail(history, ERROR_DAMAGED, "a compressed block does not unpack");
    return NULL;
}
