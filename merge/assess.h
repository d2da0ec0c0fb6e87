/* assess.h - from a surveyed pile to tables and findings. */
#ifndef HPCPROF_MERGE_ASSESS_H
#define HPCPROF_MERGE_ASSESS_H

#include "merge/load.h"
#include "merge/pile.h"

/* 'copy', unless NULL, gets all ranks as a result's blocks. The caller owns the
 * job. A pile can be assessed only once.
 */
struct job *assess(struct pile *pile, const struct job_query *query,
                   bool running, FILE *copy, struct error *err);

#endif
