/* gaps.c - the share of its time that a busy thread loses to interruptions.
 *
 * It reads the clock in a loop, 20 frames deep. A gap longer than a read is an
 * interrupt or a signal handler; a far longer one is another process, and is
 * left out. It prints the median share among short stretches.
 */
#include <stdio.h>
#include <stdlib.h>

#include "common/base/clock.h"

#define STRETCHES 15
#define STRETCH_NS (200 * NS_PER_MS)
#define DEPTH 20

static volatile int depth_left;

static __attribute__((noinline)) double lost_share(int depth)
{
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

        if (gap_ns > NS_PER_US / 2 && gap_ns < 300 * NS_PER_US)
            lost_ns += gap_ns;
        last_ns += gap_ns;
    }
    return (double)lost_ns / (double)(last_ns - start_ns);
}

static int ascending(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) -
           (*(const double *)a < *(const double *)b);
}

int main(void)
{
    double shares[STRETCHES];

    for (int i = 0; i < STRETCHES; i++)
        shares[i] = lost_share(DEPTH);
    qsort(shares, STRETCHES, sizeof(*shares), ascending);
    printf("{\"lost\": %.6f}\n", shares[STRETCHES / 2]);
    return 0;
}
