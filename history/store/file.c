#include "history/store/file.h"

#include "history/store/database.h"
#include "history/store/locks.h"
#include "history/store/schema.h"
#include "history/store/source_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SEAL_TRIES = 10,
    SEAL_PAUSE_MICROSECONDS = 5000,
};

/* A copy has the same value under this key as the file that it replaced. */
static const char COPY_KEY[] = "copy_id";

/* Killing a process loses nothing without fsync. */
static const char WRITER_SETTINGS[] =
    "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF; PRAGMA wal_autocheckpoint = 0";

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

static bool refuse(const char *path, const char *reason, GError **error) {
    return error_set(error, ERROR_FOREIGN, "will not overwrite %s: %s", path, reason);
}

static const char IN_USE[] = "another irstep is recording into it";
static const char FOREIGN[] = "it is not a recording that this irstep can read";

/* Locks what stands at the target, if anything. `has_steps` says whether it is worth keeping. */
static bool reserve_target(History *history, bool *has_steps, GError **error) {
    struct stat named;
    struct stat opened;
    if (stat(history->target, &named) != 0)
        return true;
    if (!S_ISREG(named.st_mode))
        return refuse(history->path, FOREIGN, error);
    history->replaced = open(history->target, O_RDWR | O_CLOEXEC);
    if (history->replaced < 0)
        return refuse(history->path, g_strerror(errno), error);
    if (!lock_name(history->replaced) || fstat(history->replaced, &opened) != 0 ||
        stat(history->target, &named) != 0 || named.st_ino != opened.st_ino)
        return refuse(history->path, IN_USE, error);
    if (opened.st_size == 0)
        return true;
    g_autoptr(History) old = history_open(history->target, NULL);
    *has_steps = old && history_step_count(old) > 0;
    return old || refuse(history->path, FOREIGN, error);
}

/* Of two recorders that found no file, only one can link. It sets errno. */
static bool take_free_name(const char *draft, const char *target) {
    g_autofree char *log = g_strconcat(target, "-wal", NULL);
    bool has_stale_log = g_file_test(log, G_FILE_TEST_EXISTS);
    bool is_taken = link(draft, target) == 0;
    /* A file system may have no hard links, and a symbolic link may lead nowhere. */
    if (!is_taken && !g_file_test(target, G_FILE_TEST_EXISTS))
        is_taken = rename(draft, target) == 0;
    else if (!is_taken)
        errno = EEXIST;
    if (is_taken && has_stale_log)
        remove_side_files(target);
    return is_taken;
}

/* The file appears under its name already whole and locked, whenever irstep is killed. */
static void publish(History *history) {
    if (!history_script(history, "PRAGMA journal_mode = WAL"))
        return;
    history_reconnect(history, NULL);
    lock_log(history->file, true);
    if (history->replaced >= 0)
        remove_side_files(history->target);
    if (history->replaced >= 0 ? rename(history->draft, history->target) != 0
                               : !take_free_name(history->draft, history->target)) {
        history_fail(history, ERROR_FILE, "%s", errno == EEXIST ? IN_USE : g_strerror(errno));
        history_reconnect(history, history->draft);
        return;
    }
    g_clear_pointer(&history->draft, temporary_remove);
    if (history->replaced >= 0)
        close(history->replaced);
    history->replaced = -1;
    history_reconnect(history, history->target);
    history_script(history, WRITER_SETTINGS);
}

static History *create_draft(const char *path, GError **error) {
    g_autofree char *real = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    g_autofree char *name = g_strconcat(real ? real : path, ".XXXXXX", NULL);
    int file = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0666);
    if (file < 0) {
        error_set(error, ERROR_FILE, "cannot create %s: %s", path, g_strerror(errno));
        return NULL;
    }
    g_autoptr(TemporaryPath) draft = temporary_file(name);
    History *history = history_connect(draft, error);
    if (!history) {
        close(file);
        return NULL;
    }
    close(history->file);
    history->file = file;
    g_free(history->path);
    history->path = g_strdup(path);
    history->target = g_strdup(real ? real : path);
    history->draft = g_steal_pointer(&draft);
    history->writing = true;
    lock_name(file);
    lock_as_writer(file);
    return history;
}

static void describe_start(History *history) {
    history_set_meta(history, "state", "unfinished");
    history_set_meta(history, "irstep_version", PACKAGE_VERSION);
}

static History *create_nameless(GError **error) {
    History *history = history_connect(NULL, error);
    if (!history)
        return NULL;
    history->writing = true;
    history_script(history, "PRAGMA journal_mode = MEMORY");
    history_schema_copy_tables(history);
    describe_start(history);
    return history;
}

static History *create_named(const char *path, bool is_bulky, GError **error) {
    g_autoptr(History) history = create_draft(path, error);
    bool has_steps = false;
    if (!history || !reserve_target(history, &has_steps, error))
        return NULL;
    if (is_bulky)
        history_script(history, "PRAGMA page_size = 65536");
    history_script(history, WRITER_SETTINGS);
    history_script(history, "PRAGMA journal_mode = MEMORY; BEGIN");
    history_schema_create(history);
    describe_start(history);
    history_mark_own(history);
    history_script(history, "COMMIT");
    if (!has_steps)
        publish(history);
    return g_steal_pointer(&history);
}

History *history_create(const char *path, bool is_bulky, GError **error) {
    g_autoptr(History) history =
        path ? create_named(path, is_bulky, error) : create_nameless(error);
    if (!history)
        return NULL;
    history_terms(history); /* makes the table that the recorder adds to */
    history_reload(history);
    return history_check(history, error) ? g_steal_pointer(&history) : NULL;
}

bool history_is_draft(const History *history) {
    return history->draft != NULL;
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
    if (history->draft && history->step_count > 0)
        publish(history);
    if (history->draft || history->file < 0 || history->failure)
        return !history->failure;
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
    g_autoptr(TemporaryPath) leftover G_GNUC_UNUSED = temporary_file(draft);
    /* Not VACUUM INTO, which may renumber rows. */
    History *copy = history_connect(draft, NULL);
    sqlite3_backup *backup = copy && history_script(copy, "PRAGMA synchronous = OFF")
                                 ? sqlite3_backup_init(copy->db, "main", history->db, "main")
                                 : NULL;
    bool copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    /* The copy learns of its journal mode when it is read. */
    copied = copied && history_script(copy, "PRAGMA user_version; PRAGMA journal_mode = DELETE");
    if (copied)
        history_mark_own(copy);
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
    if (history->draft || history->file < 0)
        return;
    lock_log(history->file, false);
    int status = history_drop_log(history);
    for (int tries = 1; status == SQLITE_BUSY && tries < SEAL_TRIES; tries++) {
        g_usleep(SEAL_PAUSE_MICROSECONDS);
        status = history_drop_log(history);
    }
    if (status == SQLITE_BUSY)
        replace_with_copy(history);
    lock_release(history->file);
}
