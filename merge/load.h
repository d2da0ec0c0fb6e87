/* load.h - from a directory, in whatever state a job left it, to tables. */
#ifndef HPCPROF_MERGE_LOAD_H
#define HPCPROF_MERGE_LOAD_H

#include "merge/analysis/job.h"

struct job_query {
    const struct ranklist *ranks; /* NULL for all */
    const char *event;            /* NULL for time */
    /* With more than BRIEF_RANKS_MAX ranks, leave out job.ranks, links and
     * threads. A stored result then need not be read through.
     */
    bool brief;
    /* Optional; called now and then with a share of the work from 0 to 1. */
    void (*progress)(double done);
};

/* Read a result, its journals if it has no profile yet, or the newest in a
 * folder of results. Writes nothing. The caller owns the job.
 */
struct job *job_load(const char *named, const struct job_query *query,
                     struct error *err);

#endif
