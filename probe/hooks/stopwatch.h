/* Times attempts. There are several for each op, and most take less than a look at the clock. */
#ifndef PROBE_HOOKS_STOPWATCH_H
#define PROBE_HOOKS_STOPWATCH_H

#include <chrono>
#include <cstdint>

namespace irstep {

class Stopwatch {
  public:
    void start() { started = ticks(); }

    uint64_t nanoseconds() const {
        uint64_t now = ticks();
        /* The rate is taken anew each time the process's age has doubled. */
        if (now - firstTicks > 2 * measuredTicks) {
            measuredTicks = now - firstTicks;
            rate = static_cast<double>(clock() - firstClock) / static_cast<double>(measuredTicks);
        }
        return now > started ? static_cast<uint64_t>(static_cast<double>(now - started) * rate) : 0;
    }

  private:
    static uint64_t clock() {
        return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch())
            .count();
    }

    static uint64_t ticks() {
#ifdef __x86_64__
        return __builtin_ia32_rdtsc();
#else
        return clock();
#endif
    }

    static inline const uint64_t firstClock = clock(), firstTicks = ticks();
    static inline uint64_t measuredTicks = 0;
    static inline double rate = 1;
    uint64_t started = 0;
};

} // namespace irstep

#endif
