/* The compiler's clock: it stands still while the probe works or waits for irstep. All of it is for
 * the holder of the lock.
 *
 * It is read around each attempt, and most attempts take less than a call of clock_gettime. So it
 * counts the processor's ticks. */
#ifndef PROBE_LINK_CLOCK_H
#define PROBE_LINK_CLOCK_H

#include "ir/wire.h"
#include "probe/link/machine.h"

#include <stdbool.h>
#include <time.h>

/* For a function that most steps do without, so that the code around its calls stays out of the
 * processor's cache. */
#define RARE __attribute__((cold))

static inline uint64_t clock_system_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return ((uint64_t)now.tv_sec * 1000000000) + (uint64_t)now.tv_nsec;
}

/* The length of a tick, and the cost of reading one, are measured anew each time the clock's age
 * has doubled. */
RARE static inline void clock_calibrate(WireClock *clock) {
    uint64_t nanoseconds = clock_system_nanoseconds();
    uint64_t ticks = machine_ticks();
    uint64_t read_ticks = machine_ticks() - ticks;
    if (!clock->first_ticks || read_ticks < clock->read_ticks)
        clock->read_ticks = read_ticks;
    if (!clock->first_ticks) {
        clock->first_ticks = ticks;
        clock->first_nanoseconds = nanoseconds;
    } else if (ticks > clock->first_ticks) {
        clock->nanoseconds_per_tick =
            (double)(nanoseconds - clock->first_nanoseconds) / (double)(ticks - clock->first_ticks);
        clock->calibrate_at = ticks + (ticks - clock->first_ticks);
    }
}

/* Returns the time in nanoseconds, and from now on lets it run or not. */
static inline uint64_t clock_switch(WireClock *clock, bool runs) {
    uint64_t now = machine_ticks();
    if (now > clock->calibrate_at)
        clock_calibrate(clock);
    int64_t ticks = (int64_t)(now - clock->switched_at - clock->read_ticks);
    if (clock->is_running && ticks > 0)
        clock->nanoseconds += (uint64_t)(int64_t)((double)ticks * clock->nanoseconds_per_tick);
    clock->switched_at = now;
    clock->is_running = runs;
    return clock->nanoseconds;
}

static inline uint64_t clock_read(WireClock *clock) {
    return clock->is_running ? clock_switch(clock, true) : clock->nanoseconds;
}

static inline void clock_run(WireClock *clock) {
    if (!clock->is_running)
        clock_switch(clock, true);
}

/* Returns the clock if it was running, for clock_unpause. */
static inline WireClock *clock_pause(WireClock *clock) {
    if (!clock->is_running)
        return NULL;
    clock_switch(clock, false);
    return clock;
}

static inline void clock_unpause(WireClock *const *paused) {
    if (*paused)
        clock_run(*paused);
}

/* What frames are timed by. It never goes back. */
static inline uint64_t clock_read_net(WireClock *clock) {
    uint64_t gross = clock_read(clock);
    if (gross > clock->last_shown + clock->overhead)
        clock->last_shown = gross - clock->overhead;
    return clock->last_shown;
}

/* One short hook in so many is timed, and stands for the others too. The number is prime, so that
 * it does not keep step with a loop. A hook that takes longer than the limit was interrupted. */
enum { CLOCK_HOOKS_A_SAMPLE = 31, CLOCK_LONGEST_HOOK_NANOSECONDS = 5000 };

typedef struct {
    WireClock *clock; /* NULL if this hook is not timed */
    uint64_t start;
} ClockSample;

static inline ClockSample clock_begin_sample(WireClock *clock) {
    ClockSample sample = {NULL, 0};
    if (clock->is_running && clock->hooks_to_skip-- == 0) {
        clock->hooks_to_skip = CLOCK_HOOKS_A_SAMPLE - 1;
        sample.clock = clock;
        sample.start = clock_read(clock);
    }
    return sample;
}

static inline void clock_end_sample(const ClockSample *sample) {
    if (!sample->clock)
        return;
    uint64_t length = clock_read(sample->clock) - sample->start;
    sample->clock->overhead +=
        length < CLOCK_LONGEST_HOOK_NANOSECONDS ? length * CLOCK_HOOKS_A_SAMPLE : length;
}

/* The rest of the scope is irstep's own time, and too short to be worth stopping the clock for.
 * Such scopes must not nest. */
#define CLOCK_SAMPLED(control)                                                                     \
    __attribute__((cleanup(clock_end_sample), unused)) const ClockSample clock_sample =            \
        clock_begin_sample(&(control)->clock)

/* The rest of the scope is irstep's own time. */
#define CLOCK_PAUSED(control)                                                                      \
    __attribute__((cleanup(clock_unpause), unused)) WireClock *const paused_clock =                \
        clock_pause(&(control)->clock)

#endif
