/* Where a thread was when a signal struck: its frames, and the op that it was working on.
 *
 * The signal may have come in the middle of anything, and the stack may be corrupt. So a copy of
 * the process does the looking: it may crash or hang, and it changes nothing but the sample. */
#ifndef PROBE_LINK_SAMPLE_H
#define PROBE_LINK_SAMPLE_H

#include "probe/link/machine.h"
#include "probe/link/ring.h"
#include "probe/link/unwind_table.h"

#include <sys/syscall.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unwind.h>

enum {
    SAMPLE_SECONDS = 2,
    SAMPLE_SCANNED_BYTES = 1 << 16,
    SAMPLE_STACK_BYTES = 16 << 20,
    SAMPLE_PAGE_BYTES = 4096, /* the smallest */
    SAMPLE_GUARD_BYTES = 1 << 20,
};

typedef struct {
    WireSample *sample;
    const ucontext_t *machine;
    bool is_thorough; /* it may take seconds */
} SampleScene;

/* Fills in the sample's op. It runs in the copy, on a stack of its own. */
typedef void SampleFinder(const SampleScene *scene);

// NOLINTBEGIN(performance-no-int-to-ptr): registers are numbers.
/* It changes errno. */
static inline bool sample_can_read(const volatile void *address) {
    return syscall(SYS_faccessat, AT_FDCWD, address, F_OK) == 0 || errno != EFAULT;
}

/* Offers the registers and then the stack, from its innermost word, until `accepts` is true. */
__attribute__((no_sanitize_address)) static inline void
sample_scan(const SampleScene *scene, bool (*accepts)(void *context, uintptr_t word),
            void *context) {
    for (size_t i = 0; i < MACHINE_REGISTER_COUNT; i++)
        if (accepts(context, MACHINE_REGISTERS(scene->machine)[i]))
            return;
    const uintptr_t *start = MACHINE_SP(scene->machine);
    bool is_readable = false;
    for (size_t i = 0; i < SAMPLE_SCANNED_BYTES / sizeof *start; i++) {
        /* After an overflow, the stack pointer lies in the guard. */
        if (i == 0 || (uintptr_t)(start + i) % SAMPLE_PAGE_BYTES == 0)
            is_readable = sample_can_read(start + i);
        if (is_readable && accepts(context, start[i]))
            return;
    }
}
// NOLINTEND(performance-no-int-to-ptr)

