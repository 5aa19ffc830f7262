#include "debugger/live/launch.h"

#include "history/store/findings.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

const char *launch_default_compiler(void) {
    const char *chosen = g_getenv("IRSTEP_MLIR_OPT");
    return chosen && *chosen ? chosen : IRSTEP_DEFAULT_MLIR_OPT;
}

char *launch_quote(char *const *command) {
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_./=:,+@%";
    GString *line = g_string_new("");
    for (; *command; command++) {
        bool bare = **command && (*command)[strspn(*command, plain)] == '\0';
        g_autofree char *word = bare ? g_strdup(*command) : g_shell_quote(*command);
        g_string_append_printf(line, line->len ? " %s" : "%s", word);
    }
    return g_string_free(line, FALSE);
}

char *launch_own_library(const LaunchProbes *probes, const char *name, GError **error) {
    g_autofree char *preload = probes->preload();
    g_autofree char *own_files = g_path_get_dirname(preload ? preload : "");
    g_autofree char *library = g_build_filename(own_files, name, NULL);
    if (preload && g_file_test(library, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&library);
    error_fail(error, "%s is missing: install irstep again", name);
    return NULL;
}

char *launch_spell_preload(const char *library, int *file) {
    *file = strpbrk(library, " :") ? open(library, O_RDONLY | O_CLOEXEC) : -1;
    return *file < 0 ? g_strdup(library) : g_strdup_printf("/proc/%d/fd/%d", getpid(), *file);
}

static GStrv prepend_variable(GStrv environment, const char *name, const char *value) {
    const char *old = g_environ_getenv(environment, name);
    g_autofree char *joined = g_strjoin(":", value, old && *old ? old : NULL, NULL);
    return g_environ_setenv(environment, name, joined, TRUE);
}

GStrv launch_add_preload(GStrv environment, const char *library) {
    /* A compiler built with ASan would otherwise refuse any preloaded library. */
    environment = prepend_variable(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
    return prepend_variable(environment, "LD_PRELOAD", library);
}

bool launch_is_bulky(const Launch *launch) {
    enum { BULKY_BYTES = 32 << 20 };
    for (char **word = launch->command + 1; *word; word++) {
        g_autofree char *path = g_canonicalize_filename(*word, launch->directory);
        struct stat file;
        if (stat(path, &file) == 0 && S_ISREG(file.st_mode) && file.st_size >= BULKY_BYTES)
            return true;
    }
    return false;
}

const char *launch_check_word(WireCheck check) {
    static const char *const words[] = {"auto", "incremental", "full"};
    return words[check];
}

static GStrv meta_lines(History *history, const char *key) {
    g_autofree char *text = history_meta(history, key);
    return text && *text ? g_strsplit(text, "\n", -1) : NULL;
}

void launch_read_recording(Launch *launch, History *history) {
    launch->command = history_command(history);
    launch->directory = history_meta(history, "directory");
    launch->only_passes = meta_lines(history, "only_passes");
    launch->only_symbols = meta_lines(history, "only_symbols");
    g_autofree char *check = history_meta(history, "check");
    for (WireCheck each = WIRE_CHECK_AUTO; each <= WIRE_CHECK_FULL; each++)
        if (g_strcmp0(check, launch_check_word(each)) == 0)
            launch->check = each;
    g_autoptr(GPtrArray) findings = history_findings(history);
    for (guint i = 0; i < findings->len; i++)
        launch->checks_round_trip |=
            ((const HistoryFinding *)findings->pdata[i])->kind == HISTORY_FINDING_UNPARSABLE;
}

void launch_clear(Launch *launch) {
    g_strfreev(launch->command);
    g_strfreev(launch->only_passes);
    g_strfreev(launch->only_symbols);
    g_strfreev(launch->given);
    g_strfreev(launch->substitutions);
    g_free(launch->input);
    g_free(launch->directory);
    g_free(launch->recording);
    *launch = (Launch){0};
}
