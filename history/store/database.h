/* The inside of an open recording, and its SQL helpers. For history/store/ alone. */
#ifndef HISTORY_STORE_DATABASE_H
#define HISTORY_STORE_DATABASE_H

#include "history/store/history.h"

#include <sqlite3.h>

struct History {
    char *path;
    sqlite3 *db;
    GHashTable *statements; /* by the address of their SQL */
    GError *failure;
    bool writing; /* a recorder shares this connection */

    int64_t step_count;
    int64_t data_version;
    HistoryState state;
    int exit_status;

    IrTerms *terms;
    GHashTable *names, *sources;
    GHashTable *step_pages, *frames, *rules; /* dropped on each refresh */
};

/* Opens the file without looking at what it holds. */
History *history_connect(const char *path, GError **error);

/* Forgets cached rows, and reads the count of steps and the state again. */
void history_reload(History *history);

void history_fail(History *history, ErrorKind kind, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Binds one argument for each letter of `types` to `sql`, which must be a literal:
 *   i  int64_t     n  int64_t, NULL if negative     u  uint32_t     t  string or NULL
 *   T  IrSlice as text     b  IrSlice as a blob
 * It may call is_attempt(kind) and has_root(kind), which are those of history_step_kind.
 * NULL after a failure. Read it with history_row until that is false, or call sqlite3_reset: an
 * unfinished statement keeps the writer out. */
sqlite3_stmt *history_query(History *history, const char *sql, const char *types, ...);
bool history_row(History *history, sqlite3_stmt *statement);

/* Runs a statement from history_query to its end. */
bool history_run(History *history, sqlite3_stmt *statement);
/* Its first column, or HISTORY_NONE if that is NULL or there is no row. */
int64_t history_scalar(History *history, sqlite3_stmt *statement);
/* Its first column, as steps (int64_t). */
GArray *history_step_list(History *history, sqlite3_stmt *statement);
bool history_script(History *history, const char *sql);

static inline int64_t history_column_step(sqlite3_stmt *statement, int column) {
    return sqlite3_column_type(statement, column) == SQLITE_NULL
               ? HISTORY_NONE
               : MAX(sqlite3_column_int64(statement, column), HISTORY_NONE);
}

static inline uint32_t history_column_u32(sqlite3_stmt *statement, int column) {
    return (uint32_t)sqlite3_column_int64(statement, column);
}

/* Never NULL. It lasts until the next row. */
const char *history_column_text(sqlite3_stmt *statement, int column);
/* An enumeration's value. Past `last`, the recording is damaged and the result is 0. */
unsigned history_column_enum(History *history, sqlite3_stmt *statement, int column, unsigned last);

/* A row of the names table; "" for 0. */
const char *history_name(History *history, uint32_t id);

/* zstd frames with a checksum. NULL after a failure. */
GBytes *history_pack(History *history, IrSlice data);
GBytes *history_unpack(History *history, sqlite3_stmt *statement, int column);

static inline IrSlice history_bytes_slice(GBytes *bytes) {
    return (IrSlice){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)};
}

/* g_bytes_unref, with the type of a GDestroyNotify. */
static inline void history_unref_bytes(void *bytes) {
    g_bytes_unref(bytes);
}

#endif
