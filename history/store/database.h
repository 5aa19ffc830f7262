/* The inside of an open recording, and its SQL helpers. For history/store/ alone. */
#ifndef HISTORY_STORE_DATABASE_H
#define HISTORY_STORE_DATABASE_H

#include "history/store/history.h"
#include "ir/temporary.h"

#include <sqlite3.h>
#include <zstd.h>

enum { HISTORY_BUSY_MILLISECONDS = 30000, TEXT_CHUNK_BYTES = 4096 };

struct History {
    char *path;
    sqlite3 *db;
    GHashTable *statements; /* by the address of their SQL */
    ZSTD_CCtx *packer;      /* NULL until it is needed */
    GError *failure;
    /* For history/store/locks.h. It stays open, as closing it would drop SQLite's locks on the
     * file. -1 for a temporary database. */
    int file;
    bool writing; /* it came from history_create */
    bool sealed;
    /* A new recording lies at `draft` until it takes the place of `target`. `replaced` holds the
     * lock on what stands there, or is -1. */
    TemporaryPath *draft;
    char *target;
    int replaced;

    int64_t version; /* of its format */
    int64_t step_count;
    int64_t data_version;
    HistoryState state;
    int exit_status;

    IrTerms *terms;
    GHashTable *names, *sources;
    GHashTable *source_files;                /* NULL until one is read */
    GStringChunk *texts;                     /* that were read from text columns */
    GHashTable *step_pages, *frames, *rules; /* dropped on each refresh */
};

/* Opens the file without looking at what it holds. With no `path` it is a new temporary database,
 * which SQLite keeps in memory while it is small. */
History *history_connect(const char *path, GError **error);

/* Ends the connection, and opens one to `path`. Either may be absent. "" is a temporary database.
 */
bool history_reconnect(History *history, const char *path);

/* Forgets cached rows, and reads the count of steps and the state again. */
void history_reload(History *history);

/* Whether another History is writing the file. */
bool history_has_writer(const History *history);

/* Folds the write-ahead log into the file for good, without waiting. Returns SQLite's status,
 * which is no history_failure. */
int history_drop_log(History *history);

/* Sealing may put a copy in the file's place. This moves the connection there. False if the file
 * is gone, or something else has taken its place. */
bool history_follow_copy(History *history);

/* Fails if the recording, which has ended, lacks steps that it once had. */
void history_check_complete(History *history);

/* history_fail, with the connection's last error. */
void history_fail_in_sqlite(History *history);

/* Binds one argument for each letter of `types` to `sql`, which must be a literal:
 *   i  int64_t     n  int64_t, NULL if negative     u  uint32_t     t  string or NULL
 *   T  IrSlice as text     b  IrSlice as a blob
 * It may call is_attempt(kind) and has_root(kind), which are those of history_step_kind.
 * NULL after a failure. Read it with history_row until that is false, or call sqlite3_reset: an
 * unfinished statement keeps its read lock. */
sqlite3_stmt *history_query(History *history, const char *sql, const char *types, ...);
/* The same for a table that older formats lack, where it gives no row. */
#define HISTORY_QUERY_SINCE(format, history, ...)                                                  \
    ((history)->version < (format) ? NULL : history_query((history), __VA_ARGS__))
bool history_row(History *history, sqlite3_stmt *statement);

/* Runs a statement from history_query to its end. */
bool history_run(History *history, sqlite3_stmt *statement);
#define HISTORY_RUN(history, ...) history_run((history), history_query((history), __VA_ARGS__))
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
/* A number up to `last`. Past it, the recording is damaged and the result is 0. */
unsigned history_column_up_to(History *history, sqlite3_stmt *statement, int column, unsigned last);
/* The same for an enumeration, whose values are those that `word` has a word for. */
unsigned history_column_enum(History *history, sqlite3_stmt *statement, int column,
                             const char *(*word)(unsigned));

/* A row of the names table; "" for 0. */
const char *history_name(History *history, uint32_t id);

/* zstd frames with a checksum. NULL after a failure. */
GBytes *history_pack(History *history, IrSlice data);
GBytes *history_pack_at(History *history, IrSlice data, int level);
GBytes *history_unpack(History *history, sqlite3_stmt *statement, int column);

#endif
