#include "history/store/file.h"

#include "history/store/database.h"
#include "history/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* The bytes that each connection to a file with a log keeps locked for reading. */
    SHARED_LOCK_START = 0x40000002,
    SHARED_LOCK_BYTES = 510,
    SEAL_TRIES = 10,
    SEAL_PAUSE_MICROSECONDS = 5000,
};

/* A copy has the same value under this key as the file that it replaced. */
static const char COPY_KEY[] = "copy_id";

static void remove_side_files(const char *path) {
    static const char *const suffixes[] = {"-journal", "-wal", "-shm"};
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *side = g_strconcat(path, suffixes[i], NULL);
        unlink(side);
    }
}

bool history_remove_file(const char *path) {
    remove_side_files(path);
    return unlink(path) == 0 || errno == ENOENT;
}

static bool may_replace(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    g_autoptr(History) old = history_open(path, NULL);
    if (old && history_state(old) != HISTORY_GROWING)
        return true;
    return error_set(error, ERROR_FOREIGN, "will not overwrite %s: %s", path,
                     old ? "another irstep is recording into it"
                         : "it is not a recording that this irstep can read");
}

static bool fail_with_errno(const char *path, GError **error) {
    return error_set(error, ERROR_FILE, "cannot create %s: %s", path, g_strerror(errno));
}

static bool write_schema(const char *draft, const char *path, bool is_bulky, GError **error) {
    g_autoptr(History) history = history_connect(draft, error);
    if (!history)
        return false;
    g_free(history->path);
    history->path = g_strdup(path); /* for messages */
    if (is_bulky)
        history_script(history, "PRAGMA page_size = 65536");
    history_script(history, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN");
    history_schema_create(history);
    history_set_meta(history, "state", "unfinished");
    history_set_meta(history, "irstep_version", PACKAGE_VERSION);
    history_script(history, "COMMIT; PRAGMA journal_mode = WAL");
    return history_check(history, error);
}

/* The last connection to close removes the log. SQLite's own lock would not always show that the
 * writer is still there: a process loses it when it closes any descriptor of the file. */
static void set_shared_lock(int file, short type) {
    struct flock lock = {.l_type = type, .l_start = SHARED_LOCK_START, .l_len = SHARED_LOCK_BYTES};
    fcntl(file, F_OFD_SETLK, &lock);
}

/* The file appears under its name already whole and locked, whenever irstep is killed. Returns the
 * descriptor that holds the locks, or -1. */
static int create_file(const char *path, bool is_bulky, GError **error) {
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (file < 0) {
        fail_with_errno(path, error);
        return -1;
    }
    flock(file, LOCK_EX);
    if (write_schema(draft, path, is_bulky, error)) {
        set_shared_lock(file, F_RDLCK);
        remove_side_files(path);
        if (rename(draft, path) == 0)
            return file;
        fail_with_errno(path, error);
    }
    history_remove_file(draft);
    close(file);
    return -1;
}

History *history_create(const char *path, bool is_bulky, GError **error) {
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    int file = may_replace(path, error) ? create_file(target ? target : path, is_bulky, error) : -1;
    if (file < 0)
        return NULL;
    g_autoptr(History) history = history_connect(path, error);
    if (!history) {
        close(file);
        return NULL;
    }
    close(history->file);
    history->file = file;
    history->writing = true;
    /* Killing a process loses nothing without fsync. */
    history_script(history, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF;"
                            " PRAGMA wal_autocheckpoint = 0");
    history_terms(history); /* makes the table that the recorder adds to */
    history_reload(history);
    return history_check(history, error) ? g_steal_pointer(&history) : NULL;
}

bool history_begin(History *history) {
    return sqlite3_get_autocommit(history->db) ? history_script(history, "BEGIN")
                                               : !history->failure;
}

/* The log goes into the file at once, as far as readers let it. So it stays short, and a copy of
 * the file alone lacks little. */
bool history_commit(History *history) {
    if (!history_script(history, "COMMIT"))
        return false;
    history_reload(history);
    int status = sqlite3_wal_checkpoint(history->db, NULL);
    if (status != SQLITE_OK && status != SQLITE_BUSY && status != SQLITE_LOCKED)
        history_fail_in_sqlite(history);
    return !history->failure;
}

void history_put_ending(History *history, HistoryState state, int exit_status) {
    if (state == HISTORY_STOPPED)
        history_set_meta(history, "state", "stopped");
    if (state != HISTORY_FINISHED)
        return;
    g_autofree char *status = g_strdup_printf("%d", exit_status);
    if (exit_status != HISTORY_UNKNOWN_STATUS)
        history_set_meta(history, "exit_status", status);
    history_set_meta(history, "state", "finished");
}

void history_mark_unfinished(History *history) {
    history->state = HISTORY_UNFINISHED;
}

int history_drop_log(History *history) {
    sqlite3_busy_timeout(history->db, 0);
    int status = sqlite3_exec(history->db, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    sqlite3_busy_timeout(history->db, HISTORY_BUSY_MILLISECONDS);
    return status;
}

static bool has_moved(History *history) {
    int moved = 0;
    sqlite3_file_control(history->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool history_follow_copy(History *history) {
    if (!has_moved(history))
        return true;
    g_autoptr(History) copy = history_connect(sqlite3_db_filename(history->db, "main"), NULL);
    g_autofree char *id = history_meta(history, COPY_KEY);
    g_autofree char *copy_id = copy ? history_meta(copy, COPY_KEY) : NULL;
    if (!id || !copy_id || !g_str_equal(id, copy_id))
        return false;
    History old = *history;
    history->db = copy->db, history->statements = copy->statements, history->file = copy->file;
    copy->db = old.db, copy->statements = old.statements, copy->file = old.file;
    return true;
}

/* A reader keeps the old file, and its log, for as long as it likes. If there is no room for the
 * copy, the recording stays whole with its log beside it. */
static void replace_with_copy(History *history) {
    g_autofree char *path = g_strdup(sqlite3_db_filename(history->db, "main"));
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    g_autofree char *id = g_uuid_string_random();
    struct stat status;
    int file = history_set_meta(history, COPY_KEY, id) && !has_moved(history) &&
                       fstat(history->file, &status) == 0
                   ? g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, (int)(status.st_mode & ACCESSPERMS))
                   : -1;
    if (file < 0)
        return;
    close(file);
    /* Not VACUUM INTO, which may renumber rows. */
    History *copy = history_connect(draft, NULL);
    sqlite3_backup *backup = copy && history_script(copy, "PRAGMA synchronous = OFF")
                                 ? sqlite3_backup_init(copy->db, "main", history->db, "main")
                                 : NULL;
    bool copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    /* The copy learns of its journal mode when it is read. */
    copied = copied && history_script(copy, "PRAGMA user_version; PRAGMA journal_mode = DELETE");
    history_close(copy);
    if (!copied || rename(draft, path) != 0) {
        history_remove_file(draft);
        return;
    }
    remove_side_files(path);
    history_follow_copy(history);
}

void history_seal(History *history) {
    if (history->sealed)
        return;
    history->sealed = true;
    if (!sqlite3_get_autocommit(history->db))
        sqlite3_exec(history->db, "ROLLBACK", NULL, NULL, NULL);
    set_shared_lock(history->file, F_UNLCK);
    int status = history_drop_log(history);
    for (int tries = 1; status == SQLITE_BUSY && tries < SEAL_TRIES; tries++) {
        g_usleep(SEAL_PAUSE_MICROSECONDS);
        status = history_drop_log(history);
    }
    if (status == SQLITE_BUSY)
        replace_with_copy(history);
    flock(history->file, LOCK_UN);
}
