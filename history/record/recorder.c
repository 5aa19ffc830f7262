#include "history/record/recorder.h"

#include "history/record/writer.h"
#include "history/store/schema.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool may_replace(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0 || (S_ISREG(status.st_mode) && status.st_size == 0))
        return true;
    g_autoptr(History) old = history_open(path, NULL);
    if (old && history_state(old) != HISTORY_GROWING)
        return true;
    error_set(error, ERROR_FOREIGN, "will not overwrite %s: %s", path,
              old ? "another irstep is recording into it"
                  : "it is not a recording that this irstep can read");
    return false;
}

static bool fail_with_errno(const char *path, GError **error) {
    error_set(error, ERROR_FILE, "cannot create %s: %s", path, g_strerror(errno));
    return false;
}

static bool write_schema(const char *draft, GError **error) {
    g_autoptr(History) history = history_connect(draft, error);
    if (!history)
        return false;
    history_script(history, "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; BEGIN");
    history_schema_create(history);
    history_set_meta(history, "state", "unfinished");
    history_set_meta(history, "irstep_version", PACKAGE_VERSION);
    history_script(history, "COMMIT");
    return history_check(history, error);
}

/* The file appears under its name already whole and locked, whenever irstep is killed. */
static bool create_file(HistoryRecorder *recorder, const char *path, GError **error) {
    g_autofree char *draft = g_strconcat(path, ".XXXXXX", NULL);
    g_autofree char *journal = g_strconcat(path, "-journal", NULL);
    recorder->lock = g_mkstemp_full(draft, O_RDWR | O_CLOEXEC, 0666);
    if (recorder->lock < 0)
        return fail_with_errno(path, error);
    flock(recorder->lock, LOCK_EX);
    bool created = write_schema(draft, error);
    if (created) {
        unlink(journal);
        created = rename(draft, path) == 0 || fail_with_errno(path, error);
    }
    if (!created)
        unlink(draft);
    return created;
}

static void free_string(void *string) {
    g_string_free(string, TRUE);
}

static guint hash_string(const void *string) {
    return g_string_hash(string);
}

static gboolean equal_strings(const void *left, const void *right) {
    return g_string_equal(left, right);
}

HistoryRecorder *history_recorder_create(const char *path, GError **error) {
    g_autoptr(HistoryRecorder) recorder = g_new(HistoryRecorder, 1);
    *recorder = (HistoryRecorder){
        .lock = -1,
        .terms = g_string_new(""),
        .edits = g_string_new(""),
        .first_unsaved_term = 1,
        .is_named = g_byte_array_append(g_byte_array_new(), (const guint8[]){true}, 1),
        .frames = g_array_new(FALSE, FALSE, sizeof(WriterFrame)),
        .rules = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(WriterRule)), 1),
        .unsaved_rules = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        .trials = g_hash_table_new_full(hash_string, equal_strings, free_string, NULL),
        .trial = g_string_new(""),
        .diagnostics = g_ptr_array_new_with_free_func(history_unref_bytes)};
    ir_edit_reader_init(&recorder->edit_reader);
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    if (!may_replace(path, error) || !create_file(recorder, target ? target : path, error))
        return NULL;
    History *history = recorder->history = history_connect(path, error);
    if (!history)
        return NULL;
    history->writing = true;
    /* A rollback journal, not WAL: the recording is one file between any two commits, and opens
     * from a read-only folder. Killing a process loses nothing without fsync. */
    history_script(history, "PRAGMA synchronous = OFF; PRAGMA cache_spill = OFF");
    history_terms(history); /* makes the table that the recorder adds to */
    history_reload(history);
    return history_check(history, error) ? g_steal_pointer(&recorder) : NULL;
}

void history_recorder_free(HistoryRecorder *recorder) {
    if (!recorder)
        return;
    ir_edit_reader_clear(&recorder->edit_reader);
    history_close(recorder->history);
    if (recorder->lock >= 0)
        close(recorder->lock);
    g_string_free(recorder->terms, TRUE);
    g_string_free(recorder->edits, TRUE);
    g_string_free(recorder->trial, TRUE);
    g_byte_array_unref(recorder->is_named);
    g_array_unref(recorder->frames);
    g_array_unref(recorder->rules);
    g_array_unref(recorder->unsaved_rules);
    g_hash_table_unref(recorder->trials);
    g_clear_pointer(&recorder->faults, g_hash_table_unref);
    g_ptr_array_unref(recorder->diagnostics);
    g_free(recorder);
}

