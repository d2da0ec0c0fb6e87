/* facts.h - the little that findings keep of every rank. */
#ifndef HPCPROF_FINDINGS_FACTS_H
#define HPCPROF_FINDINGS_FACTS_H

#include "merge/analysis/findings/frames.h"
#include "merge/analysis/job.h"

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
    const struct job_rank *row; /* set once the tables are whole */

    /* Sampled time outside MPI, in the window. Zero without samples. */
    double work_cpu_s;
    double work_asleep_s;
    double all_cpu_s; /* sampled in the window, in MPI or not */
    double io_s;
    double paging_s; /* asleep where no system call is made */
    double period_s;

    uint32_t busy_threads; /* at least 1 */
    double starved_s;      /* without a core, the mean of those threads */
    double clock_hz;       /* NAN without hardware counters */
    double sent_bytes;
    int64_t swap_bytes;
    int64_t major_faults;
    double growth_bytes; /* steady, over the second half of the run */

    bool uses_mpi; /* MPI_Init was seen to return */
    bool finalizing;
    bool aborted;
    int32_t abort_code;
    struct open_call open;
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

void facts_gather(struct facts *facts, const struct rank *rank,
                  struct frames *frames);

#endif
