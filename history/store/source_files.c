#include "history/store/source_files.h"

#include "history/store/database.h"
#include "history/store/evidence.h"
#include "ir/decode.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_FILE_BYTES = 16 << 20 };

static const char OWN_KEY[] = "written_to";

static void free_file(void *element) {
    HistorySourceFile *file = element;
    g_bytes_unref(file->text);
    g_array_unref(file->lines);
    g_free(file);
}

/* The table is made when the first file is kept, so a recording of any format can have it. */
static GBytes *load_kept(History *history, const char *name) {
    if (history_scalar(history, history_query(history,
                                              "SELECT count(*) FROM sqlite_master"
                                              " WHERE type = 'table' AND name = 'source_files'",
                                              "")) < 1)
        return NULL;
    sqlite3_stmt *row =
        history_query(history, "SELECT data FROM source_files WHERE name = ?", "t", name);
    if (!history_row(history, row))
        return NULL;
    GBytes *text = history_unpack(history, row, 0);
    sqlite3_reset(row);
    return text;
}

/* A hash of the file's inode and its time of birth. NULL if another user owns it. */
static char *file_identity(const History *history) {
    struct statx status;
    if (statx(history->file, "", AT_EMPTY_PATH, STATX_UID | STATX_INO | STATX_BTIME, &status) !=
            0 ||
        status.stx_uid != geteuid())
        return NULL;
    uint64_t parts[] = {status.stx_ino, (uint64_t)status.stx_btime.tv_sec,
                        status.stx_btime.tv_nsec};
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)parts, sizeof parts);
}

void history_mark_own(History *history) {
    g_autofree char *identity = file_identity(history);
    if (identity)
        history_set_meta(history, OWN_KEY, identity);
}

static bool is_own(History *history) {
    if (history->file < 0)
        return true;
    g_autofree char *identity = file_identity(history);
    g_autofree char *mark = history_meta(history, OWN_KEY);
    return identity && g_strcmp0(identity, mark) == 0;
}

