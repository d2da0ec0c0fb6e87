/* gaps.c - the share of its time that a busy thread loses to interruptions.
 *
 * It reads the clock in a loop, 20 frames deep. A gap longer than a read is an
 * interrupt or a signal handler, but for the time that other processes had the
 * CPU. It prints the median share among short stretches, of its first 3 s and
 * of its last. Between those stretches are others with signals blocked, and the
 * difference tells what handlers take, free of the machine's changing speed.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/clock.h"

#define STRETCHES 92
#define COMPARED 25
#define STRETCH_NS (60 * NS_PER_MS) /* a whole number of kernel ticks */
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

/* Past libc, so that no preloaded wrapper can keep its signal. */
static void set_mask(uint64_t mask)
{
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof(mask));
}

int main(void)
{
    double lost[STRETCHES];
    double to_signals[STRETCHES];
    const int late = STRETCHES - COMPARED;

    for (int i = 0; i < STRETCHES; i++) {
        lost[i] = lost_share(DEPTH);
        set_mask(UINT64_MAX);
        to_signals[i] = lost[i] - lost_share(DEPTH);
        set_mask(0);
    }
    printf("{\"lost\": {\"early\": %.6f, \"late\": %.6f}, "
           "\"to_signals\": {\"early\": %.6f, \"late\": %.6f}}\n",
           median(lost), median(lost + late), median(to_signals),
           median(to_signals + late));
    return 0;
}
