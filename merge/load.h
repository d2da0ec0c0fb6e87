/* load.h - from a directory, in whatever state a job left it, to tables. */
#ifndef HPCPROF_MERGE_LOAD_H
#define HPCPROF_MERGE_LOAD_H

#include "merge/analysis/job.h"

struct job_query {
    const struct ranklist *ranks; /* NULL for all */
    const char *event;            /* NULL for time */
    /* Leave out the tables that grow with the ranks and that the summary does
     * not need: job.ranks but for 64 or fewer, links and threads.
     */
    bool brief;
    /* Optional; called now and then with a share of the work from 0 to 1. */
    void (*progress)(double done);
};

/* Read a result, its journals if it has no profile yet, or the newest in a
 * folder of results. Writes nothing. The caller owns the job.
 */
struct job *job_load(const char *directory, const struct job_query *query,
                     struct error *err);

#endif
