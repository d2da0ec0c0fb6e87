/* facts.h - the little that findings keep of every rank. */
#ifndef HPCPROF_FINDINGS_FACTS_H
#define HPCPROF_FINDINGS_FACTS_H

#include "merge/analysis/findings/frames.h"
#include "merge/analysis/job.h"

#define KEPT_COMMUNICATORS 8

/* The MPI call that a rank was last seen in. */
struct open_call {
    char name[32]; /* empty if there is none */
    uint32_t path; /* its caller */
    int64_t peer;  /* negative unless it waits for one rank */
    uint64_t collective;
    double age_s;
    double usual_s; /* the mean of the site's earlier calls */
};

struct facts {
    uint32_t rank;

    /* These are set once the tables are whole. */
    const struct job_rank *row;
    uint32_t cohort; /* the ranks that run its program */
    double useful_s; /* NAN if it cannot be compared */
    double lost_s;   /* the part of that spent without a core */

    /* Sampled time in the window. Zero without samples. */
    double work_s;    /* outside MPI and barriers, asleep or not */
    double cpu_s;     /* all of it that was on a core */
    double mpi_cpu_s; /* the part of that in MPI */
    double io_s;
    double paging_s; /* asleep where no system call is made */
    double period_s;

    /* The threads that meet in OpenMP barriers, if any do. */
    uint32_t team;
    uint32_t busiest_thread;
    double idle_s; /* their mean, while the rank was outside MPI */

    uint32_t busy_threads; /* at least 1 */
    double starved_s;      /* without a core, the mean of those threads */
    double clock_hz;       /* NAN without hardware counters */
    double io_bytes;       /* NAN if they were not counted */
    double io_calls;

    /* The longest stretch of the timeline without an MPI call. */
    double stall_s;
    double stall_at_s; /* since the rank started */

    /* Of its costliest wait: the rank waited for, and the first cause. */
    int32_t peer;
    int32_t cause;

    double mpi_calls;
    double sent_bytes;
    int64_t swap_bytes;
    int64_t major_faults;
    double growth_bytes; /* steady, over the second half of the run */

    bool uses_mpi; /* MPI_Init was seen to return */
    bool finalizing;
    bool has_children;
    double paused_s; /* by MPI_Pcontrol */
    bool aborted;
    int32_t abort_code;
    struct open_call open;
    uint64_t communicators[KEPT_COMMUNICATORS]; /* the first that it is in */
    size_t communicator_count;                  /* of all */
    struct ending end;
    uint32_t last_path;
    double last_path_age_s;

    /* Seconds on the wall clock of the lowest rank. */
    double started_at_s;
    double ended_at_s; /* or last observed */
    double crashed_at_s;
    double told_at_s;
    double due_at_s; /* of the snapshot after the last */
};

/* 'frames' must have met the rank. */
void facts_gather(struct facts *facts, const struct rank *rank,
                  const struct frames *frames);

#endif
