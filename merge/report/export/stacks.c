/* stacks.c - the call tree as the list of weighted stacks that viewers take. */
#include <math.h>
#include <stdlib.h>

#include "merge/report/export/stacks.h"

struct walk {
    const struct job *job;
    uint32_t *functions; /* as long as job.calls, which no stack exceeds */
    stack_visitor *visit;
    void *context;
};

static void visit_call(const struct walk *walk, struct call_share share)
{
    const struct job *job = walk->job;
    double scale = job->event ? 1 : 1e6;
    int64_t asleep = llround(fmax(share.self_off_cpu, 0) * scale);
    uint32_t *end = walk->functions + job->calls.count, *start = end;
    struct weighted_stack stack = {
        .call = share.call,
        .weight = llround(fmax(share.self, 0) * scale) - asleep};

    if (share.call >= job->calls.count || (stack.weight <= 0 && asleep <= 0))
        return;
    for (uint32_t at = share.call; at; at = job->calls.items[at].parent)
        *--start = job->calls.items[at].function;
    if (start == end)
        *--start = UINT32_MAX;
    stack.functions = start;
    stack.depth = end - start;
    if (stack.weight > 0)
        walk->visit(&stack, walk->context);
    stack.asleep = true;
    stack.weight = asleep;
    if (stack.weight > 0)
        walk->visit(&stack, walk->context);
}

int stacks_each(const struct job *job, const struct job_rank_tree *rank,
                stack_visitor *visit, void *context)
{
    struct walk walk = {.job = job,
                        .functions =
                            calloc(job->calls.count + 1, sizeof(uint32_t)),
                        .visit = visit,
                        .context = context};

    if (!walk.functions)
        return -1;
    for (size_t i = 0; rank && i < rank->shares.count; i++)
        visit_call(&walk, rank->shares.items[i]);
    for (uint32_t i = 0; !rank && i < job->calls.count; i++)
        visit_call(&walk,
                   (struct call_share){.call = i,
                                       .self = job->calls.items[i].self,
                                       .self_off_cpu =
                                           job->calls.items[i].self_off_cpu});
    free(walk.functions);
    return 0;
}
