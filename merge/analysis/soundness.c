/* soundness.c - checking tables that were stored, and so cannot be trusted. */
#include "merge/analysis/job.h"

static bool ranks_are_sound(const struct ranklist *list)
{
    int64_t floor = 0;

    ARRAY_EACH (range, &list->ranges) {
        if (range->first < floor || range->last < range->first ||
            range->last > RANK_MAX)
            return false;
        floor = (int64_t)range->last + 2;
    }
    return true;
}

static bool has_ranks(const struct ranklist *list)
{
    return list->ranges.count > 0 && ranks_are_sound(list);
}

static bool stack_is_sound(const struct job *job, const struct stack *stack)
{
    ARRAY_EACH (frame, &stack->frames)
        if (frame->function >= job->functions.count)
            return false;
    return stack->frames.count <= CALLTREE_MAX_DEPTH + 1;
}

/* Depth-first: each call's parent is the call before it, or above that one. */
static bool calls_are_sound(const struct job *job)
{
    const struct job_call *calls = job->calls.items;

    if (job->calls.count == 0 || calls[0].parent || calls[0].depth)
        return false;
    for (uint32_t i = 1; i < job->calls.count; i++) {
        uint32_t above = i - 1;

        while (above > calls[i].parent)
            above = calls[above].parent;
        if (above != calls[i].parent ||
            calls[i].depth != calls[above].depth + 1 ||
            calls[i].depth > CALLTREE_MAX_DEPTH + 1 ||
            calls[i].function >= job->functions.count)
            return false;
    }
    return true;
}

static bool costs_are_sound(const struct job *job)
{
    bool sound = calls_are_sound(job);

    ARRAY_EACH (function, &job->functions) {
        sound &= function->name && function->module;
        ARRAY_EACH (line, &function->lines)
            sound &= line->file != NULL;
    }
    ARRAY_EACH (caller, &job->callers)
        sound &= caller->function < job->functions.count &&
                 caller->caller < job->functions.count;
    ARRAY_EACH (tree, &job->rank_trees)
        ARRAY_EACH (share, &tree->shares)
            sound &= share->call < job->calls.count;
    ARRAY_EACH (counter, &job->counters)
        sound &= counter->name && counter->unit;
    return sound;
}

static bool places_are_sound(const struct job *job)
{
    bool sound = job->nodes.count > 0 && job->groups.count <= GROUPS_MAX;

    ARRAY_EACH (node, &job->nodes)
        sound &= node->node.host && has_ranks(&node->ranks);
    ARRAY_EACH (group, &job->groups)
        sound &= has_ranks(&group->ranks);
    ARRAY_EACH (track, &job->tracks)
        sound &= has_ranks(&track->ranks) &&
                 track->bins.count == job->tracks.items[0].bins.count;
    ARRAY_EACH (stack, &job->stacks)
        sound &= has_ranks(&stack->ranks) && stack_is_sound(job, &stack->stack);
    return sound;
}

static bool conclusions_are_sound(const struct job *job)
{
    bool sound = job->state && job->mpi_source && job->verdict;

    ARRAY_EACH (site, &job->sites)
        sound &= site->call && stack_is_sound(job, &site->context);
    ARRAY_EACH (wait, &job->waits)
        sound &= wait->site < job->sites.count && wait->kind <= WAIT_FINALIZE &&
                 ranks_are_sound(&wait->waiters) &&
                 ranks_are_sound(&wait->causes);
    ARRAY_EACH (finding, &job->findings) {
        sound &= finding->kind && finding->text &&
                 ranks_are_sound(&finding->ranks) &&
                 stack_is_sound(job, &finding->stack);
        ARRAY_EACH (evidence, &finding->evidence)
            sound &= evidence->text != NULL;
    }
    ARRAY_EACH (warning, &job->warnings.list)
        sound &= warning->code && warning->text;
    return sound;
}

bool job_is_sound(const struct job *job)
{
    /* Only a brief job of all ranks, by time, is ever stored. */
    return job->ranks.count + job->links.count + job->threads.count == 0 &&
           job->selected.ranges.count == 0 && !job->event &&
           (job->trust.samples > 0 || job->trust.no_samples_why) &&
           ranks_are_sound(&job->missing) && costs_are_sound(job) &&
           places_are_sound(job) && conclusions_are_sound(job);
}
