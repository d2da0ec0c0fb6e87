/* spin.c - telling a polling loop that lost its core from one that did work. */
#include "plugins/mpi/recorder/spin.h"

#include "common/base/clock.h"

/* What an interrupt or a change of task charges to the thread. */
#define INTERRUPTION_NS 20e3

void spin_mark(struct spin *spin)
{
    spin->idle_ns = clock_now_ns() - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

bool spin_was_interrupted(struct spin *spin, double gap_ns)
{
    int64_t idle_before_ns = spin->idle_ns;

    if (gap_ns < INTERRUPTION_NS)
        return true;
    spin_mark(spin);
    return gap_ns - (double)(spin->idle_ns - idle_before_ns) <
           INTERRUPTION_NS + gap_ns / 16;
}
