/* blame.h - the waiting of one kind at one site: who waited, and for whom. */
#ifndef HPCPROF_BLAME_H
#define HPCPROF_BLAME_H

#include "merge/analysis/job.h"

struct stake {
    uint32_t rank;
    float wait_s;
};

struct stakes {
    ARRAY(struct stake) list;
    size_t folded; /* its length when each rank was last in it only once */
};

/* Zeroed is empty. */
struct blame {
    struct stakes waiters;
    struct stakes causes;
    double wait_s;
    double variance; /* NAN if any error is unknown */
};

/* 'cause' may be NO_RANK. These fail only for lack of memory. */
int blame_add(struct blame *blame, uint32_t waiter, int32_t cause,
              double wait_s, double variance);

/* Fill in all but the site and kind. Ranks with a slight part are left out. */
int blame_settle(struct blame *blame, struct job_wait *row);
void blame_clear(struct blame *blame);

#endif
