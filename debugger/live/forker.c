#include "debugger/live/forker.h"

#include "debugger/live/fork_server.h"
#include "debugger/live/journal.h"
#include "debugger/live/link.h"
#include "ir/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { START_SECONDS = 20, START_POLL_MILLISECONDS = 100 };

static const unsigned READ_PERSONALITY = 0xffffffff;

/* Where a program is stopped. Each is tried if the one before it has failed. */
typedef enum { STOP_AT_OPT_MAIN, STOP_AT_MAIN, STOP_NEVER } Stop;

struct Forker {
    char *key;
    GPid pid;
    int socket; /* -1 once it has ended */
    Link link;
};

/* There is one for the process, so that whatever runs trials shares them. */
static struct {
    GMutex mutex;
    GQueue idle;
    GHashTable *stops; /* by key */
} pool;

static void close_file(int *file) {
    if (*file >= 0)
        close(g_steal_fd(file));
}

static void forker_free(void *data) {
    Forker *forker = data;
    if (forker->pid) {
        kill(forker->pid, SIGKILL);
        TEMP_FAILURE_RETRY(waitpid(forker->pid, NULL, 0));
    }
    close_file(&forker->socket);
    link_close(&forker->link);
    g_free(forker->key);
    g_free(forker);
}

static void end_idle(void) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&pool.mutex);
    g_queue_clear_full(&pool.idle, forker_free);
}

/* False if nothing has come. */
static bool hear(Forker *forker, bool waits, int *number) {
    ssize_t size =
        TEMP_FAILURE_RETRY(recv(forker->socket, number, sizeof *number, waits ? 0 : MSG_DONTWAIT));
    if (size == 0 || (size < 0 && errno != EAGAIN))
        close_file(&forker->socket);
    return size > 0;
}

/* `file` is as for launch_spell_preload. */
static GStrv add_library(GStrv environment, const char *library, int *file) {
    g_autofree char *spelled = launch_spell_preload(library, file);
    return launch_add_preload(environment, spelled);
}

/* A probe that is yet to be built is left to a process that the user can interrupt. */
static bool await_start(Forker *forker) {
    gint64 deadline = g_get_monotonic_time() + ((gint64)START_SECONDS * G_USEC_PER_SEC);
    struct pollfd socket = {.fd = forker->socket, .events = POLLIN};
    while (!socket.revents && !offers_building(forker->link.offers) &&
           g_get_monotonic_time() < deadline)
        link_poll(&forker->link, &socket, 1, START_POLL_MILLISECONDS);
    return hear(forker, false, &(int){0}) && !forker->link.refusal;
}

/* It takes `environment`. If the library does not load, the program only prints its version. */
static bool start_server(Forker *forker, char *program, GStrv environment,
                         const LaunchProbes *probes, bool has_probe) {
    g_auto(GStrv) all = environment;
    g_autofree char *library = launch_own_library(probes, "irstep-prefork.so", NULL);
    int ends[2];
    if (!library || !link_open(&forker->link, probes, NULL) ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    forker->socket = ends[0];
    int library_file = -1;
    int preload_file = -1;
    /* The experiment that asked for it ends before it does. */
    all = g_environ_unsetenv(all, JOURNAL_VARIABLE);
    all = add_library(all, library, &library_file);
    all = g_environ_setenv(all, "LLVM_DISABLE_SYMBOLIZATION", "1", TRUE);
    if (has_probe) {
        g_autofree char *preload = probes->preload();
        all = add_library(all, preload, &preload_file);
        all = g_environ_setenv(all, WIRE_SOCKET_VARIABLE, forker->link.name, TRUE);
    }
    unsigned flags =
        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL;
    g_spawn_async_with_fds("/", (char *[]){program, "--version", NULL}, all, (GSpawnFlags)flags,
                           temporary_leave_session, NULL, &forker->pid, ends[1], -1, -1, NULL);
    close(ends[1]);
    bool is_ready = forker->pid && await_start(forker);
    close_file(&library_file);
    close_file(&preload_file);
    return is_ready;
}

static bool is_machine_code(const char *path) {
    static const char MAGIC[] = "\177ELF";
    char start[sizeof MAGIC] = "";
    int file = open(path, O_RDONLY | O_CLOEXEC);
    bool is_elf = file >= 0 && read(file, start, strlen(MAGIC)) > 0 && g_str_equal(start, MAGIC);
    close_file(&file);
    return is_elf;
}

static Stop first_stop(const char *path) {
    if (!g_regex_match_simple("[-_](opt|translate|runner)(-\\d+)?$", path, G_REGEX_RAW, 0) ||
        !is_machine_code(path))
        return STOP_NEVER;
    return g_regex_match_simple("opt(-\\d+)?$", path, G_REGEX_RAW, 0) ? STOP_AT_OPT_MAIN
                                                                      : STOP_AT_MAIN;
}

/* If there is none, `stop` says how to start one. */
static Forker *take_idle(const char *key, const char *path, Stop *stop) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&pool.mutex);
    if (!pool.stops) {
        pool.stops = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        atexit(end_idle);
    }
    if (!g_hash_table_contains(pool.stops, key))
        g_hash_table_insert(pool.stops, g_strdup(key), GINT_TO_POINTER(first_stop(path)));
    *stop = (Stop)GPOINTER_TO_INT(g_hash_table_lookup(pool.stops, key));
    for (guint left = pool.idle.length; left > 0; left--) {
        Forker *forker = g_queue_pop_tail(&pool.idle);
        hear(forker, false, &(int){0});
        if (forker->socket < 0)
            forker_free(forker);
        else if (g_str_equal(forker->key, key))
            return forker;
        else
            g_queue_push_head(&pool.idle, forker);
    }
    return NULL;
}

