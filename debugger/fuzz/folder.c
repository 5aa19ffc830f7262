#include "debugger/fuzz/folder.h"

#include "debugger/fuzz/culprit.h"
#include "ir/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct FuzzFolder {
    char *path, *state, *log_path;
    char *scratch;
    /* While one temporary folder lasts, the shell that would remove them is not started anew. */
    TemporaryPath *own_scratch;
    int log;
};

static bool fail_on(const char *path, GError **error) {
    return error_set(error, ERROR_FILE, "%s: %s", path, g_strerror(errno));
}

static bool open_log(FuzzFolder *folder, guint32 seed, GError **error) {
    folder->log = open(folder->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (folder->log < 0)
        return fail_on(folder->log_path, error);
    if (flock(folder->log, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return error_fail(error, "another campaign with seed %u is at work in %s", seed,
                          folder->path);
    /* It also ends a line that a killed campaign left open. */
    return write(folder->log, "\n", 1) == 1 || fail_on(folder->log_path, error);
}

FuzzFolder *fuzz_folder_open(const char *path, guint32 seed, GError **error) {
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    FuzzFolder *folder = g_new(FuzzFolder, 1);
    *folder = (FuzzFolder){.path = g_strdup(path),
                           .state = g_build_filename(path, "state", NULL),
                           .scratch = g_build_filename(absolute, "tmp", NULL),
                           .log = -1};
    folder->log_path = g_strdup_printf("%s/seed-%u.jsonl", folder->state, seed);
    bool is_made = (g_mkdir_with_parents(folder->state, 0777) == 0 &&
                    g_mkdir_with_parents(folder->scratch, 0777) == 0) ||
                   fail_on(path, error);
    g_setenv("TMPDIR", folder->scratch, TRUE);
    if (is_made && open_log(folder, seed, error) && (folder->own_scratch = temporary_folder(error)))
        return folder;
    fuzz_folder_close(folder);
    return NULL;
}

void fuzz_folder_close(FuzzFolder *folder) {
    temporary_remove(folder->own_scratch);
    rmdir(folder->scratch);
    if (folder->log >= 0)
        close(folder->log);
    g_free(folder->path);
    g_free(folder->state);
    g_free(folder->log_path);
    g_free(folder->scratch);
    g_free(folder);
}

static int compare_paths(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

static GPtrArray *list_state(const FuzzFolder *folder, const char *suffix) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder->state, 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));)
        if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_build_filename(folder->state, name, NULL));
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

void fuzz_folder_read_logs(const FuzzFolder *folder,
                           void (*show)(void *context, const json_t *line), void *context) {
    g_autoptr(GPtrArray) paths = list_state(folder, ".jsonl");
    for (guint i = 0; i < paths->len; i++) {
        FILE *file = fopen(paths->pdata[i], "re");
        g_autofree char *text = NULL;
        for (size_t room = 0; file && getline(&text, &room, file) > 0;) {
            g_autoptr(json_t) line = json_loads(text, 0, NULL);
            if (json_is_object(line))
                show(context, line);
        }
        if (file)
            fclose(file);
    }
}

guint64 fuzz_folder_log_bytes(const FuzzFolder *folder) {
    return (guint64)lseek(folder->log, 0, SEEK_END);
}

bool fuzz_folder_log(FuzzFolder *folder, json_t *line, GError **error) {
    g_autofree char *bare = data_line(line);
    g_autofree char *text = g_strconcat(bare, "\n", NULL);
    json_decref(line);
    errno = ENOSPC;
    return write(folder->log, text, strlen(text)) == (ssize_t)strlen(text) ||
           fail_on(folder->log_path, error);
}

static char *path_of(const char *directory, const json_t *row, const char *extension) {
    g_autofree char *stem = culprit_file_name(data_text(row, "culprit"));
    g_autofree char *name = g_strconcat(stem, extension, NULL);
    return g_build_filename(directory, name, NULL);
}

bool fuzz_folder_add_test(const FuzzFolder *folder, const json_t *row, const GString *test,
                          GError **error) {
    g_autofree char *test_path = path_of(folder->path, row, ".mlir");
    g_autofree char *row_path = path_of(folder->state, row, ".json");
    g_autofree char *line = data_line(row);
    return g_file_set_contents(test_path, test->str, (gssize)test->len, error) &&
           g_file_set_contents(row_path, line, -1, error);
}

static void free_row(void *row) {
    json_decref(row);
}

GPtrArray *fuzz_folder_rows(const FuzzFolder *folder) {
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GPtrArray) paths = list_state(folder, ".json");
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(json_t) row = json_load_file(paths->pdata[i], 0, NULL);
        if (strchr(data_text(row, "culprit"), ' '))
            g_ptr_array_add(rows, g_steal_pointer(&row));
    }
    g_ptr_array_sort(rows, culprit_compare);
    for (guint i = 0; i < rows->len; i++) {
        g_autofree char *file = path_of(folder->path, rows->pdata[i], ".mlir");
        DATA_ADD((json_t *)rows->pdata[i], FIELD("rank", i + 1),
                 FIELD("file", g_file_test(file, G_FILE_TEST_EXISTS) ? file : NULL));
    }
    return rows;
}

guint64 fuzz_folder_bytes(const FuzzFolder *folder) {
    g_autoptr(GFile) file = g_file_new_for_path(folder->path);
    guint64 bytes = 0;
    g_file_measure_disk_usage(file, G_FILE_MEASURE_NONE, NULL, NULL, NULL, &bytes, NULL, NULL,
                              NULL);
    return bytes;
}
