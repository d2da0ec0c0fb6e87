/* work.h - work of a known CPU time, in the function that asks for it. */
#ifndef HPCPROF_TESTS_FINDINGS_WORK_H
#define HPCPROF_TESTS_FINDINGS_WORK_H

#include "common/base/clock.h"

#define NOINLINE __attribute__((noinline))

/* A macro, so that the samples fall in the caller and not in a helper. */
#define WORK_US(microseconds)                                                  \
    do {                                                                       \
        int64_t work_end_ns =                                                  \
            clock_read_ns(CLOCK_THREAD_CPUTIME_ID) + (microseconds)*NS_PER_US; \
                                                                               \
        while (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) < work_end_ns)           \
            for (volatile int work_turn = 0; work_turn < 20000; work_turn++)   \
                continue;                                                      \
    } while (0)

#endif
