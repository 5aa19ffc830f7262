#include "history/store/kept.h"

#include "history/store/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_STEM_BYTES = 60 };

char *kept_directory(void) {
    return g_build_filename(g_get_user_state_dir(), "irstep", "recordings", NULL);
}

static char *input_stem(char *const *command) {
    const char *input = command[0];
    for (char *const *word = command + 1; *word && input == command[0]; word++)
        if (**word != '-' && g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            input = *word;
    g_autofree char *name = g_path_get_basename(input);
    char *stem = g_strndup(name, MIN(strcspn(name, "."), (size_t)MAX_STEM_BYTES));
    return g_strcanon(stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-", '_');
}

char *kept_new_path(char *const *command, GError **error) {
    g_autofree char *directory = kept_directory();
    g_autofree char *stem = input_stem(command);
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y%m%d-%H%M%S");
    g_autofree char *path = g_strdup_printf("%s/%s-%s-XXXXXX.irstep", directory, time, stem);
    int file = g_mkdir_with_parents(directory, 0700) == 0
                   ? g_mkstemp_full(path, O_WRONLY | O_CLOEXEC, 0666)
                   : -1;
    if (file < 0) {
        error_fail(error, "cannot keep a recording in %s: %s. Name another place with -o",
                   directory, g_strerror(errno));
        return NULL;
    }
    close(file);
    return g_steal_pointer(&path);
}

static void clear_recording(void *element) {
    g_free(((KeptRecording *)element)->path);
    g_free(((KeptRecording *)element)->command);
}

/* A run that fails before it starts leaves its reserved file empty. */
static void add_recording(GArray *found, const char *path) {
    struct stat status;
    if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(History) history = history_open(path, &error);
    if (status.st_size && error_is(error, ERROR_FOREIGN))
        return;
    KeptRecording recording = {.path = g_strdup(path),
                               .bytes = status.st_size,
                               .changed = status.st_mtime,
                               .is_readable = history != NULL};
    if (history) {
        recording.state = history_state(history);
        recording.steps = history_step_count(history);
        recording.command = history_meta(history, "command");
    }
    g_array_append_val(found, recording);
}

static int by_age(const void *left, const void *right) {
    const KeptRecording *one = left;
    const KeptRecording *other = right;
    if (one->changed != other->changed)
        return one->changed < other->changed ? -1 : 1;
    return strcmp(one->path, other->path);
}

GArray *kept_recordings(GError **error) {
    g_autofree char *directory = kept_directory();
    g_autoptr(GDir) entries = NULL;
    if (g_file_test(directory, G_FILE_TEST_EXISTS) && !(entries = g_dir_open(directory, 0, error)))
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(KeptRecording));
    g_array_set_clear_func(found, clear_recording);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        g_autofree char *path = g_build_filename(directory, name, NULL);
        if (g_str_has_suffix(name, ".irstep"))
            add_recording(found, path);
    }
    g_array_sort(found, by_age);
    return found;
}

bool kept_remove(const KeptRecording *recording, GError **error) {
    return history_remove_file(recording->path) ||
           error_fail(error, "cannot remove %s: %s", recording->path, g_strerror(errno));
}
