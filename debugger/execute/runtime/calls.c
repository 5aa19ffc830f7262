/* Makes the calls of a compiled function, within limits, and reports what came of them. A fork of
 * mlir-runner costs more than most calls, so one child makes call after call. Another takes over
 * after a call that may have left it in a bad state. */
#include "debugger/execute/runtime/inside.h"

#include <execinfo.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MAX_STACK_BYTES = 100 * MEGABYTE,
    SIGNAL_STACK_BYTES = MEGABYTE / 4,
    RECURSION_FRAMES = 256,
    MAX_FILE_BYTES = 64 * MEGABYTE,
    SECOND = 1000000,
    LEAST_MICROSECONDS = 20000,
    SLOWDOWN = 16,
    WALL_CLOCK_SLACK = 20,
    LOOK_MILLISECONDS = 5,
    STAT_BYTES = 128,
};

/* How far the calls of one function have come. Its children share it with mlir-runner. */
typedef struct {
    size_t next;       /* the call that is under way, or to come */
    bool is_under_way; /* the next three are about that one */
    int64_t granted, started, slept;
    int64_t written; /* of the child's file, the bytes that are whole results */
    uint32_t count;
    int64_t spent, slowest_return, bytes;
    RuntimeEnding last_ending;
    bool has_hung;
} Account;

typedef struct {
    const Call *calls;
    size_t count;
    Wrapper wrapper;
    volatile Account *account;
    int results, printed; /* files in memory */
} Series;

static _Noreturn void give_up(const char *what) {
    perror(what);
    _exit(EXIT_FAILURE);
}

static void *allocate(size_t size) {
    void *data = calloc(size + 1, 1);
    if (!data)
        give_up("error: irstep's runtime");
    return data;
}

static void set_limit(int resource, rlim_t bytes) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0) {
        limit.rlim_cur = MIN(bytes, limit.rlim_max);
        setrlimit(resource, &limit);
    }
}

static void set_timer(int64_t microseconds) {
    struct itimerval timer = {.it_value = {microseconds / SECOND, microseconds % SECOND}};
    setitimer(ITIMER_PROF, &timer, NULL);
}

static int64_t microseconds_of(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (now.tv_sec * SECOND) + (now.tv_nsec / 1000);
}

static bool is_asleep(pid_t child) {
    char text[STAT_BYTES];
    snprintf(text, sizeof text, "/proc/%d/stat", child);
    FILE *file = fopen(text, "re");
    if (!file)
        return false;
    bool sleeps = fgets(text, sizeof text, file) && strstr(text, ") S ");
    fclose(file);
    return sleeps;
}

/* Some arguments make any loop endless, and those must not use up the function's time. 0 if the
 * call is not to be made. */
static int64_t grant_time(const volatile Account *account, const RuntimeCall *call) {
    if (call->is_repeat)
        return account->last_ending == RUNTIME_RETURNED || account->last_ending == RUNTIME_ASSERTED
                   ? call->microseconds
                   : 0;
    if (!call->is_original)
        return account->has_hung ? 0 : call->microseconds;
    if (account->spent > 2 * call->microseconds || account->bytes > MAX_FILE_BYTES)
        return 0;
    int64_t enough = account->slowest_return
                         ? MAX(LEAST_MICROSECONDS, SLOWDOWN * account->slowest_return)
                         : call->microseconds / SLOWDOWN;
    return account->count ? MAX(MIN(call->microseconds, enough), 1) : call->microseconds;
}

static RuntimeResult start_result(const Series *series) {
    const RuntimeCall *call = &series->calls[series->account->next].head;
    return (RuntimeResult){
        .wrapper = call->wrapper, .call = call->call, .is_repeat = call->is_repeat};
}

static void close_call(volatile Account *account, const RuntimeResult *result) {
    account->count++;
    account->spent += result->microseconds;
    account->bytes += result->printed_bytes + result->passed_bytes + result->value_bytes;
    account->last_ending = (RuntimeEnding)result->ending;
    account->has_hung |= result->ending == RUNTIME_TIMED_OUT;
    if (result->ending == RUNTIME_RETURNED)
        account->slowest_return = MAX(account->slowest_return, result->microseconds + 1);
    account->is_under_way = false;
    account->next++;
}

static void copy_start(int file, int64_t bytes, FILE *out) {
    char *data = allocate((size_t)bytes);
    if (bytes && pread(file, data, (size_t)bytes, 0) != bytes)
        give_up("error: cannot read a call's output");
    fwrite(data, 1, (size_t)bytes, out);
    free(data);
}

