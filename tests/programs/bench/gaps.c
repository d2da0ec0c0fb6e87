/* gaps.c - the share of its time that a busy thread loses to interruptions.
 *
 * It reads the clock in a loop, 20 frames deep. A gap longer than a read is an
 * interrupt or a signal handler, but for the time that other processes had the
 * CPU. It prints the median share among short stretches, of its first 3 s and
 * of its last.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/clock.h"

#define STRETCHES 55
#define COMPARED 15
#define STRETCH_NS (200 * NS_PER_MS)
#define DEPTH 20

static volatile int depth_left;

static __attribute__((noinline)) double lost_share(int depth)
{
    int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t start_ns = clock_now_ns();
    int64_t last_ns = start_ns;
    int64_t lost_ns = 0;

    if (depth > 0) {
        double share = lost_share(depth - 1);

        depth_left = depth; /* so that the call is no tail call */
        return share;
    }
    while (last_ns - start_ns < STRETCH_NS) {
        int64_t gap_ns = clock_now_ns() - last_ns;

        if (gap_ns > NS_PER_US / 2)
            lost_ns += gap_ns;
        last_ns += gap_ns;
    }
    cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
    lost_ns -= last_ns - start_ns - cpu_ns;
    return (double)lost_ns / (double)(last_ns - start_ns);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) -
           (*(const double *)a < *(const double *)b);
}

static double median(double shares[COMPARED])
{
    qsort(shares, COMPARED, sizeof(*shares), ascending);
    return shares[COMPARED / 2];
}

int main(void)
{
    double shares[STRETCHES];

    for (int i = 0; i < STRETCHES; i++)
        shares[i] = lost_share(DEPTH);
    printf("{\"early\": %.6f, \"late\": %.6f}\n", median(shares),
           median(shares + STRETCHES - COMPARED));
    return 0;
}
