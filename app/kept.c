#include "app/kept.h"

#include "app/command.h"

#include <errno.h>
#include <fcntl.h>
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
        g_set_error(error, APP_ERROR, APP_ERROR_FAILED,
                    "cannot keep a recording in %s: %s. Name another place with -o", directory,
                    g_strerror(errno));
        return NULL;
    }
    close(file);
    return g_steal_pointer(&path);
}
