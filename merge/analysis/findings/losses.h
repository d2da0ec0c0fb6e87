/* losses.h - the job's wasted time, split by what would cure it. */
#ifndef HPCPROF_FINDINGS_LOSSES_H
#define HPCPROF_FINDINGS_LOSSES_H

#include "merge/analysis/findings/inquiry.h"

/* The ranks that run one program. Times are useful times. */
struct cohort {
    const char *program;
    size_t count;
    double mean_s;
    double max_s;
    double noise_s; /* how far sampling alone would lift 'max_s' */
};

/* In rank-seconds. A detector that explains a part moves it elsewhere. */
struct losses {
    ARRAY(struct cohort) cohorts;
    double max_s;      /* the largest useful time of all */
    double coupling_s; /* programs waiting for the slowest program */
    double shifting_s; /* waiting that no finding has claimed yet */
    double wait_error_s;
    double transfer_s;
    double unjudged_s;      /* MPI time that may be either */
    double file_s;          /* in MPI-IO */
    double induced_s;       /* waiting for ranks that had no core */
    struct ranklist blamed; /* for being slow throughout */
    double blamed_s;
};

/* Also sets each rank's cohort, useful_s and lost_s. */
void losses_measure(struct inquiry *inquiry, struct losses *losses);
void losses_clear(struct losses *losses);

/* Take a loss that has been explained out of the MPI time, waiting first. */
void losses_claim(struct losses *losses, double cost_s);

/* The share of the time that ranks wanted a core in which they had none. */
double starved_share(const struct inquiry *inquiry);

bool site_is_file_io(const struct job_site *site);

#endif
