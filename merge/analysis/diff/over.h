/* over.h - spreads over the ranks, until the job's tables hold them. */
#ifndef HPCPROF_OVER_H
#define HPCPROF_OVER_H
#include <math.h>

#include "merge/analysis/job.h"

struct over {
    struct spread wall_s, cpu_s, useful_s, mpi_s, wait_s, peak_rss_bytes;
};

static inline void over_add(struct spread *s, double v, uint32_t rank, size_t n)
{
    if (!(v >= 0))
        return;
    s->max_rank = v <= s->max ? s->max_rank : rank;
    s->min = fmin(s->min, v);
    s->max = fmax(s->max, v);
    s->sum = fmax(s->sum, 0) + v;
    s->mean = s->sum / n;
}

static inline const struct over *over_ranks(const struct job *job)
{
    static struct over o;
    struct spread none = {NAN, NAN, NAN, NAN, 0};
    size_t n = job->ranks.count;

    o = (struct over){none, none, none, none, none, none};
    ARRAY_EACH (r, &job->ranks) {
        over_add(&o.wall_s, r->wall_s, r->rank, n);
        over_add(&o.cpu_s, r->cpu_s, r->rank, n);
        over_add(&o.useful_s, r->useful_s, r->rank, n);
        over_add(&o.mpi_s, r->mpi_s, r->rank, n);
        over_add(&o.wait_s, r->wait_s, r->rank, n);
        over_add(&o.peak_rss_bytes, r->peak_rss_bytes, r->rank, n);
    }
    return &o;
}
#endif