static RuntimeEnding call_here(const Series *series, FILE *out) {
    volatile Account *account = series->account;
    RuntimeResult result = start_result(series);
    char *parts[2] = {NULL, NULL};
    size_t sizes[2] = {0, 0};
    FILE *passed = open_memstream(&parts[0], &sizes[0]);
    FILE *values = open_memstream(&parts[1], &sizes[1]);
    if (!passed || !values || lseek(series->printed, 0, SEEK_SET) != 0)
        give_up("error: cannot start a call");
    account->slept = 0;
    account->started = microseconds_of(CLOCK_THREAD_CPUTIME_ID);
    account->is_under_way = true;
    alarm((unsigned)(WALL_CLOCK_SLACK * (1 + (account->granted / SECOND))));
    set_timer(account->granted);
    call_make(&series->calls[account->next], series->wrapper, &result, passed, values);
    set_timer(0);
    result.microseconds =
        microseconds_of(CLOCK_THREAD_CPUTIME_ID) - account->started + account->slept;
    fclose(passed);
    fclose(values);
    fflush(stdout);
    result.printed_bytes = lseek(series->printed, 0, SEEK_CUR);
    result.passed_bytes = (int64_t)sizes[0];
    result.value_bytes = (int64_t)sizes[1];
    fwrite(&result, sizeof result, 1, out);
    copy_start(series->printed, result.printed_bytes, out);
    for (size_t i = 0; i < 2; i++) {
        fwrite(parts[i], 1, sizes[i], out);
        free(parts[i]);
    }
    fflush(out);
    account->written = ftell(out);
    close_call(account, &result);
    return (RuntimeEnding)result.ending;
}

/* False if none is left. */
static bool find_next_call(const Series *series) {
    volatile Account *account = series->account;
    for (; account->next < series->count;
         account->next++, account->last_ending = RUNTIME_NOT_CALLED)
        if ((account->granted = grant_time(account, &series->calls[account->next].head)))
            return true;
    return false;
}

static uintptr_t stack_start;

/* MLIR's lowerings put stack buffers in loops, and never release them. So a full stack is a limit
 * that the call has met, and a crash only if a recursion has filled it. */
static void on_fault(int number, siginfo_t *fault, void *machine) {
    (void)machine;
    void *frames[RECURSION_FRAMES];
    uintptr_t depth = stack_start - (uintptr_t)fault->si_addr;
    bool is_full = depth > MAX_STACK_BYTES / 2 && depth < (uintptr_t)2 * MAX_STACK_BYTES;
    raise(is_full && backtrace(frames, RECURSION_FRAMES) < RECURSION_FRAMES ? SIGKILL : number);
}

static void limit_stack(void) {
    static char room[SIGNAL_STACK_BYTES];
    stack_start = (uintptr_t)__builtin_frame_address(0);
    set_limit(RLIMIT_STACK, MAX_STACK_BYTES);
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
}

static _Noreturn void call_in_child(const Series *series) {
    /* mlir-runner's handlers would print a backtrace, which is slow. */
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    set_limit(RLIMIT_CORE, 0);
    limit_stack();
    set_limit(RLIMIT_FSIZE, MAX_FILE_BYTES);
    set_limit(RLIMIT_DATA, (rlim_t)2 * MAX_HEAP_BYTES);
    dup2(series->printed, STDOUT_FILENO);
    FILE *out = fdopen(series->results, "w");
    for (bool is_fit = out != NULL; is_fit && find_next_call(series);) {
        bool is_alone = series->calls[series->account->next].head.is_alone;
        RuntimeEnding ending = call_here(series, out);
        is_fit = !is_alone &&
                 (ending == RUNTIME_RETURNED || ending == RUNTIME_ABORTED ||
                  ending == RUNTIME_ASSERTED) &&
                 series->account->written < MEGABYTE;
    }
    _exit(out ? EXIT_SUCCESS : EXIT_FAILURE);
}

static RuntimeEnding ending_of(int status) {
    switch (WIFEXITED(status) ? 0 : WTERMSIG(status)) {
    case 0:
        return RUNTIME_ABORTED;
    case SIGPROF:
        return RUNTIME_TIMED_OUT;
    case SIGALRM: /* a busy machine, which is no fault of the program's */
    case SIGKILL:
    case SIGXFSZ:
        return RUNTIME_TOO_LARGE;
    default:
        return RUNTIME_CRASHED;
    }
}

