/* irstep-runtime.so: makes each call of a compiled function in a child of mlir-runner, within
 * limits, and reports what came of it. It is no part of the irstep program. */
#include "debugger/execute/runtime.h"

#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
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
    MEGABYTE = 1 << 20,
    MAX_HEAP_BYTES = 1024 * MEGABYTE,
    MAX_STACK_BYTES = 100 * MEGABYTE,
    MAX_FILE_BYTES = 64 * MEGABYTE,
    FENCE_BYTES = 256,
    ALIGNMENT = 256,
    /* As numbers of any width, one is large, positive and odd, and the other negative and even. */
    GARBAGE = 0x55,
    OTHER_GARBAGE = 0xd4,
    SECOND = 1000000,
    LEAST_MICROSECONDS = 20000,
    SLOWDOWN = 16,
    WALL_CLOCK_SLACK = 20,
    LOOK_MILLISECONDS = 5,
    STAT_BYTES = 128,
    NUMBER_BYTES = 32,
};

typedef void (*Wrapper)(RuntimeSlot *slots);

/* The generated code calls these: debugger/execute/harness.c. */
void irstep_run(int64_t function, Wrapper wrapper);
void *irstep_malloc(size_t size);
void *irstep_aligned_alloc(size_t alignment, size_t size);
void irstep_free(void *data);
void irstep_abort(void);
void irstep_printF32(float number);
void irstep_printF64(double number);
double irstep_rtclock(void);

/* It stands just before the first of two fences around the data. */
typedef struct Block {
    struct Block *previous, *next;
    void *start;
    size_t size;
} Block;

/* The program's calls of malloc can carry no context. */
static struct {
    Block *blocks;
    size_t bytes;
    unsigned char garbage;
} heap;

static _Noreturn void finish(RuntimeEnding ending) {
    fflush(NULL);
    _exit((int)ending);
}

void *irstep_aligned_alloc(size_t alignment, size_t size) {
    alignment = MAX(alignment, (size_t)ALIGNMENT);
    size_t lead = roundup(sizeof(Block) + FENCE_BYTES, alignment);
    void *start = NULL;
    if (size > MAX_HEAP_BYTES - heap.bytes ||
        posix_memalign(&start, alignment, lead + size + FENCE_BYTES) != 0)
        finish(RUNTIME_TOO_LARGE);
    char *data = (char *)memset(start, heap.garbage, lead + size + FENCE_BYTES) + lead;
    Block *block = (Block *)(data - FENCE_BYTES) - 1;
    *block = (Block){.next = heap.blocks, .start = start, .size = size};
    if (heap.blocks)
        heap.blocks->previous = block;
    heap.blocks = block;
    heap.bytes += size;
    return data;
}

void *irstep_malloc(size_t size) {
    return irstep_aligned_alloc(ALIGNMENT, size);
}

static void check_fences(const Block *block) {
    const unsigned char *before = (const unsigned char *)(block + 1);
    const unsigned char *after = before + FENCE_BYTES + block->size;
    for (size_t i = 0; i < FENCE_BYTES; i++)
        if (before[i] != heap.garbage || after[i] != heap.garbage)
            finish(RUNTIME_OVERRAN);
}

void irstep_free(void *data) {
    if (!data)
        return;
    Block *block = (Block *)((char *)data - FENCE_BYTES) - 1;
    check_fences(block);
    *(block->previous ? &block->previous->next : &heap.blocks) = block->next;
    if (block->next)
        block->next->previous = block->previous;
    heap.bytes -= block->size;
    memset(data, heap.garbage, block->size);
    /* Keeps the compiler from dropping a store to memory that is about to be freed. */
    __asm__ volatile("" : : "r"(data) : "memory");
    free(block->start);
}

void irstep_abort(void) {
    finish(RUNTIME_ABORTED);
}

/* A float must not look like an integer, which is compared exactly. */
static void print_float(double number, int digits) {
    char text[NUMBER_BYTES];
    snprintf(text, sizeof text, "%.*g", digits, number);
    printf("%s%s", text, strpbrk(text, ".en") ? "" : ".0");
}

void irstep_printF32(float number) {
    print_float(number, __FLT_DIG__ + 1);
}

void irstep_printF64(double number) {
    print_float(number, __DBL_DIG__);
}

/* A program that times itself would never print the same twice. */
double irstep_rtclock(void) {
    return 0;
}

