/* spin.h - telling a polling loop that lost its core from one that did work. */
#ifndef HPCPROF_MPI_SPIN_H
#define HPCPROF_MPI_SPIN_H

#include <stdbool.h>
#include <stdint.h>

/* After this many empty polls with no work between, a thread is spinning. */
#define SPIN_POLLS 64

struct spin {
    uint64_t polls;
    int64_t
        idle_ns; /* the wall clock less the thread's CPU time, at the mark */
};

/* Costs a system call. */
void spin_mark(struct spin *spin);

/* Whether a gap between a spinning thread's polls was none of its doing. */
bool spin_was_interrupted(struct spin *spin, double gap_ns);

#endif
