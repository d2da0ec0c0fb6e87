/* trees.c - the call trees of a few telling ranks. */
#include "merge/analysis/pass.h"

#define TREES_MAX 32

static int choose_first(struct ranklist *chosen, const struct ranklist *ranks)
{
    if (ranks->ranges.count == 0 || ranklist_count(chosen) >= TREES_MAX)
        return 0;
    return ranklist_add(chosen, ranks->ranges.items[0].first,
                        ranks->ranges.items[0].first);
}

int trees_choose(const struct job *job, struct ranklist *ranks)
{
    const struct job_rank *busiest = job->ranks.items;
    int status = 0;

    if (job->calls.count <= 1 || !busiest)
        return 0;
    ARRAY_EACH (row, &job->ranks) {
        if (job->ranks.count <= TREES_MAX)
            status |= ranklist_add(ranks, row->rank, row->rank);
        if (row->useful_s > busiest->useful_s)
            busiest = row;
    }
    status |= ranklist_add(ranks, busiest->rank, busiest->rank);
    ARRAY_EACH (finding, &job->findings)
        status |= choose_first(ranks, &finding->ranks);
    ARRAY_EACH (group, &job->groups)
        status |= choose_first(ranks, &group->ranks);
    return status;
}

static int by_call(const void *a, const void *b)
{
    return ORDER(((const struct call_share *)a)->call,
                 ((const struct call_share *)b)->call);
}

static void fold_shares(struct job_rank_tree *tree)
{
    struct call_share *kept = tree->shares.items;

    SORT(&tree->shares, by_call);
    ARRAY_EACH (share, &tree->shares)
        if (share->call != kept->call) {
            *++kept = *share;
        } else if (share != kept) {
            kept->self += share->self;
            kept->self_off_cpu += share->self_off_cpu;
        }
    if (kept)
        tree->shares.count = (size_t)(kept - tree->shares.items) + 1;
}

int trees_add(const struct pass *pass, const struct rank *rank)
{
    struct job_rank_tree *tree;

    if (rank->sampling.samples.count == 0)
        return 0;
    tree = JOB_PUSH(job_rank_tree, &pass->job->rank_trees);
    if (!tree)
        return -1;
    tree->rank = rank->rank;
    ARRAY_EACH (sample, &rank->sampling.samples) {
        struct call_share *share;

        if (!pass_wants(pass, sample) || sample->weight == 0)
            continue;
        share = ARRAY_PUSH(&tree->shares);
        if (!share)
            return -1;
        share->call = pass->job_calls[pass->outline.leaves[sample->path]];
        share->self = (double)sample->weight * pass->scale;
        share->self_off_cpu = sample->state == SAMPLE_OFF_CPU ? share->self : 0;
    }
    fold_shares(tree);
    return 0;
}
