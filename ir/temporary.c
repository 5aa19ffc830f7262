#include "ir/temporary.h"

#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 16 };

/* There is one for the process, since it is the process whose end the shell waits for. */
static struct {
    GMutex mutex;
    GQueue commands; /* what the shell runs when its input ends */
    GPid shell;      /* 0 for none */
    int input;
} cleaner;

void temporary_leave_session(void *unused) {
    (void)unused;
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void start_shell(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    unsigned flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    if (g_spawn_async_with_fds("/", (char *[]){"/bin/sh", NULL}, NULL, (GSpawnFlags)flags,
                               temporary_leave_session, NULL, &cleaner.shell, ends[1], -1, -1,
                               NULL))
        cleaner.input = ends[0];
    else
        close(ends[0]);
    close(ends[1]);
}

static void stop_shell(void) {
    kill(cleaner.shell, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(cleaner.shell, NULL, 0));
    close(cleaner.input);
    cleaner.shell = 0;
}

/* The braces make a line that is cut short a syntax error, which leaves the last trap in force. */
static void instruct_shell(void) {
    g_autoptr(GString) script = g_string_new("");
    for (const GList *command = cleaner.commands.head; command; command = command->next)
        g_string_append_printf(script, "%s\n", (const char *)command->data);
    g_autofree char *quoted = g_shell_quote(script->str);
    g_string_printf(script, "{ trap %s EXIT; }\n", quoted);
    for (gssize sent; script->len; g_string_erase(script, 0, sent))
        if ((sent = TEMP_FAILURE_RETRY(
                 send(cleaner.input, script->str, script->len, MSG_NOSIGNAL))) < 0)
            return;
}

/* It takes `command`. Processes go first, or they might write into a folder that is being removed.
 */
static void add_command(char *command, bool is_first) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&cleaner.mutex);
    (is_first ? g_queue_push_head : g_queue_push_tail)(&cleaner.commands, command);
    if (!cleaner.shell)
        start_shell();
    if (cleaner.shell)
        instruct_shell();
}

/* It takes `command`. */
static void drop_command(char *command) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&cleaner.mutex);
    GList *found = g_queue_find_custom(&cleaner.commands, command, (GCompareFunc)g_strcmp0);
    g_free(command);
    if (!found)
        return;
    g_free(found->data);
    g_queue_delete_link(&cleaner.commands, found);
    if (cleaner.shell)
        (cleaner.commands.length ? instruct_shell : stop_shell)();
}

static char *removal_of(const char *path) {
    g_autofree char *quoted = g_shell_quote(path);
    return g_strconcat("rm -rf ", quoted, NULL);
}

TemporaryPath *temporary_file(const char *path) {
    /* Not g_canonicalize_filename: "link/.." is not ".". */
    g_autofree char *here = g_get_current_dir();
    char *absolute = g_path_is_absolute(path) ? g_strdup(path) : g_build_filename(here, path, NULL);
    add_command(removal_of(absolute), false);
    return absolute;
}

TemporaryPath *temporary_folder(GError **error) {
    g_autofree char *path = g_dir_make_tmp("irstep-XXXXXX", error);
    return path ? temporary_file(path) : NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    remove(path);
    return 0;
}

void temporary_remove(TemporaryPath *path) {
    if (!path)
        return;
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    drop_command(removal_of(path));
    g_free(path);
}

void temporary_child_setup(void *unused) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    temporary_leave_session(unused);
}

static char *killing_of(GPid leader) {
    return g_strdup_printf("kill -s KILL -- -%d", leader);
}

void temporary_group_add(GPid leader) {
    add_command(killing_of(leader), true);
}

void temporary_group_forget(GPid leader) {
    drop_command(killing_of(leader));
}

void temporary_command_add(const char *command) {
    add_command(g_strdup(command), true);
}

void temporary_command_forget(const char *command) {
    drop_command(g_strdup(command));
}
