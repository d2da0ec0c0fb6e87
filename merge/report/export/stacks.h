/* stacks.h - the call tree as the list of weighted stacks that viewers take. */
#ifndef HPCPROF_REPORT_STACKS_H
#define HPCPROF_REPORT_STACKS_H

#include "merge/analysis/job.h"

/* The frame that a sleeping stack ends in. */
#define OFF_CPU_FRAME "[off-cpu]"

struct weighted_stack {
    uint32_t call;             /* its index in job.calls */
    const uint32_t *functions; /* outermost first */
    size_t depth;
    bool asleep;
    int64_t weight; /* above 0: microseconds, or occurrences of job.event */
};

typedef void stack_visitor(const struct weighted_stack *stack, void *context);

/* Visit the stacks of one rank, or with NULL those of all ranks together, in
 * depth-first order. Returns -1 if memory ran out.
 */
int stacks_each(const struct job *job, const struct job_rank_tree *rank,
                stack_visitor *visit, void *context);

#endif