static int64_t element_count(const RuntimeSlot *slot, uint32_t rank) {
    int64_t count = 1;
    for (uint32_t i = 0; i < rank; i++)
        if (slot->dimensions[i] < 0 || __builtin_mul_overflow(count, slot->dimensions[i], &count))
            finish(RUNTIME_CRASHED);
    return count;
}

static char *element(const RuntimeValue *value, const RuntimeSlot *slot, int64_t position) {
    int64_t offset = slot->offset;
    for (uint32_t i = value->rank; i-- > 0; position /= slot->dimensions[i])
        offset += position % slot->dimensions[i] * slot->dimensions[value->rank + i];
    return slot->aligned + (offset * value->element_bytes);
}

typedef struct {
    RuntimeCall head;
    RuntimeValue *values;
    char **pools;
} Call;

static RuntimeSlot make_slot(const RuntimeValue *value, const char *pool) {
    RuntimeSlot slot = value->slot;
    if (value->buffer_bytes < 0)
        return slot;
    slot.allocated = slot.aligned = irstep_malloc((size_t)value->buffer_bytes);
    int64_t count = value->pool_count ? element_count(&slot, value->rank) : 0;
    for (int64_t i = 0; i < count; i++)
        memcpy(element(value, &slot, i), pool + (i % value->pool_count * value->element_bytes),
               value->element_bytes);
    return slot;
}

static void report_value(const RuntimeValue *value, const RuntimeSlot *slot, FILE *out) {
    int64_t count = element_count(slot, value->rank);
    fwrite(slot->dimensions, sizeof(int64_t), value->rank, out);
    for (int64_t i = 0; i < MIN(count, RUNTIME_MAX_ELEMENTS); i++)
        fwrite_unlocked(element(value, slot, i), value->element_bytes, 1, out);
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

static _Noreturn void call_in_child(const Call *call, Wrapper wrapper, int values_file) {
    /* mlir-runner's handlers would print a backtrace, which is slow. */
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_STACK, MAX_STACK_BYTES);
    set_limit(RLIMIT_FSIZE, MAX_FILE_BYTES);
    set_limit(RLIMIT_DATA, (rlim_t)2 * MAX_HEAP_BYTES);
    alarm((unsigned)(WALL_CLOCK_SLACK * (1 + (call->head.microseconds / SECOND))));
    uint32_t count = call->head.value_count;
    RuntimeSlot *slots = irstep_malloc(count * sizeof *slots);
    for (uint32_t i = 0; i < count; i++)
        slots[i] = make_slot(&call->values[i], call->pools[i]);
    set_timer(call->head.microseconds);
    wrapper(slots);
    set_timer(0);
    for (const Block *block = heap.blocks; block; block = block->next)
        check_fences(block);
    FILE *out = fdopen(values_file, "w");
    for (uint32_t i = 0; out && i < count; i++)
        if (call->values[i].is_reported)
            report_value(&call->values[i], &slots[i], out);
    finish(out ? RUNTIME_RETURNED : RUNTIME_TOO_LARGE);
}

