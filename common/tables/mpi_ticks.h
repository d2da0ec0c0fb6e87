/* mpi_ticks.h - the clock that times MPI calls. */
#ifndef HPCPROF_MPI_TICKS_H
#define HPCPROF_MPI_TICKS_H

#include <stdint.h>

#include "common/base/clock.h"

/* The CPU's counter where the kernel trusts it, and else nanoseconds. */
struct tick_clock {
    uint32_t is_counter;
    /* Tests give nodes that share one clock an offset and a drift. */
    int32_t drift_ppm;
    int64_t offset_ns;
};

static inline int64_t ticks_read(const struct tick_clock *clock)
{
    int64_t ns;

#if defined(__x86_64__)
    if (__builtin_expect(clock->is_counter, 1))
        return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (__builtin_expect(clock->is_counter, 1)) {
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ns));
        return ns;
    }
#endif
    ns = clock_now_ns();
    return ns + clock->offset_ns + ns / 1000 * clock->drift_ppm / 1000;
}

/* One instant on both clocks. */
struct tick_mark {
    int64_t ticks;
    int64_t ns;
};

/* Takes the tightest of a few tries, as the thread may lose its core in one. */
static inline struct tick_mark ticks_mark(const struct tick_clock *clock)
{
    struct tick_mark best = {0};
    int64_t least = INT64_MAX;

    for (int i = 0; i < 4; i++) {
        int64_t before = ticks_read(clock);
        int64_t ns = clock_now_ns();
        int64_t span = ticks_read(clock) - before;

        if (span < least) {
            least = span;
            best = (struct tick_mark){.ticks = before + span / 2, .ns = ns};
        }
    }
    return best;
}

/* The length of a tick, from two marks some microseconds apart or more. */
static inline double ticks_length_ns(const struct tick_clock *clock,
                                     struct tick_mark from, struct tick_mark to)
{
    if (!clock->is_counter || to.ticks <= from.ticks || to.ns <= from.ns)
        return 1;
    return ((double)to.ns - (double)from.ns) /
           ((double)to.ticks - (double)from.ticks);
}

#endif
