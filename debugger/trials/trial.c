#include "debugger/trials/trial.h"

#include "debugger/live/live.h"
#include "history/store/steps.h"
#include "ir/temporary.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PULSE_MICROSECONDS = 50000,
    POLL_MILLISECONDS = 20,
    EXIT_POLL_MILLISECONDS = 1,
    MAX_OUTPUT_BYTES = 1 << 20,
    READ_BYTES = 1 << 16,
    SHELL_SIGNAL_BASE = 128,
    LEAST_SECONDS = 10,
    SLOWDOWN = 20,
};

struct Trials {
    TrialPulse pulse;
    GAsyncQueue *ended; /* Worker */
    unsigned pending;
    gint cancelled;
};

typedef struct {
    Trial trial; /* first, since trial_free is given its address */
    Trials *trials;
    TrialPlan plan;
    GStrv command;
    GString *ir;
    GThread *thread;
    TemporaryPath *folder;
    gint64 deadline;
} Worker;

static bool must_kill(Worker *worker) {
    worker->trial.timed_out = g_get_monotonic_time() >= worker->deadline;
    return worker->trial.timed_out || g_atomic_int_get(&worker->trials->cancelled);
}

static void run_recorded(Worker *worker, GStrv command, const char *directory) {
    Trial *trial = &worker->trial;
    g_autofree char *recording = g_build_filename(worker->folder, "trial.irstep", NULL);
    Launch launch = *worker->plan.recorded_as;
    launch.command = command;
    launch.directory = (char *)directory;
    launch.recording = recording;
    Live *live = live_start(&launch, LIVE_DETACHED, &trial->error);
    if (!live || !live_choose(live, worker->plan.skips, worker->plan.disabled, &trial->error)) {
        live_free(live);
        return;
    }
    live_allow(live, G_MAXINT64, false);
    while (live_wait(live, -1) != LIVE_ENDED)
        if (must_kill(worker))
            live_signal(live, SIGKILL);
    trial->status = live_exit_status(live, &trial->error);
    live_free(live);
    if (!trial->error)
        trial->history = history_open(recording, &trial->error);
}

/* False if neither stream had anything to give. */
static bool read_streams(Trial *trial, struct pollfd streams[2], int milliseconds) {
    if (poll(streams, 2, milliseconds) <= 0)
        return false;
    for (int i = 0; i < 2; i++) {
        if (!streams[i].revents)
            continue;
        char buffer[READ_BYTES];
        GString *text = i == 0 ? trial->output : trial->errors;
        ssize_t count = read(streams[i].fd, buffer, sizeof buffer);
        if (count > 0) {
            g_string_append_len(text, buffer, MIN(count, MAX_OUTPUT_BYTES - (gssize)text->len));
        } else {
            close(streams[i].fd);
            streams[i].fd = -1;
        }
    }
    return true;
}

