/* findings.h - from a job's tables and ranks to what is wrong, and why. */
#ifndef HPCPROF_FINDINGS_H
#define HPCPROF_FINDINGS_H

#include "merge/analysis/job.h"

/* The stored ranks behind a job's tables. They may not fit in memory. */
struct witness {
    const struct calltree *tree;
    /* For each of the tree's functions, its index in job.functions, or
     * UINT32_MAX if no selected rank refers to it.
     */
    const uint32_t *job_function;

    /* Call 'visit' on each of 'ranks' (NULL for all that are selected), in
     * rank order; stop and return -1 if it does. Each call reads the result
     * again, so a large job can afford only a few ranks.
     */
    int (*each_rank)(const struct witness *witness,
                     const struct ranklist *ranks,
                     int (*visit)(const struct rank *rank, void *context),
                     void *context);
    void *self;
};

struct findings;

/* All of these fail only for lack of memory, or if each_rank does. */
struct findings *findings_create(const struct calltree *tree);
void findings_destroy(struct findings *findings);

/* Called on each selected rank, in the one pass that builds the tables. */
int findings_add(struct findings *findings, const struct rank *rank);

/* Given whole tables, fill in job.findings, job.verdict, job.end_reason and
 * the cause_function of job.waits.
 */
int findings_conclude(struct findings *findings, struct job *job,
                      const struct witness *witness);

#endif
