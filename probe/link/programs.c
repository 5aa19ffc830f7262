/* Part of the preloaded library. A program that is started with an environment of its own gets no
 * probe, and this tells irstep of it. It runs after vfork too, so it takes no memory. */
#include "probe/link/greeting.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdbool.h>

#define EACH_STARTER(DO)                                                                           \
    DO(execve), DO(execv), DO(execvp), DO(execvpe), DO(posix_spawn), DO(posix_spawnp)
#define POINTER(name) *real_##name

/* From before the program could clear its own environment. */
static char socket_name[sizeof(struct sockaddr_un)];
static const char *own_path;
static void EACH_STARTER(POINTER);

__attribute__((constructor)) static void find_starters(void) {
#define FIND(name) (real_##name = dlsym(RTLD_NEXT, #name))
    EACH_STARTER(FIND);
    Dl_info library;
    own_path = dladdr(socket_name, &library) ? library.dli_fname : "";
    const char *name = getenv(WIRE_SOCKET_VARIABLE);
    snprintf(socket_name, sizeof socket_name, "%s", name ? name : "");
}

static const char *value_in(char *const *environment, const char *start) {
    for (; environment && *environment; environment++)
        if (strncmp(*environment, start, strlen(start)) == 0)
            return *environment + strlen(start);
    return "";
}

static void note_start(const char *program, char *const *environment) {
    if (!real_execve)
        find_starters();
    int saved = errno;
    if (*socket_name && (!*value_in(environment, WIRE_SOCKET_VARIABLE "=") ||
                         !strstr(value_in(environment, "LD_PRELOAD="), own_path))) {
        int link = probe_greet_at(socket_name, "unwatched", program);
        if (link >= 0)
            close(link);
    }
    errno = saved;
}

#define LIST(...) __VA_ARGS__
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved.
#define STARTER(name, environment, parameters, arguments)                                          \
    int name parameters {                                                                          \
        note_start(program, environment);                                                          \
        return ((__typeof__(name) *)real_##name)(LIST arguments);                                  \
    }
#define EXEC(name)                                                                                 \
    STARTER(name, environ, (const char *program, char *const words[]), (program, words))
#define EXEC_WITH(name)                                                                            \
    STARTER(name, with, (const char *program, char *const words[], char *const with[]),            \
            (program, words, with))
#define SPAWN(name)                                                                                \
    STARTER(name, with,                                                                            \
            (pid_t * pid, const char *program, const posix_spawn_file_actions_t *actions,          \
             const posix_spawnattr_t *attributes, char *const words[], char *const with[]),        \
            (pid, program, actions, attributes, words, with))

EXEC(execv)
EXEC(execvp)
EXEC_WITH(execve)
EXEC_WITH(execvpe)
SPAWN(posix_spawn)
SPAWN(posix_spawnp)
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