static RuntimeEnding ending_of(int status) {
    if (WIFEXITED(status))
        return WEXITSTATUS(status) >= RUNTIME_RETURNED && WEXITSTATUS(status) <= RUNTIME_CRASHED
                   ? (RuntimeEnding)WEXITSTATUS(status)
                   : RUNTIME_ABORTED;
    switch (WTERMSIG(status)) {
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

typedef struct {
    RuntimeResult head;
    char *data;
} Result;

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

/* A call's time is what it computes and what it sleeps, but not what it waits for a busy machine.
 * `end` closes when the child ends. False if the call has used up its time. */
static bool await_call(pid_t child, int end, int64_t limit, int64_t *slept) {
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
        *slept += MAX(passed - busy, 0);
        if (*slept + computed > limit)
            return false;
    }
    return true;
}

static Result call_once(const Call *call, Wrapper wrapper, unsigned char garbage) {
    int printed = memfd_create("printed", 0);
    int values = memfd_create("values", 0);
    fflush(NULL);
    int end[2];
    pid_t child = printed < 0 || values < 0 || pipe(end) != 0 ? -1 : fork();
    if (child == 0) {
        heap.garbage = garbage;
        dup2(printed, STDOUT_FILENO);
        call_in_child(call, wrapper, values);
    }
    if (child < 0)
        give_up("error: cannot start a call");
    close(end[1]);
    int64_t slept = 0;
    bool is_in_time = await_call(child, end[0], call->head.microseconds, &slept);
    close(end[0]);
    if (!is_in_time)
        kill(child, SIGKILL);
    int status = 0;
    struct rusage usage;
    if (wait4(child, &status, 0, &usage) < 0)
        give_up("error: cannot wait for a call");
    RuntimeResult head = {.ending = is_in_time ? ending_of(status) : RUNTIME_TIMED_OUT,
                          .signal = WIFSIGNALED(status) ? (uint32_t)WTERMSIG(status) : 0,
                          .microseconds =
                              ((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * SECOND) +
                              usage.ru_utime.tv_usec + usage.ru_stime.tv_usec + slept};
    if (head.ending != RUNTIME_TOO_LARGE && head.ending != RUNTIME_TIMED_OUT) {
        head.printed_bytes = lseek(printed, 0, SEEK_END);
        head.value_bytes = lseek(values, 0, SEEK_END);
    }
    char *data = allocate((size_t)(head.printed_bytes + head.value_bytes));
    if (pread(printed, data, (size_t)head.printed_bytes, 0) < 0 ||
        pread(values, data + head.printed_bytes, (size_t)head.value_bytes, 0) < 0)
        give_up("error: cannot read a call's output");
    close(printed);
    close(values);
    return (Result){head, data};
}

static size_t size_of(const Result *result) {
    return (size_t)(result->head.printed_bytes + result->head.value_bytes);
}

/* printMemref shows a buffer's address, which two calls need not share. */
static void blank_addresses(Result *result) {
    static const char lead[] = "base@ = 0x";
    char *end = result->data + result->head.printed_bytes;
    for (char *at = result->data; (at = memmem(at, (size_t)(end - at), lead, strlen(lead)));)
        for (at += strlen(lead); at < end && *at != ' '; at++)
            *at = '0';
}

static Result make_call(const Call *call, Wrapper wrapper) {
    Result result = call_once(call, wrapper, GARBAGE);
    if (!call->head.is_twice || result.head.ending != RUNTIME_RETURNED)
        return result;
    Result again = call_once(call, wrapper, OTHER_GARBAGE);
    blank_addresses(&result);
    blank_addresses(&again);
    if (again.head.ending == RUNTIME_TIMED_OUT)
        result.head.ending = RUNTIME_TIMED_OUT;
    else if (again.head.ending != RUNTIME_RETURNED || size_of(&again) != size_of(&result) ||
             memcmp(again.data, result.data, size_of(&result)) != 0)
        result.head.ending = RUNTIME_UNSTABLE;
    free(again.data);
    return result;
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

/* What the calls of one function have cost. */
typedef struct {
    uint32_t count;
    int64_t spent, slowest_return, bytes;
    bool has_hung;
} Account;

/* Some arguments make any loop endless, and those must not use up the function's time. */
static bool grant_time(const Account *account, RuntimeCall *call) {
    if (!call->is_guarded)
        return !account->has_hung;
    if (account->spent > 2 * call->microseconds || account->bytes > MAX_FILE_BYTES)
        return false;
    int64_t enough = account->slowest_return
                         ? MAX(LEAST_MICROSECONDS, SLOWDOWN * account->slowest_return)
                         : call->microseconds / SLOWDOWN;
    if (account->count)
        call->microseconds = MAX(MIN(call->microseconds, enough), 1);
    return true;
}

void irstep_run(int64_t function, Wrapper wrapper) {
    FILE *in = fopen(RUNTIME_CALLS_FILE, "re");
    FILE *out = fopen(RUNTIME_RESULTS_FILE, "ae");
    if (!in || !out)
        give_up("error: cannot open " RUNTIME_CALLS_FILE " and " RUNTIME_RESULTS_FILE);
    Account account = {0};
    for (Call call; read_call(in, &call); clear_call(&call)) {
        if (call.head.function != function || !grant_time(&account, &call.head))
            continue;
        Result result = make_call(&call, wrapper);
        result.head.function = call.head.function;
        result.head.call = account.count++;
        account.spent += result.head.microseconds;
        account.bytes += (int64_t)size_of(&result);
        account.has_hung |= result.head.ending == RUNTIME_TIMED_OUT;
        if (result.head.ending == RUNTIME_RETURNED)
            account.slowest_return = MAX(account.slowest_return, result.head.microseconds + 1);
        fwrite(&result.head, sizeof result.head, 1, out);
        fwrite(result.data, 1, size_of(&result), out);
        free(result.data);
    }
    fclose(in);
    if (fclose(out) != 0)
        give_up("error: cannot write " RUNTIME_RESULTS_FILE);
}
