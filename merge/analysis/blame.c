/* blame.c - the waiting of one kind at one site: who waited, and for whom. */
#include "merge/analysis/blame.h"

#include "merge/analysis/tally.h"

/* Against the largest part. */
#define SLIGHT_WAITER_SHARE 0.05
#define SLIGHT_CAUSE_SHARE 0.2

static int by_rank(const void *a, const void *b)
{
    return ORDER(((const struct stake *)a)->rank,
                 ((const struct stake *)b)->rank);
}

static void fold(struct stakes *stakes)
{
    struct stake *list = stakes->list.items;
    size_t kept = 0;

    SORT(&stakes->list, by_rank);
    for (size_t i = 0; i < stakes->list.count; i++)
        if (kept > 0 && list[kept - 1].rank == list[i].rank)
            list[kept - 1].wait_s += list[i].wait_s;
        else
            list[kept++] = list[i];
    stakes->list.count = kept;
    stakes->folded = kept;
}

static int add_stake(struct stakes *stakes, uint32_t rank, double wait_s)
{
    size_t count = stakes->list.count;
    struct stake *stake = count ? &stakes->list.items[count - 1] : NULL;

    if (!stake || stake->rank != rank) {
        if (count > 4 * stakes->folded + 4096)
            fold(stakes);
        stake = ARRAY_PUSH(&stakes->list);
        if (!stake)
            return -1;
        stake->rank = rank;
    }
    stake->wait_s += (float)wait_s;
    return 0;
}

int blame_add(struct blame *blame, uint32_t waiter, int32_t cause,
              double wait_s, double variance)
{
    blame->wait_s += wait_s;
    blame->variance += variance;
    if (cause >= 0 && (uint32_t)cause <= RANK_MAX &&
        add_stake(&blame->causes, (uint32_t)cause, wait_s) < 0)
        return -1;
    return add_stake(&blame->waiters, waiter, wait_s);
}

static int list_ranks(struct stakes *stakes, double slight_share,
                      struct ranklist *ranks)
{
    double largest_s = 0;

    fold(stakes);
    ARRAY_EACH (stake, &stakes->list)
        largest_s = fmax(largest_s, stake->wait_s);
    ARRAY_EACH (stake, &stakes->list)
        if (stake->wait_s >= slight_share * largest_s &&
            ranklist_add(ranks, stake->rank, stake->rank) < 0)
            return -1;
    return 0;
}

int blame_settle(struct blame *blame, struct job_wait *row)
{
    row->wait_s = blame->wait_s;
    row->error_s = sqrt(blame->variance);
    if (list_ranks(&blame->waiters, SLIGHT_WAITER_SHARE, &row->waiters) < 0)
        return -1;
    return list_ranks(&blame->causes, SLIGHT_CAUSE_SHARE, &row->causes);
}

void blame_clear(struct blame *blame)
{
    ARRAY_CLEAR(&blame->waiters.list);
    ARRAY_CLEAR(&blame->causes.list);
}
