#include "history/store/database.h"
#include "history/store/kinds.h"
#include "history/store/locks.h"
#include "history/store/schema.h"
#include "history/store/weights.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static void finalize(void *statement) {
    sqlite3_finalize(statement);
}

static void is_attempt(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    const HistoryStepKind *kind = history_step_kind((WireStepKind)sqlite3_value_int(*arguments));
    sqlite3_result_int(call, kind && kind->is_attempt);
}

static void has_root(sqlite3_context *call, G_GNUC_UNUSED int count, sqlite3_value **arguments) {
    const HistoryStepKind *kind = history_step_kind((WireStepKind)sqlite3_value_int(*arguments));
    sqlite3_result_int(call, kind && kind->has_root);
}

/* To count its memory, SQLite takes one lock for all threads at each allocation. */
static void *set_up_sqlite(G_GNUC_UNUSED void *unused) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    return NULL;
}

bool history_reconnect(History *history, const char *path) {
    static GOnce once = G_ONCE_INIT;
    g_once(&once, set_up_sqlite, NULL);
    g_hash_table_remove_all(history->statements);
    sqlite3_close(g_steal_pointer(&history->db));
    if (!path)
        return true;
    /* An absolute path cannot be taken for a "file:" URI or for ":memory:". Write access lets
     * SQLite take in a killed writer's log; it opens a protected file read-only. */
    g_autofree char *directory = g_get_current_dir();
    g_autofree char *absolute =
        g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(directory, path, NULL);
    if (sqlite3_open_v2(*path ? absolute : "", &history->db,
                        SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK) {
        history_fail(history, ERROR_FILE, "%s", sqlite3_errmsg(history->db));
        return false;
    }
    sqlite3_busy_timeout(history->db, HISTORY_BUSY_MILLISECONDS);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(history->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_drop_modules(history->db, NULL);
    int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_DIRECTONLY;
    sqlite3_create_function(history->db, "is_attempt", 1, flags, NULL, is_attempt, NULL, NULL);
    sqlite3_create_function(history->db, "has_root", 1, flags, NULL, has_root, NULL, NULL);
    return true;
}

History *history_connect(const char *path, GError **error) {
    struct stat status;
    if (path && (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, R_OK) != 0)) {
        error_set(error, ERROR_FILE, "%s: %s", path,
                  access(path, R_OK) != 0 ? g_strerror(errno) : "not a regular file");
        return NULL;
    }
    g_autoptr(History) history = g_new0(History, 1);
    history->path = g_strdup(path ? path : "a trial's recording");
    history->file = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    history->statements = g_hash_table_new_full(NULL, NULL, NULL, finalize);
    history->version = HISTORY_FORMAT_VERSION;
    history->texts = g_string_chunk_new(TEXT_CHUNK_BYTES);
    history->names = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    history->sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, ir_bytes_unref);
    history->step_pages = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    history->frames = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    history->rules = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    history->replaced = -1;
    history_reconnect(history, path ? path : "");
    return history_check(history, error) ? g_steal_pointer(&history) : NULL;
}

static void check_identity(History *history) {
    int64_t id = history_scalar(history, history_query(history, "PRAGMA application_id", ""));
    int64_t version = history_scalar(history, history_query(history, "PRAGMA user_version", ""));
    history->version = version;
    if (id != HISTORY_APPLICATION_ID)
        history_fail(history, ERROR_FOREIGN, "not an irstep recording");
    else if (version > HISTORY_FORMAT_VERSION)
        history_fail(history, ERROR_RANGE,
                     "the recording has format %" G_GINT64_FORMAT
                     ", and this irstep reads up to %d: use a newer irstep",
                     version, HISTORY_FORMAT_VERSION);
    else if (version < 1)
        history_fail(history, ERROR_DAMAGED, "it has no format version");
}

static bool has_log(History *history) {
    sqlite3_stmt *row = history_query(history, "PRAGMA journal_mode", "");
    bool found = history_row(history, row) && g_str_equal(history_column_text(row, 0), "wal");
    sqlite3_reset(row);
    return found;
}

/* SQLite reads a last page that is cut short as if it ended in zeros. */
static void check_length(History *history) {
    int64_t page = history_scalar(history, history_query(history, "PRAGMA page_size", ""));
    struct stat status;
    if (page > 0 && fstat(history->file, &status) == 0 && status.st_size % page != 0 &&
        !has_log(history))
        history_fail(history, ERROR_DAMAGED, "it is cut short");
}

History *history_open(const char *path, GError **error) {
    g_autoptr(History) history = history_connect(path, error);
    if (!history)
        return NULL;
    /* The index of a log is shared memory, which a network file system does not share. */
    if (lock_find_writer(history->file) == LOCK_WRITER_ON_OTHER_MACHINE)
        history_fail(history, ERROR_FILE,
                     "another machine is recording into it: read it there, or when that has ended");
    check_identity(history);
    history_script(history, "PRAGMA cell_size_check = ON");
    /* A killed writer left it. */
    if (has_log(history) && !history_has_writer(history))
        history_drop_log(history);
    history->data_version = HISTORY_NONE;
    history_refresh(history);
    if (history->state != HISTORY_GROWING)
        check_length(history);
    if (history->state == HISTORY_FINISHED || history->state == HISTORY_STOPPED)
        history_check_complete(history);
    return history_check(history, error) ? g_steal_pointer(&history) : NULL;
}

