/* verdict.c - the story of a comparison, in a few sentences. */
#include <math.h>
#include <string.h>

#include "merge/report/compare/compare.h"
#include "merge/report/words/quantity.h"

/* Noise is only an allowance, so it must not hide a difference of this size. */
#define DOUBTFUL_SHARE 0.05

static bool is_in_doubt(const struct change *wall)
{
    return fabs(wall->b / wall->a - 1) >= DOUBTFUL_SHARE;
}

static const char *from_to(struct pool *pool, const struct change *change,
                           const char *unit)
{
    return pool_printf(
        pool, "%s from %s to %s", change->b > change->a ? "rose" : "fell",
        quantity_in(pool, change->a, unit), quantity_in(pool, change->b, unit));
}

static const char *speed(struct pool *pool, const struct diff *diff)
{
    const struct change *wall = &diff->measures[MEASURE_WALL];

    if (!isfinite(diff->speedup))
        return "";
    if (diff->scaling)
        return pool_printf(
            pool,
            "B has %.3g times the ranks of A and is %.2f times as fast: "
            "%s of perfect scaling, if the problem is the same.",
            (double)diff->b->launch.size / diff->a->launch.size, diff->speedup,
            quantity_share(pool, diff->scaling_efficiency));
    if (!change_is_real(wall) && !is_in_doubt(wall))
        return "B takes about as long as A.";
    return pool_printf(pool, "B takes %s %s time than A%s.",
                       quantity_share(pool, fabs(wall->b / wall->a - 1)),
                       wall->b < wall->a ? "less" : "more",
                       change_is_real(wall)
                           ? ""
                           : ", which one run of each cannot tell from noise");
}

/* The factor of parallel efficiency that moved the most. */
static const char *efficiency(struct pool *pool, const struct diff *diff)
{
    const struct change *balance = &diff->measures[MEASURE_LOAD_BALANCE];
    const struct change *communication = &diff->measures[MEASURE_COMMUNICATION];

    if (change_is_real(communication) &&
        fabs(communication->b - communication->a) >
            fabs(balance->b - balance->a))
        return pool_printf(pool, "Communication efficiency %s.",
                           from_to(pool, communication, "share"));
    if (change_is_real(balance))
        return pool_printf(pool, "Load balance %s.",
                           from_to(pool, balance, "share"));
    return "";
}

static const struct diff_item *first_changed(const struct diff *diff,
                                             const struct diff_items *items)
{
    ARRAY_EACH (item, &items->list)
        if (diff_item_changed(diff, item))
            return item;
    return NULL;
}

static const char *function_change(struct pool *pool, const struct diff *diff)
{
    const struct diff_item *item = first_changed(diff, &diff->functions);

    if (!item)
        return "";
    if (change_is_real(&item->mean))
        return pool_printf(pool, "%s %s per rank.", item->name,
                           from_to(pool, &item->mean, compare_unit(diff)));
    return pool_printf(pool, "In the busiest rank, %s %s.", item->name,
                       from_to(pool, &item->max, compare_unit(diff)));
}

static const char *failure_to_scale(struct pool *pool, const struct diff *diff,
                                    const struct diff_items *items,
                                    const char *unit)
{
    const struct diff_item *item = first_changed(diff, items);
    bool more_ranks = diff->b->launch.size > diff->a->launch.size;

    /* The items are ordered by growth from A to B. */
    ARRAY_EACH (later, &items->list)
        if (!more_ranks && diff_item_changed(diff, later))
            item = later;
    if (!item || (item->sum.b > item->sum.a) != more_ranks)
        return "";
    return pool_printf(pool, "%s%s%s does not scale: over all ranks it %s.",
                       item->name, item->caller ? " in " : "",
                       item->caller ? item->caller : "",
                       from_to(pool, &item->sum, unit));
}

static const char *story(struct pool *pool, const struct diff *diff)
{
    const char *text;

    if (!diff->changed && !diff->scaling)
        return is_in_doubt(&diff->measures[MEASURE_WALL])
                   ? pool_printf(pool, "No clear change: %s", speed(pool, diff))
                   : "No change: every difference is within noise.";
    text = pool_join(pool, speed(pool, diff), " ", efficiency(pool, diff));
    if (!diff->scaling)
        return pool_join(pool, text, " ", function_change(pool, diff));
    text = pool_join(
        pool, text, " ",
        failure_to_scale(pool, diff, &diff->functions, compare_unit(diff)));
    return pool_join(pool, text, " ",
                     failure_to_scale(pool, diff, &diff->sites, "s"));
}

/* A job that crashed halfway is no faster for it. */
static const char *caveat(struct pool *pool, const char *side,
                          const struct job *job)
{
    if (!job->state || strcmp(job->state, "finished") == 0)
        return "";
    return pool_printf(
        pool, "%s %s, so its figures may be of part of the work.", side,
        strcmp(job->state, "running") == 0  ? "is still running"
        : strcmp(job->state, "failed") == 0 ? "failed"
                                            : "was interrupted");
}

const char *compare_verdict(struct pool *pool, const struct diff *diff)
{
    const char *caveats = pool_join(pool, caveat(pool, "A", diff->a), " ",
                                    caveat(pool, "B", diff->b));

    return pool_join(pool, caveats, " ", story(pool, diff));
}