/* It leaves the process unreaped, so that its number still names its group. */
static bool has_exited(GPid pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static void run_plain(Worker *worker, GStrv command, const char *directory) {
    Trial *trial = &worker->trial;
    struct pollfd streams[2] = {{.events = POLLIN}, {.events = POLLIN}};
    GPid pid;
    unsigned flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES;
    if (!g_spawn_async_with_pipes(directory, command, NULL, (GSpawnFlags)flags,
                                  temporary_child_setup, NULL, &pid, NULL, &streams[0].fd,
                                  &streams[1].fd, &trial->error))
        return;
    temporary_group_add(pid);
    trial->output = g_string_new("");
    trial->errors = g_string_new("");
    while (!has_exited(pid) && !must_kill(worker))
        read_streams(trial, streams,
                     streams[0].fd < 0 && streams[1].fd < 0 ? EXIT_POLL_MILLISECONDS
                                                            : POLL_MILLISECONDS);
    kill(-pid, SIGKILL);
    temporary_group_forget(pid);
    int status = 0;
    waitpid(pid, &status, 0);
    trial->status =
        WIFSIGNALED(status) ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    /* What has left the group may write for ever. */
    for (int i = 0; i < MAX_OUTPUT_BYTES / READ_BYTES && read_streams(trial, streams, 0); i++) {
    }
    for (int i = 0; i < 2; i++)
        if (streams[i].fd >= 0)
            close(streams[i].fd);
}

static void fill_in(GStrv command, const char *placeholder, const char *path) {
    for (char **word = command; *word; word++) {
        GString *text = g_string_new(*word);
        g_string_replace(text, placeholder, path, 0);
        g_free(*word);
        *word = g_string_free(text, FALSE);
    }
}

static void run(Worker *worker) {
    const TrialPlan *plan = &worker->plan;
    worker->folder = temporary_folder(&worker->trial.error);
    if (!worker->folder)
        return;
    g_autofree char *path = g_canonicalize_filename(TRIAL_FILE, worker->folder);
    if (!g_file_set_contents_full(path, worker->ir->str, (gssize)worker->ir->len,
                                  G_FILE_SET_CONTENTS_NONE, 0600, &worker->trial.error))
        return;
    fill_in(worker->command, plan->placeholder, path);
    worker->deadline = g_get_monotonic_time() + (gint64)(plan->seconds * G_USEC_PER_SEC);
    (plan->recorded_as ? run_recorded : run_plain)(
        worker, worker->command, plan->directory ? plan->directory : worker->folder);
}

static void *work(void *context) {
    Worker *worker = context;
    run(worker);
    g_string_free(g_steal_pointer(&worker->ir), TRUE);
    g_strfreev(worker->command);
    g_async_queue_push(worker->trials->ended, worker);
    return NULL;
}

void trial_free(Trial *trial) {
    Worker *worker = (Worker *)trial;
    if (!worker)
        return;
    history_close(trial->history);
    g_clear_error(&trial->error);
    if (trial->output) {
        g_string_free(trial->output, TRUE);
        g_string_free(trial->errors, TRUE);
    }
    temporary_remove(worker->folder);
    g_free(worker);
}

Trials *trials_new(TrialPulse pulse) {
    Trials *trials = g_new(Trials, 1);
    *trials = (Trials){.pulse = pulse, .ended = g_async_queue_new()};
    return trials;
}

void trials_free(Trials *trials) {
    if (!trials)
        return;
    trials->pulse.call = NULL;
    g_atomic_int_set(&trials->cancelled, true);
    while (trials->pending)
        trial_free(trials_next(trials));
    g_async_queue_unref(trials->ended);
    g_free(trials);
}

void trials_start(Trials *trials, const TrialPlan *plan, IrSlice ir, void *context) {
    Worker *worker = g_new(Worker, 1);
    *worker = (Worker){.trial.context = context,
                       .trials = trials,
                       .plan = *plan,
                       .command = g_strdupv((char **)plan->command),
                       .ir = g_string_new_len(ir.data, (gssize)ir.size)};
    /* Signals are for the caller's thread. A new one inherits this mask. */
    sigset_t all;
    sigset_t old;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &old);
    worker->thread = g_thread_new("trial", work, worker);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    trials->pending++;
}

unsigned trials_pending(const Trials *trials) {
    return trials->pending;
}

Trial *trials_next(Trials *trials) {
    while (trials->pending && (!trials->pulse.call || trials->pulse.call(trials->pulse.context))) {
        Worker *worker = g_async_queue_timeout_pop(trials->ended, PULSE_MICROSECONDS);
        if (worker) {
            g_thread_join(worker->thread);
            trials->pending--;
            return &worker->trial;
        }
    }
    return NULL;
}

Trial *trial_run(const TrialPlan *plan, IrSlice ir, TrialPulse pulse) {
    g_autoptr(Trials) trials = trials_new(pulse);
    trials_start(trials, plan, ir, NULL);
    return trials_next(trials);
}

double trial_default_seconds(History *history) {
    double nanoseconds = 0;
    HistoryRule rule;
    for (uint32_t id = 1; history_rule(history, id, &rule); id++)
        nanoseconds += (double)rule.nanoseconds;
    return (double)(LEAST_SECONDS + (int64_t)(SLOWDOWN * CLAMP(nanoseconds, 0, 1e15) / 1e9));
}
