/* clock.h - the node's clocks in nanoseconds. Safe in a signal handler. */
#ifndef HPCPROF_CLOCK_H
#define HPCPROF_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_US INT64_C(1000)
#define NS_PER_MS INT64_C(1000000)
#define NS_PER_S INT64_C(1000000000)

static inline int64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};

    clock_gettime(clock, &now);
    return now.tv_sec * NS_PER_S + now.tv_nsec;
}

/* Every instant in a profile is on this clock, unless its name says "unix". */
static inline int64_t clock_now_ns(void)
{
    return clock_read_ns(CLOCK_MONOTONIC);
}

/* For a period that cannot vary: 3.8% more, which is in step with no loop that
 * is paced by a round time.
 */
static inline int64_t clock_off_beat_ns(int64_t period_ns)
{
    return period_ns + period_ns * 382 / 10000;
}

static inline struct timespec clock_timespec(int64_t ns)
{
    return (struct timespec){.tv_sec = ns / NS_PER_S, .tv_nsec = ns % NS_PER_S};
}

#endif
