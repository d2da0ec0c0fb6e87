/* planted.h - spending time in named functions, and saying how much it was. */
#ifndef HPCPROF_TESTS_PLANTED_H
#define HPCPROF_TESTS_PLANTED_H

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* A function that keeps its name and its frame. */
#ifdef __clang__
#define FRAME __attribute__((noinline, unused))
#else
#define FRAME __attribute__((noipa, unused))
#endif
#define KEEP_FRAME() __asm__ volatile("" ::: "memory")
#define USE(pointer) __asm__ volatile("" : : "r"(pointer) : "memory")

#define CHECK(condition)                                                       \
    do {                                                                       \
        if (!(condition)) {                                                    \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition);    \
            exit(1);                                                           \
        }                                                                      \
    } while (0)

static inline double read_s(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static inline double cpu_s(void)
{
    return read_s(CLOCK_THREAD_CPUTIME_ID);
}

static inline double wall_s(void)
{
    return read_s(CLOCK_MONOTONIC);
}

/* Reading the CPU clock often makes the scheduler preempt between ticks, which
 * is not how programs behave.
 */
static FRAME void burn(double seconds)
{
    for (double end = cpu_s() + seconds; cpu_s() < end;)
        for (int i = 0; i < 1000000; i++)
            KEEP_FRAME();
}

/* Call a function, and print its name and the time that it took. */
#define TIMED(clock_s, function, ...)                                          \
    do {                                                                       \
        double start_s = clock_s();                                            \
                                                                               \
        function(__VA_ARGS__);                                                 \
        printf("%s %.6f\n", #function, clock_s() - start_s);                   \
    } while (0)

#endif