History *history_recorder_history(HistoryRecorder *recorder) {
    return recorder->history;
}

int64_t history_recorder_step_count(const HistoryRecorder *recorder) {
    return recorder->steps;
}

void history_recorder_watch(HistoryRecorder *recorder, HistoryWatcher watcher, void *context) {
    recorder->watcher = watcher;
    recorder->watcher_context = context;
}

/* A transaction lasts from the first write after a commit, so a paused irstep holds no lock. */
static bool begin(HistoryRecorder *recorder) {
    History *history = recorder->history;
    return sqlite3_get_autocommit(history->db) ? history_script(history, "BEGIN")
                                               : !history->failure;
}

static void add_term(HistoryRecorder *recorder, IrReader *reader) {
    writer_add_term(recorder, ir_read_rest(reader));
}

bool history_recorder_feed(HistoryRecorder *recorder, WireMessage kind, IrSlice payload) {
    static void (*const handlers[])(HistoryRecorder *, IrReader *) = {
        [WIRE_TERM] = add_term,
        [WIRE_SOURCE] = writer_add_source,
        [WIRE_RULE] = writer_add_rule,
        [WIRE_FRAME_BEGIN] = writer_begin_frame,
        [WIRE_FRAME_END] = writer_end_frame,
        [WIRE_VISIT] = writer_add_visit,
        [WIRE_DIAGNOSTIC] = writer_hold_diagnostic,
        [WIRE_FAULTS] = writer_set_faults,
        [WIRE_OBSERVATION] = writer_add_observation,
        [WIRE_STEP] = writer_add_step,
    };
    IrReader reader = ir_reader(payload.data, payload.size);
    if (!begin(recorder))
        return false;
    if (kind < G_N_ELEMENTS(handlers))
        handlers[kind](recorder, &reader);
    if (kind >= G_N_ELEMENTS(handlers) || reader.failed)
        history_fail(recorder->history, ERROR_RANGE,
                     "cannot record: the probe sent a malformed message of kind %u", kind);
    return !recorder->history->failure;
}

bool history_recorder_stderr(HistoryRecorder *recorder, IrSlice text) {
    return begin(recorder) &&
           WRITER_RUN(recorder, "INSERT INTO stderr VALUES(?, ?)", "iT", recorder->steps, text);
}

bool history_recorder_crash(HistoryRecorder *recorder, const HistoryDeath *death) {
    if (history_recorder_commit(recorder) && begin(recorder))
        writer_add_crash(recorder, death);
    return !recorder->history->failure;
}

bool history_recorder_commit(HistoryRecorder *recorder) {
    begin(recorder);
    writer_save_ir(recorder);
    writer_save_rules(recorder);
    if (!history_script(recorder->history, "COMMIT"))
        return false;
    history_reload(recorder->history);
    writer_add_keyframe_if_due(recorder);
    return !recorder->history->failure;
}

bool history_recorder_finish(HistoryRecorder *recorder, HistoryState state, int exit_status) {
    History *history = recorder->history;
    int64_t last = MAX(recorder->steps - 1, 0);
    begin(recorder);
    writer_place_diagnostics(recorder, last);
    WRITER_RUN(recorder, "UPDATE stderr SET step = ?1 WHERE step > ?1", "i", last);
    if (state == HISTORY_FINISHED) {
        g_autofree char *status = g_strdup_printf("%d", exit_status);
        if (exit_status != HISTORY_UNKNOWN_STATUS)
            history_set_meta(history, "exit_status", status);
        history_set_meta(history, "state", "finished");
    } else if (state == HISTORY_STOPPED) {
        history_set_meta(history, "state", "stopped");
    }
    bool committed = history_recorder_commit(recorder);
    if (state == HISTORY_UNFINISHED || !committed)
        history->state = HISTORY_UNFINISHED;
    return committed;
}