/* A call's time is what it computes and what it sleeps, but not what it waits for a busy machine.
 * `end` closes when the child ends. False if a call has used up its time. */
static bool await_child(pid_t child, int end, volatile Account *account) {
    clockid_t processor = 0;
    if (clock_getcpuclockid(child, &processor) != 0)
        return true;
    int64_t computed = 0;
    int64_t looked_at = microseconds_of(CLOCK_MONOTONIC);
    while (poll(&(struct pollfd){.fd = end}, 1, LOOK_MILLISECONDS) <= 0) {
        int64_t passed = microseconds_of(CLOCK_MONOTONIC) - looked_at;
        int64_t busy = microseconds_of(processor) - computed;
        looked_at += passed;
        computed += busy;
        if (!is_asleep(child))
            continue;
        account->slept += MAX(passed - busy, 0);
        if (account->slept + computed - account->started > account->granted)
            return false;
    }
    return true;
}

static void run_child(Series *series, FILE *out) {
    volatile Account *account = series->account;
    size_t first = account->next;
    account->written = 0;
    series->results = memfd_create("results", 0);
    series->printed = memfd_create("printed", 0);
    fflush(NULL);
    int end[2];
    pid_t child = series->results < 0 || series->printed < 0 || pipe(end) != 0 ? -1 : fork();
    if (child == 0)
        call_in_child(series);
    if (child < 0)
        give_up("error: cannot start a call");
    close(end[1]);
    bool is_in_time = await_child(child, end[0], account);
    close(end[0]);
    if (!is_in_time)
        kill(child, SIGKILL);
    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        give_up("error: cannot wait for a call");
    copy_start(series->results, account->written, out);
    if (account->is_under_way || account->next == first) {
        RuntimeResult result = start_result(series);
        result.ending = is_in_time ? ending_of(status) : RUNTIME_TIMED_OUT;
        result.signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0;
        result.microseconds = result.ending == RUNTIME_TIMED_OUT ? account->granted : 0;
        fwrite(&result, sizeof result, 1, out);
        close_call(account, &result);
    }
    close(series->results);
    close(series->printed);
}

static void read_exactly(FILE *in, void *data, size_t size) {
    if (fread(data, 1, size, in) != size)
        give_up("error: cannot read " RUNTIME_CALLS_FILE);
}

static bool read_call(FILE *in, Call *call) {
    if (fread(&call->head, sizeof call->head, 1, in) != 1)
        return false;
    call->values = allocate(call->head.value_count * sizeof *call->values);
    call->pools = (char **)allocate(call->head.value_count * sizeof *call->pools);
    for (uint32_t i = 0; i < call->head.value_count; i++) {
        read_exactly(in, &call->values[i], sizeof call->values[i]);
        size_t size = (size_t)call->values[i].pool_count * call->values[i].element_bytes;
        call->pools[i] = allocate(size);
        read_exactly(in, call->pools[i], size);
    }
    return true;
}

static void clear_call(Call *call) {
    for (uint32_t i = 0; i < call->head.value_count; i++)
        free(call->pools[i]);
    free((void *)call->pools);
    free(call->values);
}

/* The wrappers come in the order of their calls in the file. */
void irstep_run(int64_t number, Wrapper wrapper) {
    static FILE *in;
    static Call ahead;
    static bool has_ahead;
    if (!in && (in = fopen(RUNTIME_CALLS_FILE, "re")))
        has_ahead = read_call(in, &ahead);
    FILE *out = fopen(RUNTIME_RESULTS_FILE, "ae");
    Account *account =
        mmap(NULL, sizeof *account, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (!in || !out || account == MAP_FAILED)
        give_up("error: cannot open " RUNTIME_CALLS_FILE " and " RUNTIME_RESULTS_FILE);
    Call *calls = NULL;
    size_t bytes = 0;
    FILE *list = open_memstream((char **)&calls, &bytes);
    for (; list && has_ahead && ahead.head.wrapper == number; has_ahead = read_call(in, &ahead))
        fwrite(&ahead, sizeof ahead, 1, list);
    if (!list || fclose(list) != 0)
        give_up("error: irstep's runtime");
    Series series = {
        .calls = calls, .count = bytes / sizeof *calls, .wrapper = wrapper, .account = account};
    while (find_next_call(&series))
        run_child(&series, out);
    for (size_t i = 0; i < series.count; i++)
        clear_call(&calls[i]);
    free(calls);
    munmap(account, sizeof *account);
    if (fclose(out) != 0)
        give_up("error: cannot write " RUNTIME_RESULTS_FILE);
}
