#include "debugger/trials/trial.h"

#include "debugger/live/experiment.h"
#include "debugger/live/forker.h"
#include "debugger/live/live.h"
#include "history/credentials.h"
#include "history/store/steps.h"
#include "ir/temporary.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WAKE_MILLISECONDS = 20,
    EXIT_POLL_MILLISECONDS = 1,
    LOOK_MICROSECONDS = 100000,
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
    gint64 deadline, next_look;
    Progress progress;
    bool is_interrupted;
} Run;

static bool uses_too_much(Run *run, GPid pid) {
    Usage most = run->plan->most;
    Usage usage = usage_of_tree(pid);
    run->trial->peak_bytes = MAX(run->trial->peak_bytes, usage.bytes);
    run->trial->is_too_large = most.bytes && usage.bytes > most.bytes;
    return run->trial->is_too_large || (most.seconds > 0 && usage.seconds > most.seconds);
}

/* `pid` is 0 if the process has ended. */
static bool must_kill(Run *run, GPid pid) {
    gint64 now = g_get_monotonic_time();
    run->trial->timed_out |= now >= run->deadline;
    if (pid && !run->trial->timed_out && now >= run->next_look) {
        run->next_look = now + LOOK_MICROSECONDS;
        run->trial->timed_out = uses_too_much(run, pid);
    }
    run->is_interrupted = !progress_goes_on(run->progress);
    return run->trial->timed_out || run->is_interrupted;
}

static void run_recorded(Run *run) {
    Trial *trial = run->trial;
    const TrialPlan *plan = run->plan;
    Launch launch = *plan->recorded_as;
    launch.command = run->command;
    launch.directory = (char *)run->directory;
    launch.recording = NULL;
    launch.environment = run->environment;
    launch.may_fork = !plan->environment;
    Live *live = live_start(&launch, LIVE_DETACHED, &trial->error);
    if (!live || ((plan->skips || plan->disabled) &&
                  !live_choose(live, plan->skips, plan->disabled, &trial->error))) {
        live_free(live);
        return;
    }
    live_allow(live, G_MAXINT64, false);
    while (live_wait(live, -1) != LIVE_ENDED)
        if (must_kill(run, live_position(live).pid))
            live_signal(live, SIGKILL);
    trial->status = live_exit_status(live, &trial->error);
    trial->history = live_hand_over(live);
    if (trial->error)
        g_clear_pointer(&trial->history, history_close);
}

/* A process with no probe. */
typedef struct {
    GPid pid;
    Forker *forker; /* that made it, or NULL */
    struct pollfd streams[2];
} Plain;

static bool start_plain(const Run *run, Plain *plain, GError **error) {
    int *output = &plain->streams[0].fd;
    int *errors = &plain->streams[1].fd;
    g_auto(GStrv) command = credentials_fill(run->command, error);
    if (command && run->plan->forks_with)
        plain->forker =
            forker_take(command, run->directory, run->environment, run->plan->forks_with,
                        FORKER_BOUND | (run->plan->shares_forker ? FORKER_RECORDED : 0));
    ForkerRequest request = {command, run->environment, run->directory, NULL};
    if (plain->forker && forker_start(plain->forker, request, &plain->pid, output, errors))
        return true;
    g_clear_pointer(&plain->forker, forker_give_back);
    unsigned flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES;
    if (!command || !g_spawn_async_with_pipes(run->directory, command, run->environment,
                                              (GSpawnFlags)flags, temporary_child_setup, NULL,
                                              &plain->pid, NULL, output, errors, error))
        return false;
    temporary_group_add(plain->pid);
    return true;
}

static bool reap_plain(const Plain *plain, bool waits, int *status) {
    return plain->forker
               ? forker_reap(plain->forker, waits, status)
               : TEMP_FAILURE_RETRY(waitpid(plain->pid, status, waits ? 0 : WNOHANG)) != 0;
}

/* False if neither stream had anything that is kept. */
static bool read_streams(Plain *plain, Trial *trial, int milliseconds) {
    GString *texts[] = {trial->output, trial->errors};
    bool has_read = false;
    if (poll(plain->streams, G_N_ELEMENTS(texts), milliseconds) <= 0)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        char buffer[READ_BYTES];
        struct pollfd *stream = &plain->streams[i];
        ssize_t count = stream->revents ? read(stream->fd, buffer, sizeof buffer) : -1;
        if (count == 0)
            close(g_steal_fd(&stream->fd));
        count = CLAMP(count, 0, MAX_OUTPUT_BYTES - (ssize_t)texts[i]->len);
        g_string_append_len(texts[i], buffer, count);
        has_read |= count > 0;
    }
    return has_read;
}

static void run_plain(Run *run) {
    Trial *trial = run->trial;
    Plain plain = {.streams = {{.events = POLLIN}, {.events = POLLIN}}};
    if (!start_plain(run, &plain, &trial->error))
        return;
    trial->output = g_string_new("");
    trial->errors = g_string_new("");
    int status = 0;
    bool has_ended;
    while (!(has_ended = reap_plain(&plain, false, &status)) && !must_kill(run, plain.pid))
        read_streams(&plain, trial,
                     plain.streams[1].fd < 0 ? EXIT_POLL_MILLISECONDS : WAKE_MILLISECONDS);
    /* Its own children may live on. */
    kill(-plain.pid, SIGKILL);
    if (!has_ended)
        reap_plain(&plain, true, &status);
    if (!plain.forker)
        temporary_group_forget(plain.pid);
    forker_give_back(plain.forker);
    while (read_streams(&plain, trial, 0)) {
    }
    for (size_t i = 0; i < G_N_ELEMENTS(plain.streams); i++)
        if (plain.streams[i].fd >= 0)
            close(plain.streams[i].fd);
    trial->status =
        WIFSIGNALED(status) ? HISTORY_SIGNAL_STATUS + WTERMSIG(status) : WEXITSTATUS(status);
}

static GStrv fill_in(const TrialPlan *plan, const char *path) {
    GStrv command = g_strdupv((char **)plan->command);
    for (char **word = command; plan->placeholder && *word; word++) {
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
    /* With only the first, LLVM still searches the dynamic symbols for each frame. */
    const char *const hiding[] = {"LLVM_DISABLE_SYMBOLIZATION", "LLVM_ENABLE_SYMBOLIZER_MARKUP"};
    for (size_t i = 0; plan->hides_frames && i < G_N_ELEMENTS(hiding); i++)
        environment = g_environ_setenv(environment, hiding[i], "1", TRUE);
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
               .progress = progress};
    /* A personality is one thread's, and the processes that it starts inherit it. */
    unsigned persona = (unsigned)personality(READ_PERSONALITY);
    if (plan->is_poisoned || plan->is_fixed)
        personality(persona | ADDR_NO_RANDOMIZE);
    run.deadline = g_get_monotonic_time() + (gint64)(plan->seconds * G_USEC_PER_SEC);
    run.next_look = g_get_monotonic_time() + LOOK_MICROSECONDS;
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
