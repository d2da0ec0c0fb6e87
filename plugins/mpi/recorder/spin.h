/* spin.h - telling a polling loop that slept or lost its core from one that
 * did work. */
#ifndef HPCPROF_MPI_SPIN_H
#define HPCPROF_MPI_SPIN_H

#include "plugins/mpi/plugin.h"

/* After this many empty polls with no work between, a thread is spinning. */
#define SPIN_POLLS 64

struct spin {
    uint64_t polls;
    uint64_t excused_at;  /* the value of 'polls' at its last long gap */
    bool is_marked;       /* at the end of the latest poll */
    uint32_t recent_gaps; /* long ones, each soon after the other */
    int64_t shortest;     /* in ticks, of its first polls */
    int64_t limit;        /* in ticks, of a gap that is not long */
    int64_t idle_ns;      /* at the mark, the clock less its CPU time */
};

/* Costs a system call. */
RARE void spin_mark(struct spin *spin);

/* Whether the thread was off the CPU for most of a gap since its mark. */
RARE bool spin_was_idle(struct spin *spin, double gap_ns);

/* Whether a gap between a spinning thread's polls was none of its doing. */
RARE bool spin_was_interrupted(struct spin *spin, double gap_ns);

#endif
