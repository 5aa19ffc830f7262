#include "debugger/trials/trial.h"

#include "debugger/live/experiment.h"
#include "debugger/live/live.h"
#include "history/credentials.h"
#include "history/store/steps.h"
#include "ir/temporary.h"

#include <gio/gio.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <unistd.h>

enum {
    WAKE_MILLISECONDS = 20,
    MAX_OUTPUT_BYTES = 1 << 20,
    READ_BYTES = 1 << 16,
    LEAST_SECONDS = 10,
    SLOWDOWN = 20,
};

static const unsigned READ_PERSONALITY = 0xffffffff;

/* A trial while it runs. */
typedef struct {
    Trial *trial;
    const TrialPlan *plan;
    GStrv command, environment;
    const char *directory;
    gint64 deadline;
    Progress progress;
    bool is_interrupted;
} Run;

static bool must_kill(Run *run) {
    run->trial->timed_out = g_get_monotonic_time() >= run->deadline;
    run->is_interrupted = !progress_goes_on(run->progress);
    return run->trial->timed_out || run->is_interrupted;
}

static void run_recorded(Run *run) {
    Trial *trial = run->trial;
    const TrialPlan *plan = run->plan;
    g_autofree char *recording = g_build_filename(trial->folder, "trial.irstep", NULL);
    Launch launch = *plan->recorded_as;
    launch.command = run->command;
    launch.directory = (char *)run->directory;
    launch.recording = recording;
    launch.environment = run->environment;
    Live *live = live_start(&launch, LIVE_DETACHED, &trial->error);
    if (!live || ((plan->skips || plan->disabled) &&
                  !live_choose(live, plan->skips, plan->disabled, &trial->error))) {
        live_free(live);
        return;
    }
    live_allow(live, G_MAXINT64, false);
    while (live_wait(live, -1) != LIVE_ENDED)
        if (must_kill(run))
            live_signal(live, SIGKILL);
    trial->status = live_exit_status(live, &trial->error);
    live_free(live);
    if (!trial->error)
        trial->history = history_open(recording, &trial->error);
}

/* False if the stream had nothing to give. */
static gboolean read_stream(GObject *stream, void *context) {
    GString *text = context;
    char buffer[READ_BYTES];
    gssize count = g_pollable_input_stream_read_nonblocking(G_POLLABLE_INPUT_STREAM(stream), buffer,
                                                            sizeof buffer, NULL, NULL);
    g_string_append_len(text, buffer, CLAMP(count, 0, MAX_OUTPUT_BYTES - (gssize)text->len));
    return count > 0;
}

static void attach(GSource *source, GSourceFunc call, void *data) {
    g_source_set_callback(source, call, data, NULL);
    g_source_attach(source, g_main_context_get_thread_default());
    g_source_unref(source);
}

static GString *collect(GInputStream *stream) {
    GString *text = g_string_new("");
    attach(g_pollable_input_stream_create_source(G_POLLABLE_INPUT_STREAM(stream), NULL),
           G_SOURCE_FUNC(read_stream), text);
    return text;
}

/* What has left the process group may write for ever. */
static void collect_rest(GInputStream *stream, GString *text) {
    while (text->len < MAX_OUTPUT_BYTES && read_stream(G_OBJECT(stream), text)) {
    }
}

static void note_exit(G_GNUC_UNUSED GObject *process, G_GNUC_UNUSED GAsyncResult *result,
                      void *has_exited) {
    *(bool *)has_exited = true;
}

static gboolean wake(G_GNUC_UNUSED void *context) {
    return G_SOURCE_CONTINUE;
}

static void set_up_child(void *group) {
    temporary_child_setup(NULL);
    *(GPid *)group = getpid();
}

/* GSubprocess forgets the number of a child that has ended, whose own children may live on. So the
 * child tells it through shared memory. */
static GSubprocess *spawn(const Run *run, GPid *group, GError **error) {
    GPid *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) {
        error_fail(error, "cannot start %s: %s", *run->command, g_strerror(errno));
        return NULL;
    }
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        (GSubprocessFlags)(G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE));
    g_subprocess_launcher_set_cwd(launcher, run->directory);
    g_subprocess_launcher_set_environ(launcher, run->environment);
    g_subprocess_launcher_set_child_setup(launcher, set_up_child, shared, NULL);
    g_auto(GStrv) command = credentials_fill(run->command, error);
    GSubprocess *process =
        command ? g_subprocess_launcher_spawnv(launcher, (const char *const *)command, error)
                : NULL;
    *group = *shared;
    munmap(shared, sizeof *shared);
    return process;
}

