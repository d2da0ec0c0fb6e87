/* spin.c - telling a polling loop that was idle from one that did work. */
#include "plugins/mpi/recorder/spin.h"

#include "common/base/clock.h"

/* What an interrupt or a change of task charges to the thread. */
#define INTERRUPTION_NS 20e3
/* The same after a long sleep, with cold caches. */
#define WAKING_NS 200e3

/* Shorter gaps than that are work if many come in quick succession. */
#define POLLS_PER_INTERRUPTION 8
#define MOST_RECENT_GAPS 8

void spin_mark(struct spin *spin)
{
    spin->excused_at = 0;
    spin->idle_ns = clock_now_ns() - clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

bool spin_was_idle(struct spin *spin, double gap_ns)
{
    int64_t idle_before_ns = spin->idle_ns;
    double busy_ns;

    spin_mark(spin);
    busy_ns = gap_ns - (double)(spin->idle_ns - idle_before_ns);
    /* In some virtual machines, a sleep costs 30 us of CPU time or more. */
    return busy_ns < INTERRUPTION_NS ||
           (busy_ns < gap_ns / 2 && busy_ns < WAKING_NS);
}

bool spin_was_interrupted(struct spin *spin, double gap_ns)
{
    bool soon = spin->polls - spin->excused_at < POLLS_PER_INTERRUPTION;

    if (gap_ns >= INTERRUPTION_NS)
        return spin_was_idle(spin, gap_ns);
    spin->recent_gaps = soon ? spin->recent_gaps + 1 : 0;
    spin->excused_at = spin->polls;
    return spin->recent_gaps < MOST_RECENT_GAPS;
}
