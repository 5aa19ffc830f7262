/* Copies a thread's stack after each few milliseconds of its processor time. irstep unwinds the
 * copies, since an unwinder that ran here could crash or wait for a lock.
 *
 * Such a timer fires only while its thread computes, so it wakes no call that sleeps. Its signal is
 * SIGURG, which a process ignores by default and gdb passes on in silence. */
#ifndef PROBE_LINK_PROFILE_H
#define PROBE_LINK_PROFILE_H

#include "probe/link/sample.h"

/* The wait for the first spares a short compile the reading of symbols. */
enum { PROFILE_FIRST_NANOSECONDS = 25000000, PROFILE_GAP_NANOSECONDS = 10000000 };

/* It starts as zeros. */
typedef struct {
    pid_t thread;
    bool has_timer;
    timer_t timer;
} Profiler;

/* Moves the timer to this thread, which has the lock. A compiler that has its own use for the
 * signal keeps it, and gives no copies. */
static inline void profile_follow(Profiler *profiler, const Ring *ring,
                                  void (*handler)(int, siginfo_t *, void *)) {
    if (!ring->control->wants_stacks || profiler->thread == gettid())
        return;
    int saved = errno;
    if (profiler->has_timer)
        timer_delete(profiler->timer);
    struct sigevent event;
    memset(&event, 0, sizeof event);
    event.sigev_notify = SIGEV_THREAD_ID;
    event.sigev_signo = SIGURG;
    event._sigev_un._tid = profiler->thread = gettid();
    profiler->has_timer = sample_listen(SIGURG, handler) &&
                          timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &profiler->timer) == 0;
    const struct itimerspec times = {{0, PROFILE_GAP_NANOSECONDS}, {0, PROFILE_FIRST_NANOSECONDS}};
    if (profiler->has_timer)
        timer_settime(profiler->timer, 0, &times, NULL);
    errno = saved;
}

/* A sanitizer would take the reading of other frames, or a call of memcpy on them, for a fault. */
__attribute__((no_sanitize_address)) static inline void profile_fill(WireStackCopy *copy,
                                                                     const ucontext_t *machine) {
    const volatile uintptr_t *start = MACHINE_SP(machine);
    const WireRegisters registers = {MACHINE_PC(machine), (uintptr_t)start, MACHINE_FP(machine),
                                     MACHINE_LINK(machine)};
    copy->registers = registers;
    size_t count = 0;
    for (; count < WIRE_STACK_COPY_WORDS; count++) {
        if ((uintptr_t)(start + count) % SAMPLE_PAGE_BYTES == 0 && !sample_can_read(start + count))
            break;
        copy->words[count] = start[count];
    }
    copy->word_count = count;
}

/* For that handler. */
static inline void profile_copy_stack(const Ring *ring, const void *machine, bool has_lock) {
    WireControl *control = ring->control;
    if (!ring_is_attached(ring) || (has_lock && !control->clock.is_running))
        return;
    for (size_t i = 0; i < WIRE_STACK_COPIES; i++) {
        uint32_t state = WIRE_COPY_FREE;
        if (!__atomic_compare_exchange_n(&control->copy_states[i], &state, WIRE_COPY_TAKEN, false,
                                         __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
            continue;
        int saved = errno;
        WireStackCopy *copy = wire_stack_copies(control) + i;
        copy->process = ring->process;
        copy->has_lock = has_lock;
        copy->written = __atomic_load_n(&control->written, __ATOMIC_RELAXED);
        uint64_t start = clock_system_nanoseconds();
        profile_fill(copy, (const ucontext_t *)machine);
        if (has_lock)
            control->clock.overhead += clock_system_nanoseconds() - start;
        __atomic_store_n(&control->copy_states[i], WIRE_COPY_READY, __ATOMIC_RELEASE);
        errno = saved;
        return;
    }
}

#endif