/* A plugin would be bound at once too, and it may name a function that does not exist and that it
 * never calls. */
static bool may_bind_at_start(char *const *command) {
    while (*++command)
        if (**command == '-' && strstr(*command, "plugin"))
            return false;
    return true;
}

Forker *forker_take(char *const *command, const char *directory, char *const *environment,
                    const LaunchProbes *probes, unsigned flags) {
    const char *program = *command;
    bool has_probe = flags & FORKER_RECORDED;
    bool binds = (flags & FORKER_BOUND) && may_bind_at_start(command);
    g_autofree char *base = g_canonicalize_filename(directory ? directory : ".", NULL);
    g_autofree char *name =
        strchr(program, '/') ? g_canonicalize_filename(program, base) : g_strdup(program);
    g_autofree char *path = g_find_program_in_path(name);
    if (!path)
        return NULL;
    const char *tunables = g_environ_getenv((char **)environment, "GLIBC_TUNABLES");
    const char *preloaded = g_environ_getenv((char **)environment, "LD_PRELOAD");
    g_autofree char *key =
        g_strdup_printf("%d %d %d %s %s %s", has_probe, binds, personality(READ_PERSONALITY),
                        tunables ? tunables : "", preloaded ? preloaded : "", path);
    Stop stop;
    Forker *forker = take_idle(key, path, &stop);
    for (bool is_building = false; !forker && stop != STOP_NEVER && !is_building;) {
        forker = g_new(Forker, 1);
        *forker = (Forker){.key = g_strdup(key), .socket = -1};
        GStrv own = g_strdupv((char **)environment);
        if (binds)
            own = g_environ_setenv(own, "LD_BIND_NOW", "1", FALSE);
        if (stop == STOP_AT_OPT_MAIN)
            own = g_environ_setenv(own, FORK_SERVER_LATE_VARIABLE, "1", TRUE);
        if (start_server(forker, path, own, probes, has_probe))
            break;
        is_building = forker->link.name && offers_building(forker->link.offers);
        g_clear_pointer(&forker, forker_free);
        stop = (Stop)(stop + !is_building);
        g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&pool.mutex);
        g_hash_table_insert(pool.stops, g_strdup(key), GINT_TO_POINTER(stop));
    }
    return forker;
}

void forker_give_back(Forker *forker) {
    g_autoptr(GMutexLocker) lock = g_mutex_locker_new(&pool.mutex);
    if (forker)
        g_queue_push_tail(&pool.idle, forker);
}

static void append_texts(GString *request, char *const *texts) {
    for (; *texts; texts++)
        g_string_append_len(request, *texts, (gssize)strlen(*texts) + 1);
}

static bool send_request(const Forker *forker, const GString *request, const int files[2]) {
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(2 * sizeof(int))] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){request->str, request->len},
                             .msg_iovlen = 1,
                             .msg_control = space,
                             .msg_controllen = sizeof space};
    *CMSG_FIRSTHDR(&message) = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(2 * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(CMSG_FIRSTHDR(&message)), files, 2 * sizeof(int));
    return request->len <= FORK_SERVER_REQUEST_BYTES &&
           sendmsg(forker->socket, &message, MSG_NOSIGNAL) > 0;
}

bool forker_start(Forker *forker, ForkerRequest request, GPid *pid, int *output, int *errors) {
    g_autoptr(GString) texts = g_string_new("");
    g_autofree char *count = g_strdup_printf("%u", g_strv_length((char **)request.command));
    g_autofree char *absolute =
        g_canonicalize_filename(request.directory ? request.directory : ".", NULL);
    append_texts(texts, (char *[]){absolute, count, NULL});
    append_texts(texts, request.command);
    append_texts(texts, request.environment);
    const char *file = request.output_file;
    int out[2] = {-1, file ? open(file, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600) : -1};
    int err[2] = {-1, -1};
    int copy = -1;
    if ((file || pipe2(out, O_CLOEXEC) == 0) && pipe2(err, O_CLOEXEC) == 0 &&
        send_request(forker, texts, (const int[]){out[1], err[1]}) && hear(forker, true, &copy) &&
        copy > 0) {
        *pid = copy;
        *errors = g_steal_fd(&err[0]);
        if (!file)
            *output = g_steal_fd(&out[0]);
    }
    for (int end = 0; end < 2; end++) {
        close_file(&out[end]);
        close_file(&err[end]);
    }
    return copy > 0;
}

/* A copy dies with its server. */
bool forker_reap(Forker *forker, bool waits, int *status) {
    *status = SIGKILL;
    return hear(forker, waits, status) || forker->socket < 0;
}

const Offers *forker_offers(const Forker *forker) {
    return forker->link.offers;
}