/* The frames before the one that the signal struck are its handler's. */
static inline _Unwind_Reason_Code sample_add_frame(struct _Unwind_Context *frame, void *context) {
    const SampleScene *scene = (const SampleScene *)context;
    WireSample *sample = scene->sample;
    uintptr_t address = _Unwind_GetIP(frame);
    if (address && (sample->frame_count || address == MACHINE_PC(scene->machine)))
        sample->frames[sample->frame_count++] = address;
    return sample->frame_count < WIRE_SAMPLE_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Unlike fork, this runs no handler of the compiler's, and the copy's end sends no signal. */
static inline long sample_copy_process(void) {
    return syscall(SYS_clone, 0, 0, 0, 0, 0);
}

/* Gives the copy its whole time again. */
static inline void sample_prolong(void) {
    alarm(SAMPLE_SECONDS);
}

/* The copy ends without a word, a core file or any of the compiler's handlers. */
static inline void sample_isolate(void) {
    const int endings[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        signal(endings[i], SIG_DFL);
        sigdelset(&blocked, endings[i]);
    }
    sigprocmask(SIG_SETMASK, &blocked, NULL);
    prctl(PR_SET_DUMPABLE, 0);
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    sample_prolong();
}

/* A signal's own stack may be too small for the finder. */
static inline void sample_look(SampleScene *scene, SampleFinder *finder) {
    sample_isolate();
    WireSample *sample = scene->sample;
    do {
        sample->frame_count = 0;
        _Unwind_Backtrace(sample_add_frame, scene);
    } while (sample->frame_count && unwind_table_mend(sample->frames[sample->frame_count - 1] -
                                                      (sample->frame_count > 1)));
    ucontext_t here;
    ucontext_t aside;
    getcontext(&aside);
    aside.uc_link = &here;
    aside.uc_stack.ss_size = SAMPLE_STACK_BYTES;
    aside.uc_stack.ss_sp = mmap(NULL, SAMPLE_STACK_BYTES, PROT_READ | PROT_WRITE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (!finder || aside.uc_stack.ss_sp == MAP_FAILED)
        return;
    mprotect(aside.uc_stack.ss_sp, SAMPLE_GUARD_BYTES, PROT_NONE);
    makecontext(&aside, (void (*)(void))finder, 1, scene);
    swapcontext(&here, &aside);
}

static inline void sample_take(const Ring *ring, const void *machine, bool is_fatal,
                               SampleFinder *finder) {
    int saved = errno;
    WireControl *control = ring->control;
    WireSample *sample = &control->sample;
    SampleScene scene = {sample, (const ucontext_t *)machine,
                         is_fatal || control->sample_is_thorough};
    memset(sample, 0, sizeof *sample);
    CLOCK_PAUSED(control);
    sample->time = clock_read_net(&control->clock);
    long copy = sample_copy_process();
    if (copy == 0) {
        sample_look(&scene, finder);
        syscall(SYS_exit_group, 0);
    }
    int status = 0;
    if (copy > 0)
        TEMP_FAILURE_RETRY(waitpid((pid_t)copy, &status, __WALL));
    /* A verifier that hangs does not explain a crash, nor the other way round. */
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (sample->op_is_certain && sample->is_verifying && hung == is_fatal) {
        sample->op_is_certain = sample->op = 0;
        sample->op_name[0] = 0;
    }
    if (!sample->frame_count)
        sample->frames[sample->frame_count++] = MACHINE_PC(scene.machine);
    sample->is_fatal = is_fatal;
    sample->process = ring->process;
    errno = saved;
}

/* Tells irstep how the process is ending, if it has the lock: irstep cannot wait for a process that
 * it did not start itself. `machine` is that of a fatal signal, or NULL. `finder` is NULL on
 * another thread than the watched one. */
static inline void sample_death(const Ring *ring, int status, bool is_out_of_memory,
                                const void *machine, SampleFinder *finder) {
    if (!ring_is_attached(ring))
        return;
    WireControl *control = ring->control;
    __atomic_add_fetch(&control->failed_processes, status && !machine, __ATOMIC_RELAXED);
    uint64_t holder = __atomic_load_n(&control->holder, __ATOMIC_RELAXED);
    if (wire_holder_process(holder) != ring->process || !wire_holder_thread(holder) ||
        control->death_status)
        return;
    control->death_status = (uint32_t)status + 1;
    control->died_on_other_thread = !finder;
    control->out_of_memory = is_out_of_memory;
    if (machine && !is_out_of_memory)
        sample_take(ring, machine, true, finder);
}

/* For the handler that sample_listen was given. */
static inline void sample_answer(const Ring *ring, const void *machine, SampleFinder *finder) {
    if (!ring_is_attached(ring))
        return;
    WireControl *control = ring->control;
    uint32_t asked = __atomic_load_n(&control->samples_asked, __ATOMIC_ACQUIRE);
    if (asked == control->samples_taken || control->death_status)
        return;
    sample_take(ring, machine, false, finder);
    __atomic_store_n(&control->samples_taken, asked, __ATOMIC_RELEASE);
    ring_bell(ring);
}

/* A compiler that has its own use for the signal keeps it, and gives no samples. */
static inline bool sample_listen(int number, void (*handler)(int, siginfo_t *, void *)) {
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_sigaction != handler))
        return false;
    action.sa_sigaction = handler;
    action.sa_flags = SA_SIGINFO | SA_RESTART;
    /* Else a backtrace may start in the profile's handler. */
    sigaddset(&action.sa_mask, WIRE_SAMPLE_SIGNAL);
    return sigaction(number, &action, NULL) == 0;
}

#endif
