/* irstep-prefork.so. It is loaded only into a compiler that forker.c starts. */
#include "debugger/live/fork_server.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define OPT_MAIN "_ZN4mlir11MlirOptMainEiPPcN4llvm9StringRefERNS_15DialectRegistryE"

enum { CANNOT_START = 127, LINKS_OF_ONE_THREAD = 3, HIDDEN_COUNT = 2, KEPT_HEAP_BYTES = 64 << 20 };

typedef struct {
    int count;
    char **words;
} Arguments;

static void reply(int number) {
    send(STDIN_FILENO, &number, sizeof number, MSG_NOSIGNAL);
}

static char *next_text(char *text) {
    return text + strlen(text) + 1;
}

/* What the copy itself has registered has run by now. The destructors of the libraries would only
 * have the kernel copy each page that they free. */
static void leave(int status, void *unused) {
    (void)unused;
    fflush(NULL);
    _exit(status);
}

static Arguments become_copy(char *request, size_t size, const int files[2]) {
    /* One of those destructors may flush the output, so this is only for output that is unwanted.
     */
    struct stat output;
    if (fstat(files[0], &output) == 0 && S_ISCHR(output.st_mode))
        on_exit(leave, NULL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    /* Until now, standard output has been /dev/null. */
    if (dup2(STDOUT_FILENO, STDIN_FILENO) < 0 || dup2(files[0], STDOUT_FILENO) < 0 ||
        dup2(files[1], STDERR_FILENO) < 0 || chdir(request) != 0)
        _exit(CANNOT_START);
    close(files[0]);
    close(files[1]);
    static char *texts[FORK_SERVER_REQUEST_BYTES + 2];
    char *text = next_text(request);
    Arguments arguments = {(int)strtol(text, NULL, 10), texts};
    for (int i = 0; (text = next_text(text)) < request + size; i++)
        texts[i + (i >= arguments.count)] = text;
    environ = texts + arguments.count + 1;
    void (*start_journal)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "irstep_journal_start");
    if (start_journal)
        start_journal();
    return arguments;
}

/* 0 if there is to be no other. */
static size_t receive(void *request, int files[2]) {
    _Alignas(struct cmsghdr) char space[CMSG_SPACE(2 * sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){request, FORK_SERVER_REQUEST_BYTES},
                             .msg_iovlen = 1,
                             .msg_control = space,
                             .msg_controllen = sizeof space};
    ssize_t size =
        poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, FORK_SERVER_IDLE_MILLISECONDS) > 0
            ? recvmsg(STDIN_FILENO, &message, 0)
            : 0;
    if (size <= 0 || !CMSG_FIRSTHDR(&message))
        return 0;
    memcpy(files, CMSG_DATA(CMSG_FIRSTHDR(&message)), 2 * sizeof(int));
    return (size_t)size;
}

static int open_process(pid_t pid) {
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

/* If irstep ends first, the copy and all that it has started are killed. */
static void await(pid_t copy) {
    struct pollfd files[] = {{STDIN_FILENO, POLLIN, 0}, {open_process(copy), POLLIN, 0}};
    TEMP_FAILURE_RETRY(poll(files, 2, -1));
    close(files[1].fd);
    if (files[0].revents)
        kill(-copy, SIGKILL);
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(copy, &status, 0));
    reply(status);
}

/* A copy would lack the other threads, and wait for ever for their locks. */
static bool can_be_copied(void) {
    struct stat threads;
    return stat("/proc/self/task", &threads) == 0 && threads.st_nlink == LINKS_OF_ONE_THREAD &&
           close(open_process(getpid())) == 0;
}

/* It returns only in a copy. */
static Arguments serve(void) {
    static char request[FORK_SERVER_REQUEST_BYTES];
    void (*load_probe)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "irstep_load_probe");
    if (load_probe)
        load_probe();
    if (!can_be_copied())
        _exit(CANNOT_START);
    /* Each part of a split file would give its memory back, and the next fault it in again. */
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
    mallopt(M_MMAP_THRESHOLD, KEPT_HEAP_BYTES / 2);
    reply(0);
    int files[2];
    for (size_t size; (size = receive(request, files));) {
        pid_t copy = fork();
        if (copy == 0)
            return become_copy(request, size, files);
        close(files[0]);
        close(files[1]);
        if (copy > 0)
            setpgid(copy, copy);
        reply(copy);
        if (copy > 0)
            await(copy);
    }
    _exit(0);
}

/* What main has for its arguments on the way to MlirOptMain: a page that cannot be read. */
static char **hidden_words;

/* The tool's name takes two words. */
typedef bool OptMain(int count, char **words, const char *name, size_t length, void *registry);
OptMain opt_main __asm__(OPT_MAIN);

bool opt_main(int count, char **words, const char *name, size_t length, void *registry) {
    OptMain *real = (OptMain *)dlsym(RTLD_NEXT, OPT_MAIN);
    if (words != hidden_words)
        return real(count, words, name, length, registry);
    if (count != HIDDEN_COUNT)
        _exit(CANNOT_START);
    Arguments arguments = serve();
    /* LLVM may have kept them, to print at a crash. */
    mprotect((void *)hidden_words, 1, PROT_READ | PROT_WRITE);
    hidden_words[0] = arguments.words[0];
    hidden_words[1] = arguments.words[arguments.count - 1];
    return real(arguments.count, arguments.words, name, length, registry);
}

typedef int Main(int count, char **words, char **environment);
static Main *real_main;

static int serve_main(int count, char **words, char **environment) {
    (void)count, (void)words;
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    if (getenv(FORK_SERVER_LATE_VARIABLE) && dlsym(RTLD_NEXT, OPT_MAIN)) {
        hidden_words = (char **)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        return real_main(HIDDEN_COUNT, hidden_words, environment);
    }
    Arguments arguments = serve();
    return real_main(arguments.count, arguments.words, environ);
}

typedef int Start(Main *entry, int count, char **words, void *init, void *fini, void *loader_fini,
                  void *stack);
Start start __asm__("__libc_start_main");

int start(Main *entry, int count, char **words, void *init, void *fini, void *loader_fini,
          void *stack) {
    real_main = entry;
    Start *real = (Start *)dlsym(RTLD_NEXT, "__libc_start_main");
    return real(serve_main, count, words, init, fini, loader_fini, stack);
}
