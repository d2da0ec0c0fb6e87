/* play.h - a simulated MPI job, whose true waits are known.
 *
 * In each step every rank works, and then they communicate. The culprit works
 * three times as long as the others.
 */
#ifndef HPCPROF_TESTS_PLAY_H
#define HPCPROF_TESTS_PLAY_H

#include "merge/waits/waits.h"

#define PLAY_SITE 1
#define PLAY_ROTATING (-1)

enum plot {
    PLOT_ALLREDUCE,
    PLOT_BROADCAST, /* from rank 0 */
    PLOT_PIPELINE,  /* each receives from the rank below, and sends it on */
};

struct script {
    enum plot plot;
    uint32_t ranks;
    uint32_t ranks_per_node;
    uint32_t steps;
    uint32_t kept; /* about so many records per rank */
    int32_t culprit;
    double held_ns; /* the last rank is stopped so long in one collective */
    /* Node n's clock is n times this far off. */
    double offset_ns;
    double drift;
};

struct play {
    struct script script;
    struct rank *ranks;
    double *true_wait_ns;
    double length_ns;
};

struct play play_run(struct script script);
void play_clear(struct play *play);

/* Derive the waits of all ranks but 'absent', which may be NO_RANK. */
void play_solve(struct play *play, int32_t absent, bool backwards);

/* Of the job's waiting, the share that goes back to a rank. */
double play_blame(const struct play *play, int32_t rank);

#endif