static void run_plain(Run *run) {
    Trial *trial = run->trial;
    GPid group = 0;
    g_autoptr(GSubprocess) process = spawn(run, &group, &trial->error);
    /* A child that was killed before it could tell has started nothing. */
    if (!process || (!group && !error_fail(&trial->error, "%s was killed", *run->command)))
        return;
    temporary_group_add(group);
    g_autoptr(GMainContext) events = g_main_context_new();
    g_main_context_push_thread_default(events);
    trial->output = collect(g_subprocess_get_stdout_pipe(process));
    trial->errors = collect(g_subprocess_get_stderr_pipe(process));
    attach(g_timeout_source_new(WAKE_MILLISECONDS), wake, NULL);
    bool has_exited = false;
    g_subprocess_wait_async(process, NULL, note_exit, &has_exited);
    while (!has_exited && !must_kill(run))
        g_main_context_iteration(events, TRUE);
    kill(-group, SIGKILL);
    while (!has_exited)
        g_main_context_iteration(events, TRUE);
    temporary_group_forget(group);
    g_main_context_pop_thread_default(events);
    collect_rest(g_subprocess_get_stdout_pipe(process), trial->output);
    collect_rest(g_subprocess_get_stderr_pipe(process), trial->errors);
    trial->status = g_subprocess_get_if_signaled(process)
                        ? HISTORY_SIGNAL_STATUS + g_subprocess_get_term_sig(process)
                        : g_subprocess_get_exit_status(process);
}

static GStrv fill_in(const TrialPlan *plan, const char *path) {
    GStrv command = g_strdupv((char **)plan->command);
    for (char **word = command; *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, plan->placeholder, path, 0);
        g_free(*word);
        *word = g_string_free(text, FALSE);
    }
    return command;
}

static GStrv make_environment(const TrialPlan *plan, const char *folder) {
    GStrv environment =
        plan->environment ? g_strdupv((char **)plan->environment) : experiment_caches_in(folder);
    g_auto(GStrv) poison = g_strsplit(TRIAL_POISON, "=", 2);
    if (plan->is_poisoned)
        environment = g_environ_setenv(environment, poison[0], poison[1], TRUE);
    if (plan->hides_frames)
        environment = g_environ_setenv(environment, "LLVM_DISABLE_SYMBOLIZATION", "1", TRUE);
    return environment;
}

Trial *trial_run(const TrialPlan *plan, IrSlice ir, Progress progress) {
    if (!progress_goes_on(progress))
        return NULL;
    g_autoptr(Trial) trial = g_new0(Trial, 1);
    trial->folder = temporary_folder(&trial->error);
    g_autofree char *path =
        trial->folder ? g_build_filename(trial->folder, TRIAL_FILE, NULL) : NULL;
    if (!path || !g_file_set_contents_full(path, ir.data, (gssize)ir.size, G_FILE_SET_CONTENTS_NONE,
                                           0600, &trial->error))
        return g_steal_pointer(&trial);
    g_auto(GStrv) command = fill_in(plan, path);
    g_auto(GStrv) environment = make_environment(plan, trial->folder);
    Run run = {.trial = trial,
               .plan = plan,
               .command = command,
               .environment = environment,
               .directory = plan->directory ? plan->directory : trial->folder,
               .deadline = g_get_monotonic_time() + (gint64)(plan->seconds * G_USEC_PER_SEC),
               .progress = progress};
    /* A personality is one thread's, and the processes that it starts inherit it. */
    unsigned persona = (unsigned)personality(READ_PERSONALITY);
    if (plan->is_poisoned)
        personality(persona | ADDR_NO_RANDOMIZE);
    (plan->recorded_as ? run_recorded : run_plain)(&run);
    personality(persona);
    return run.is_interrupted ? NULL : g_steal_pointer(&trial);
}

void trial_free(Trial *trial) {
    if (!trial)
        return;
    history_close(trial->history);
    g_clear_error(&trial->error);
    if (trial->output) {
        g_string_free(trial->output, TRUE);
        g_string_free(trial->errors, TRUE);
    }
    temporary_remove(trial->folder);
    g_free(trial);
}

double trial_default_seconds(History *history) {
    double nanoseconds = 0;
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        nanoseconds += (double)rule.nanoseconds;
    return (double)(LEAST_SECONDS + (int64_t)(SLOWDOWN * CLAMP(nanoseconds, 0, 1e15) / 1e9));
}
