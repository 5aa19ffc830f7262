#include "debugger/live/experiment.h"

#include "debugger/live/journal.h"
#include "ir/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>

#define OWN_FOLDER "/"

/* A cache would hand the altered run an earlier result, and the user's next run the altered one.
 * NULL unsets a variable. */
static const struct {
    const char *variable, *value;
} CACHES[] = {
    {"TRITON_CACHE_DIR", OWN_FOLDER},
    {"TRITON_CACHE_MANAGER", NULL},
    {"JAX_ENABLE_COMPILATION_CACHE", "false"},
    {"TORCHINDUCTOR_CACHE_DIR", OWN_FOLDER},
    {"TORCHINDUCTOR_FX_GRAPH_REMOTE_CACHE", "0"},
    {"TORCHINDUCTOR_AUTOGRAD_REMOTE_CACHE", "0"},
    {"TORCHINDUCTOR_AUTOTUNE_REMOTE_CACHE", "0"},
    {"CUTE_DSL_CACHE_DIR", OWN_FOLDER},
    {"CUDA_TILE_CACHE_DIR", OWN_FOLDER},
    {"TILELANG_CACHE_DIR", OWN_FOLDER},
    {"VLLM_DISABLE_COMPILE_CACHE", "1"},
    {"CCACHE_DISABLE", "1"},
    {"JITDUMPDIR", OWN_FOLDER}, /* LLVM's JIT leaves a folder there for perf, on every run */
};

/* $1 is the experiment's folder; journal.h describes the entries. What is new goes first, deepest
 * first. A file that was only written to keeps its inode, and so its hard links. */
static const char UNDO[] =
    "cd \"$1\" || exit\n"
    "read_path() { path=$(readlink \"$1\" && echo .) && path=${path%?.}; }\n"
    "has() { [ -e \"$1\" ] || [ -L \"$1\" ]; }\n"
    "for link in test/*.path; do\n"
    "  [ ! -f \"$link\" ] || touch -c -t 200001010000 \"$link\" 2>/dev/null\n"
    "done\n"
    "for link in $(printf '%s\\n' compile/*.path | sort -r); do\n"
    "  if [ -e \"${link%path}replaced\" ] || ! has \"${link%path}old\"; then\n"
    "    read_path \"$link\" && has \"$path\" && rm -df \"$path\" 2>/dev/null\n"
    "  fi\n"
    "done\n"
    "failed=\n"
    "for old in compile/*.old; do\n"
    "  read_path \"${old%old}path\" || continue\n"
    "  if [ -L \"$old\" ]; then has \"$path\" || cp -P \"$old\" \"$path\"\n"
    "  elif [ -d \"$old\" ]; then [ -d \"$path\" ] || cp -Rp \"$old\" \"$path\"\n"
    "  elif cmp -s \"$old\" \"$path\"; then touch -c -r \"$old\" \"$path\" 2>/dev/null || :\n"
    "  else cp -fp \"$old\" \"$path\"\n"
    "  fi || failed=yes\n"
    "done\n"
    "[ -z \"$failed\" ] || ! mv compile \"$1.saved\"\n";

struct Experiment {
    TemporaryPath *folder;
    char *undo;  /* a shell command */
    int library; /* keeps alive a path that LD_PRELOAD can spell, or -1 */
    GStrv environment, test_environment;
};

GStrv experiment_caches_in(const char *folder) {
    GStrv environment = g_get_environ();
    for (size_t i = 0; i < G_N_ELEMENTS(CACHES); i++) {
        const char *variable = CACHES[i].variable;
        const char *value = CACHES[i].value;
        g_autofree char *own = g_build_filename(folder, variable, NULL);
        environment = value ? g_environ_setenv(environment, variable,
                                               g_str_equal(value, OWN_FOLDER) ? own : value, TRUE)
                            : g_environ_unsetenv(environment, variable);
    }
    return environment;
}

static GStrv make_environment(const char *folder, const char *library, const char *journal_name,
                              GError **error) {
    g_autofree char *journal = g_build_filename(folder, journal_name, NULL);
    if (g_mkdir(journal, S_IRWXU) != 0) {
        error_fail(error, "cannot make %s: %s", journal, g_strerror(errno));
        return NULL;
    }
    GStrv environment = experiment_caches_in(folder);
    g_autoptr(GString) settings = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(CACHES); i++) {
        const char *value = g_environ_getenv(environment, CACHES[i].variable);
        g_string_append_printf(settings, "%s%s%s%s", i ? "\n" : "", CACHES[i].variable,
                               value ? "=" : "", value ? value : "");
    }
    environment = g_environ_setenv(environment, JOURNAL_SETTINGS_VARIABLE, settings->str, TRUE);
    environment = g_environ_setenv(environment, JOURNAL_VARIABLE, journal, TRUE);
    return launch_add_preload(environment, library);
}

Experiment *experiment_new(const LaunchProbes *probes, GError **error) {
    g_autofree char *library = launch_own_library(probes, "irstep-journal.so", error);
    TemporaryPath *folder = library ? temporary_folder(error) : NULL;
    if (!folder)
        return NULL;
    Experiment *experiment = g_new(Experiment, 1);
    *experiment = (Experiment){
        .folder = folder,
        .undo = launch_quote((char *[]){"/bin/sh", "-c", (char *)UNDO, "undo", folder, NULL})};
    temporary_command_add(experiment->undo);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *spelled = launch_spell_preload(library, &experiment->library);
    experiment->environment = make_environment(real_folder, spelled, "compile", error);
    if (experiment->environment)
        experiment->test_environment = make_environment(real_folder, spelled, "test", error);
    if (experiment->test_environment)
        return experiment;
    experiment_end(experiment, NULL);
    return NULL;
}

/* Ctrl-C must not cut it short. */
static void leave_session(void *unused) {
    (void)unused;
    setsid();
}

bool experiment_end(Experiment *experiment, GError **error) {
    if (!experiment)
        return true;
    g_autofree char *complaint = NULL;
    int status = 0;
    bool is_undone =
        g_spawn_sync(NULL, (char *[]){"/bin/sh", "-c", experiment->undo, NULL}, NULL,
                     G_SPAWN_STDOUT_TO_DEV_NULL, leave_session, NULL, NULL, &complaint, &status,
                     error) &&
        (status == 0 || error_fail(error,
                                   "cannot put back all that the altered run changed. The old "
                                   "files are in %s.saved (%s)",
                                   experiment->folder, g_strchomp(complaint)));
    temporary_command_forget(experiment->undo);
    temporary_remove(experiment->folder);
    if (experiment->library >= 0)
        close(experiment->library);
    g_strfreev(experiment->environment);
    g_strfreev(experiment->test_environment);
    g_free(experiment->undo);
    g_free(experiment);
    return is_undone;
}

GStrv experiment_environment(const Experiment *experiment) {
    return experiment->environment;
}

GStrv experiment_test_environment(const Experiment *experiment) {
    return experiment->test_environment;
}
