#include "probe/engine/base/guard.h"

#include <pthread.h>
#include <setjmp.h>

/* Whoever displaces the guard may put it back later, and it must then pass signals on as it did
 * before. So each handler that it covers gets a layer, with an entry point of its own. */
enum { GUARD_LAYERS = 8, GUARD_STACK_BYTES = 1 << 18 };

static struct {
    void (*listener)(int number, bool is_out_of_memory, void *machine);
    struct sigaction covered[GUARD_LAYERS][NSIG];
    size_t used_layers[NSIG];
    pthread_key_t own_stack;
    bool has_own_stack_key;
} guard_state;

static PER_THREAD sigjmp_buf *guard_landing;
PER_THREAD Capture *capturing;

static _Unwind_Reason_Code guard_seek_reporter(struct _Unwind_Context *frame, void *found) {
    uintptr_t reporter = backend_bad_alloc_reporter();
    *(bool *)found |= reporter && _Unwind_GetRegionStart(frame) == reporter;
    return _URC_NO_REASON;
}

static void guard_on_signal(size_t layer, int number, const siginfo_t *info, void *machine) {
    /* LLVM's allocators clear errno before they abort, so the stack has to tell. */
    bool is_out_of_memory = number == SIGABRT && errno == ENOMEM;
    if (number == SIGABRT)
        _Unwind_Backtrace(guard_seek_reporter, &is_out_of_memory);
    if (!is_out_of_memory)
        guard_crash();
    if (guard_state.listener)
        guard_state.listener(number, is_out_of_memory, machine);
    sigaction(number, &guard_state.covered[layer][number], NULL);
    /* A fault happens again on return, so its backtrace has no frame of ours. */
    if (info->si_code <= 0)
        raise(number);
}

#define GUARD_EACH_LAYER(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7)
#define GUARD_DEFINE(layer)                                                                        \
    static void guard_layer_##layer(int number, siginfo_t *info, void *machine) {                  \
        guard_on_signal(layer, number, info, machine);                                             \
    }
#define GUARD_NAME(layer) guard_layer_##layer,
GUARD_EACH_LAYER(GUARD_DEFINE)

static void guard_cover(int number) {
    static void (*const handlers[])(int, siginfo_t *, void *) = {GUARD_EACH_LAYER(GUARD_NAME)};
    struct sigaction action;
    sigaction(number, NULL, &action);
    for (size_t i = 0; i < GUARD_LAYERS; i++)
        if (action.sa_sigaction == handlers[i])
            return;
    size_t layer = 0;
    while (layer < guard_state.used_layers[number] &&
           guard_state.covered[layer][number].sa_sigaction != action.sa_sigaction)
        layer++;
    if (layer == GUARD_LAYERS)
        return;
    guard_state.used_layers[number] += layer == guard_state.used_layers[number];
    memset(&action, 0, sizeof action);
    action.sa_sigaction = handlers[layer];
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    sigaction(number, &action, &guard_state.covered[layer][number]);
}

void guard_listen(void (*listener)(int number, bool is_out_of_memory, void *machine)) {
    guard_state.listener = listener;
}

static void guard_free_stack(void *memory) {
    stack_t none = {NULL, SS_DISABLE, 0};
    stack_t now;
    if (sigaltstack(NULL, &now) == 0 && now.ss_sp == memory)
        sigaltstack(&none, NULL);
    munmap(memory, GUARD_STACK_BYTES);
}

/* With no stack for signals, a thread that overflows its own dies as silently as one that is
 * killed. */
static void guard_provide_stack(void) {
    if (!guard_state.has_own_stack_key)
        guard_state.has_own_stack_key =
            pthread_key_create(&guard_state.own_stack, guard_free_stack) == 0;
    stack_t now;
    if (!guard_state.has_own_stack_key || pthread_getspecific(guard_state.own_stack) ||
        sigaltstack(NULL, &now) != 0 || !(now.ss_flags & SS_DISABLE))
        return;
    stack_t own = {mmap(NULL, GUARD_STACK_BYTES, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
                   0, GUARD_STACK_BYTES};
    if (own.ss_sp != MAP_FAILED && pthread_setspecific(guard_state.own_stack, own.ss_sp) == 0)
        sigaltstack(&own, NULL);
}

void guard_install(void) {
    const int numbers[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        guard_cover(numbers[i]);
    guard_provide_stack();
}

void guard_crash(void) {
    if (guard_landing)
        siglongjmp(*guard_landing, 1);
}

bool guard_survives(void (*work)(void *), void *context) {
    sigjmp_buf here;
    sigjmp_buf *volatile outer = guard_landing;
    Capture *volatile capture = capturing;
    if (sigsetjmp(here, 0)) {
        guard_landing = outer;
        capturing = capture;
        return false;
    }
    guard_landing = &here;
    work(context);
    guard_landing = outer;
    return true;
}

typedef struct {
    bool (*check)(Operation *);
    Operation *op;
    bool has_passed;
} GuardedCheck;

static void guard_check(void *context) {
    GuardedCheck *guarded = (GuardedCheck *)context;
    guarded->has_passed = guarded->check(guarded->op);
}

bool guard_passes(bool (*check)(Operation *), Operation *op) {
    GuardedCheck guarded = {check, op, false};
    return guard_survives(guard_check, &guarded) && guarded.has_passed;
}

void capture_begin(Capture *capture) {
    capture->outer = capturing;
    capture->listening = context_listen(capture->context);
    capturing = capture;
}

void capture_end(Capture *capture) {
    capturing = capture->outer;
    context_stop_listening(capture->context, capture->listening);
}