void history_close(History *history) {
    if (!history)
        return;
    g_hash_table_unref(history->statements);
    sqlite3_close(history->db);
    ZSTD_freeCCtx(history->packer);
    if (history->file >= 0)
        close(history->file);
    if (history->replaced >= 0)
        close(history->replaced);
    temporary_remove(history->draft);
    g_free(history->target);
    g_hash_table_unref(history->names);
    g_string_chunk_free(history->texts);
    g_hash_table_unref(history->sources);
    g_clear_pointer(&history->source_files, g_hash_table_unref);
    g_hash_table_unref(history->step_pages);
    g_hash_table_unref(history->frames);
    g_hash_table_unref(history->rules);
    ir_terms_free(history->terms);
    g_clear_error(&history->failure);
    g_free(history->path);
    g_free(history);
}

const char *history_path(const History *history) {
    return history->path;
}

const GError *history_failure(const History *history) {
    return history->failure;
}

bool history_check(const History *history, GError **error) {
    if (history->failure)
        g_propagate_error(error, g_error_copy(history->failure));
    return !history->failure;
}

bool history_has_writer(const History *history) {
    return !history->writing && lock_find_writer(history->file) != LOCK_NO_WRITER;
}

static GBytes *load_large_term(void *history, uint32_t term) {
    return history_large_term(history, term);
}

static void load_new_terms(History *history) {
    sqlite3_stmt *row =
        history_query(history, "SELECT first_term, data FROM terms WHERE first_term > ?", "u",
                      ir_terms_count(history->terms));
    while (history_row(history, row)) {
        g_autoptr(GBytes) bytes = history_unpack(history, row, 1);
        IrSlice data = bytes ? ir_bytes_slice(bytes) : ir_slice("");
        IrReader reader = ir_reader(data.data, data.size);
        if (history_column_u32(row, 0) != ir_terms_count(history->terms) + 1)
            ir_reader_fail(&reader);
        while (ir_reader_left(&reader)) {
            size_t size = ir_read_long(&reader);
            if (ir_terms_add(history->terms, ir_read_name(&reader), size) > HISTORY_MAX_TERMS)
                ir_reader_fail(&reader);
        }
        if (reader.failed)
            history_fail(history, ERROR_DAMAGED, "its terms are malformed");
    }
}

IrTerms *history_terms(History *history) {
    if (!history->terms) {
        history->terms = ir_terms_new(load_large_term, history);
        load_new_terms(history);
    }
    return history->terms;
}

void history_reload(History *history) {
    g_hash_table_remove_all(history->step_pages);
    g_hash_table_remove_all(history->frames);
    g_hash_table_remove_all(history->rules);
    /* The writer says how it ended before it lets go, so this order never misses an ending. */
    bool growing = (history->writing && !history->sealed) || history_has_writer(history);
    g_autofree char *state = history_meta(history, "state");
    g_autofree char *status = history_meta(history, "exit_status");
    history->exit_status = status ? (int)g_ascii_strtoll(status, NULL, 10) : HISTORY_UNKNOWN_STATUS;
    if (g_strcmp0(state, "finished") == 0)
        history->state = HISTORY_FINISHED;
    else if (g_strcmp0(state, "stopped") == 0)
        history->state = HISTORY_STOPPED;
    else
        history->state = growing ? HISTORY_GROWING : HISTORY_UNFINISHED;
    int64_t last =
        history_scalar(history, history_query(history, "SELECT max(step) FROM step_rows", ""));
    if (last >= UINT32_MAX)
        history_fail(history, ERROR_DAMAGED, "a step's number is out of range");
    else if (!history->failure)
        history->step_count = last + 1;
    if (history->terms && !history->writing)
        load_new_terms(history);
}

bool history_refresh(History *history) {
    if (history->writing)
        return false;
    int64_t version = history_scalar(history, history_query(history, "PRAGMA data_version", ""));
    if (version == history->data_version &&
        (history->state != HISTORY_GROWING || history_has_writer(history)))
        return false;
    history->data_version = version;
    history_reload(history);
    return true;
}

int64_t history_step_count(const History *history) {
    return history->step_count;
}

HistoryState history_state(const History *history) {
    return history->state;
}

int history_exit_status(const History *history) {
    return history->exit_status;
}

char *history_meta(History *history, const char *key) {
    sqlite3_stmt *row = history_query(history, "SELECT value FROM meta WHERE key = ?", "t", key);
    if (!history_row(history, row))
        return NULL;
    char *value = g_strdup(history_column_text(row, 0));
    sqlite3_reset(row);
    return value;
}

bool history_set_meta(History *history, const char *key, const char *value) {
    return HISTORY_RUN(history, "INSERT OR REPLACE INTO meta VALUES(?, ?)", "tt", key, value);
}

GStrv history_command(History *history) {
    g_autofree char *line = history_meta(history, "command");
    GStrv words = NULL;
    if (line)
        g_shell_parse_argv(line, NULL, &words, NULL);
    return words;
}
