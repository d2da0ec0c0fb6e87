/* crew.h - one rank's threads: the part that each plays, and its samples. */
#ifndef HPCPROF_CREW_H
#define HPCPROF_CREW_H

#include "common/model/rank.h"
#include "merge/analysis/reading.h"

enum role {
    ROLE_MAIN,
    ROLE_WORKER,
    /* A library's own thread that hardly runs or serves MPI alone, or a thread
     * or process that only sleeps while others work. */
    ROLE_HELPER,
};

/* Times are sums of the weights of time samples. */
struct member {
    enum role role;
    double cpu_ns;
    double sleep_ns;
    double mpi_cpu_ns;
    double mpi_sleep_ns;
    double mpi_edge_ns; /* the part of those two in MPI_Init and MPI_Finalize */
    double idle_cpu_ns; /* in OpenMP barriers */
    double idle_sleep_ns;
    double child_ns;
    double device_ns;
    double stalled_ns;
    double awaiting_ns; /* asleep until another thread wakes it */
    /* A main thread that has handed the work to others, whose samples stand
     * for the time that it awaits them.
     */
    bool delegates;
    bool in_program;
    bool runs_openmp; /* whether or not it ever idles there */
    bool calls_mpi;   /* rather than only using its libraries, as mpirun does */
};

/* Zeroed is empty. It can be read into again and again. */
struct crew {
    /* One per thread of the rank, and a last for samples that name none. */
    ARRAY(struct member) members;
    uint32_t lead; /* the member that stands for the rank */
    bool has_children;
    double unsampled_ns; /* CPU time of any member that has no stack */
};

/* -1 if memory ran out. */
int crew_read(struct crew *crew, const struct rank *rank,
              const struct reading *readings);
void crew_clear(struct crew *crew);

/* Whether a sample belongs in the rank's time. The sleep of helpers does not,
 * nor does waiting for a child or a delegate, as it would dilute every share.
 */
bool crew_counts(const struct crew *crew, const struct sample *sample,
                 const struct reading *readings);

/* Whether a sleep holds up the rank: the leading thread's does, and the stalls
 * of those that it waits for. Other threads sleep for lack of work.
 */
bool crew_is_delayed(const struct crew *crew, const struct sample *sample,
                     const struct reading *readings);

/* A sample's activity: its path's, or MPI where the wrappers say so. */
static inline enum activity sample_activity(const struct sample *sample,
                                            const struct reading *readings)
{
    return sample->tag & TAG_INSIDE ? ACTIVITY_MPI
                                    : readings[sample->path].activity;
}

#endif