static bool is_source_code(const char *path) {
    return g_regex_match_simple(
        "\\.(mlir|[a-z]*ir|ll|td|pdll|toy|pyi?|mojo|jl|rs|scala|s?vh?|c[cu]?|"
        "cuh|hip|cl|[ch](pp|xx)|hh?|inc|f(or|pp|77|90|95|03|08|18)?|cuf)\\z",
        path, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* A folder that holds the user's home is no project, and hidden files are no part of one. */
static bool is_in_current_folder(const char *path) {
    g_autofree char *here = realpath(".", NULL);
    g_autofree char *home = realpath(g_get_home_dir(), NULL);
    if (!here)
        return false;
    g_autofree char *folder = g_build_filename(here, "/", NULL);
    g_autofree char *home_folder = g_build_filename(home ? home : "/", "/", NULL);
    return !g_str_has_prefix(home_folder, folder) && g_str_has_prefix(path, folder) &&
           !strstr(path + strlen(folder) - 1, "/.");
}

/* A stranger cannot know the current folder, so a name that leads there from anywhere does not
 * count. */
static bool may_read(History *history, const char *named, const char *path) {
    g_autofree char *plain = g_canonicalize_filename(named, "/");
    bool is_fixed =
        g_path_is_absolute(named) && !g_regex_match_simple("^/+(proc|dev)/", plain, G_REGEX_RAW, 0);
    bool is_ours = is_own(history);
    return is_source_code(path) + (is_in_current_folder(path) && (is_fixed || is_ours)) + is_ours >=
           2;
}

/* The name is untrusted. A device or a pipe is never opened, nor are the files of /proc, which
 * claim to be empty and may never end. */
static void load_from_disk(History *history, const char *name, HistorySourceFile *file) {
    g_autofree char *directory = history_meta(history, "directory");
    g_autofree char *named = g_path_is_absolute(name) || !directory
                                 ? g_strdup(name)
                                 : g_build_filename(directory, name, NULL);
    g_autofree char *path = realpath(named, NULL);
    g_autofree char *absent = path ? NULL : g_canonicalize_filename(named, NULL);
    if (!may_read(history, named, path ? path : absent)) {
        file->origin = HISTORY_SOURCE_WITHHELD;
        return;
    }
    struct stat status;
    g_autofree char *text = NULL;
    gsize size;
    if (!path || stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MAX_FILE_BYTES || !g_file_get_contents(path, &text, &size, NULL) ||
        memchr(text, '\0', size))
        return;
    struct stat recording;
    bool is_newer = fstat(history->file, &recording) == 0 && status.st_mtime > recording.st_mtime;
    file->origin = is_newer ? HISTORY_SOURCE_NEWER : HISTORY_SOURCE_ON_DISK;
    file->text = g_bytes_new_take(g_steal_pointer(&text), size);
}

/* MLIR counts only LF. Python also ends a line at a lone CR. */
static void cut_lines(HistorySourceFile *file) {
    IrSlice text = ir_bytes_slice(file->text);
    ir_take_encoding(&text);
    const char *at = text.data;
    const char *end = at + text.size;
    char separator = memchr(at, '\n', (size_t)(end - at)) ? '\n' : '\r';
    while (at < end) {
        const char *next = memchr(at, separator, (size_t)(end - at));
        IrSlice line = {at, (size_t)((next ? next : end) - at)};
        while (line.size && line.data[line.size - 1] == '\r')
            line.size--;
        g_array_append_val(file->lines, line);
        at = next ? next + 1 : end;
    }
}

const HistorySourceFile *history_source_file(History *history, const char *name) {
    if (!history->source_files)
        history->source_files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_file);
    HistorySourceFile *file = g_hash_table_lookup(history->source_files, name);
    if (file)
        return file;
    file = g_new(HistorySourceFile, 1);
    *file = (HistorySourceFile){.lines = g_array_new(FALSE, FALSE, sizeof(IrSlice))};
    g_hash_table_insert(history->source_files, g_strdup(name), file);
    g_autofree char *scrubbed = history_meta(history, HISTORY_SCRUBBED_KEY);
    GBytes *input = history_source(history, name);
    file->text = input ? g_bytes_ref(input) : load_kept(history, name);
    if (file->text)
        file->origin = input ? HISTORY_SOURCE_INPUT : HISTORY_SOURCE_KEPT;
    else if (!scrubbed)
        load_from_disk(history, name, file);
    if (file->text && g_bytes_get_size(file->text))
        cut_lines(file);
    return file;
}

/* Returns the cause of a failure, or NULL. A read-only file is no history_failure. */
static const char *store(History *history, const char *name, GBytes *text) {
    if (history_has_writer(history))
        return "another irstep is still writing it";
    if (!history_follow_copy(history))
        return "it was moved, removed or replaced";
    int result = sqlite3_exec(
        history->db, "CREATE TABLE IF NOT EXISTS source_files(name TEXT PRIMARY KEY, data BLOB)",
        NULL, NULL, NULL);
    if (result != SQLITE_OK)
        return sqlite3_errstr(result);
    g_autoptr(GBytes) packed = history_pack(history, ir_bytes_slice(text));
    sqlite3_stmt *statement =
        packed ? history_query(history, "INSERT OR REPLACE INTO source_files VALUES(?, ?)", "tb",
                               name, ir_bytes_slice(packed))
               : NULL;
    result = sqlite3_step(statement);
    sqlite3_reset(statement);
    return result == SQLITE_DONE ? NULL : sqlite3_errstr(result);
}

bool history_keep_source_file(History *history, const char *name, GError **error) {
    HistorySourceFile *file = (HistorySourceFile *)history_source_file(history, name);
    if (file->origin != HISTORY_SOURCE_ON_DISK && file->origin != HISTORY_SOURCE_NEWER)
        return true;
    const char *cause = store(history, name, file->text);
    if (cause)
        return error_set(error, ERROR_FILE, "cannot keep %s in %s: %s", name, history->path, cause);
    file->origin = HISTORY_SOURCE_KEPT;
    return true;
}

const char *history_source_origin_word(HistorySourceOrigin origin) {
    static const char *const words[] = {
        [HISTORY_SOURCE_MISSING] = "missing", [HISTORY_SOURCE_INPUT] = "input",
        [HISTORY_SOURCE_KEPT] = "kept",       [HISTORY_SOURCE_ON_DISK] = "disk",
        [HISTORY_SOURCE_NEWER] = "newer",     [HISTORY_SOURCE_WITHHELD] = "withheld",
    };
    return words[origin];
}
