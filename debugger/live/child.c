#include "debugger/live/child.h"

#include "history/credentials.h"
#include "ir/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SHELL_SIGNAL_BASE = 128 };

bool child_check(const Launch *launch, GError **error) {
    const char *compiler = launch->command[0];
    g_autofree char *name = strchr(compiler, '/') && launch->directory
                                ? g_canonicalize_filename(compiler, launch->directory)
                                : g_strdup(compiler);
    g_autofree char *program = g_find_program_in_path(name);
    if (!program)
        error_fail(error, "cannot run the compiler '%s': %s%s", compiler,
                   g_file_test(name, G_FILE_TEST_EXISTS) && strchr(name, '/')
                       ? "it is not an executable file"
                       : "not found",
                   launch->is_default
                       ? "\nSet IRSTEP_MLIR_OPT, or name one: irstep -- COMPILER ARGS..."
                       : "");
    g_auto(GStrv) command = program ? credentials_fill(launch->command, error) : NULL;
    return command != NULL;
}

/* It takes `environment`. */
static GStrv add_probe(GStrv environment, Child *child, const Launch *launch,
                       const char *socket_name) {
    environment = g_environ_setenv(environment, WIRE_SOCKET_VARIABLE, socket_name, TRUE);
    g_autofree char *preload = launch->probes->preload();
    g_autofree char *spelled = preload ? launch_spell_preload(preload, &child->preload) : NULL;
    return spelled ? launch_add_preload(environment, spelled) : environment;
}

/* GLib resets these in a child, which would undo nohup. */
static sigset_t ignored_signals(void) {
    const int reset[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t ignored;
    sigemptyset(&ignored);
    for (size_t i = 0; i < G_N_ELEMENTS(reset); i++) {
        struct sigaction action;
        if (sigaction(reset[i], NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored, reset[i]);
    }
    return ignored;
}

static void prepare(void *context) {
    const Child *child = context;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&child->ignored, number) == 1)
            signal(number, SIG_IGN);
    if (child->own_group)
        setpgid(0, 0);
    if (child->output)
        dup2(open(child->output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), STDOUT_FILENO);
}

bool child_start(Child *child, const Launch *launch, const char *socket_name, bool share_terminal,
                 GError **error) {
    *child = (Child){
        .own_group = !share_terminal, .stderr_pipe = -1, .preload = -1, .output = launch->output};
    child->ignored = ignored_signals();
    g_auto(GStrv) environment =
        launch->environment ? g_strdupv(launch->environment) : g_get_environ();
    if (launch->may_fork)
        child->forker = forker_take(launch->command, launch->directory, environment, launch->probes,
                                    FORKER_RECORDED | (launch->may_bind ? FORKER_BOUND : 0));
    environment = add_probe(environment, child, launch, socket_name);
    /* Open descriptors pass on, for process substitution: irstep <(gunzip -c f.mlir.gz). */
    unsigned flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES |
                     G_SPAWN_LEAVE_DESCRIPTORS_OPEN;
    if (share_terminal || (!launch->output && !isatty(STDIN_FILENO)))
        flags |= G_SPAWN_CHILD_INHERITS_STDIN;
    if (!share_terminal)
        flags |= G_SPAWN_STDOUT_TO_DEV_NULL;
    g_auto(GStrv) command = credentials_fill(launch->command, error);
    if (!command)
        return false;
    ForkerRequest request = {command, environment, launch->directory,
                             launch->output ? launch->output : "/dev/null"};
    if (child->forker &&
        !forker_start(child->forker, request, &child->pid, NULL, &child->stderr_pipe))
        g_clear_pointer(&child->forker, forker_give_back);
    if (!child->forker && !g_spawn_async_with_pipes(launch->directory, command, environment,
                                                    (GSpawnFlags)flags, prepare, child, &child->pid,
                                                    NULL, NULL, &child->stderr_pipe, error))
        return false;
    child->started_pid = child->pid;
    if (child->own_group && !child->forker)
        temporary_group_add(child->pid);
    fcntl(child->stderr_pipe, F_SETFL, O_NONBLOCK);
    return true;
}

static bool reap(Child *child, int options) {
    if (!child->pid)
        return true;
    int status = 0;
    if (child->forker ? !forker_reap(child->forker, !options, &status)
                      : TEMP_FAILURE_RETRY(waitpid(child->pid, &status, options)) == 0)
        return false;
    if (child->own_group && !child->forker)
        temporary_group_forget(child->pid);
    child->pid = 0;
    child->signalled = WIFSIGNALED(status);
    child->status = child->signalled ? SHELL_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
    return true;
}

bool child_has_ended(Child *child) {
    return reap(child, WNOHANG);
}

void child_signal(const Child *child, int signal_number) {
    if (child->pid)
        kill(child->own_group ? -child->pid : child->pid, signal_number);
}

/* Not kill(-group, 0), which counts zombies, and a container may have no one to reap them. */
static bool has_living_member(GPid group) {
    g_autoptr(GDir) processes = kill(-group, 0) == 0 ? g_dir_open("/proc", 0, NULL) : NULL;
    for (const char *name; processes && (name = g_dir_read_name(processes));) {
        pid_t pid = (pid_t)g_ascii_strtoll(name, NULL, 10);
        g_autofree char *path = g_strconcat("/proc/", name, "/stat", NULL);
        g_autofree char *status = NULL;
        if (pid && getpgid(pid) == group && g_file_get_contents(path, &status, NULL, NULL) &&
            !strstr(status, ") Z "))
            return true;
    }
    return false;
}

bool child_has_survivors(const Child *child) {
    return child->stderr_pipe >= 0 || (child->own_group && has_living_member(child->started_pid));
}

void child_kill_survivors(const Child *child) {
    if (child->own_group)
        kill(-child->started_pid, SIGKILL);
}

void child_pass_on_stderr(Child *child) {
    if (child->stderr_pipe < 0)
        return;
    int output = child->own_group ? open("/dev/null", O_WRONLY | O_CLOEXEC) : dup(STDERR_FILENO);
    fcntl(child->stderr_pipe, F_SETFL, 0);
    g_spawn_async_with_fds(
        "/", (char *[]){"cat", NULL}, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL,
        temporary_leave_session, NULL, NULL, child->stderr_pipe, output, -1, NULL);
    close(output);
    close(child->stderr_pipe);
    child->stderr_pipe = -1;
}

void child_clear(Child *child) {
    child_signal(child, SIGKILL);
    reap(child, 0);
    g_clear_pointer(&child->forker, forker_give_back);
    if (child->stderr_pipe >= 0)
        close(child->stderr_pipe);
    if (child->preload >= 0)
        close(child->preload);
    child->stderr_pipe = child->preload = -1;
}
