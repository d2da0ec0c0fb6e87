/* diff.c - what changed between two jobs, and whether it is more than noise. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "merge/analysis/diff/diff.h"

/* One run of each job cannot tell how much runs vary, so these are allowances
 * for what equal runs do on a busy machine.
 */
#define RUN_TO_RUN_SHARE 0.10
#define START_UP_S 0.05
#define SMALLEST_SHARE 0.01 /* of a rank's time */
#define SMALLEST_BYTES 4e6
#define STANDARD_ERRORS 3

/* What one job's figures are judged against. */
struct scale {
    double ranks;
    double sampled_ranks;
    double rank_whole; /* all functions' own time or events, in one rank */
    double period;     /* what one sample weighs; NAN without samples */
};

struct comparison {
    struct diff *diff;
    struct scale a;
    struct scale b;
    double drift; /* the share by which any time may differ */
    double wall_s;
};

bool change_is_real(const struct change *change)
{
    return fabs(change->b - change->a) > change->noise;
}

bool diff_item_changed(const struct diff *diff, const struct diff_item *item)
{
    if (diff->scaling)
        return change_is_real(&item->sum);
    return change_is_real(&item->mean) || change_is_real(&item->max);
}

static struct scale scale_of(const struct job *job)
{
    struct scale scale = {
        .ranks = fmax(1, (double)job->launch.size -
                             (double)ranklist_count(&job->missing)),
        .sampled_ranks = NAN,
        .period = NAN};

    if (job->calls.count && job->trust.samples > 0) {
        const struct spread *whole = &job->calls.items[0].total;

        scale.rank_whole = whole->mean;
        scale.sampled_ranks = whole->sum / whole->mean;
        scale.period = whole->sum / (double)job->trust.samples;
    }
    return scale;
}

static double larger(const struct change *change)
{
    return fmax(change->a, change->b);
}

static double measure_noise(const struct comparison *comparison,
                            enum measure measure)
{
    const char *unit = measure_names[measure].unit;
    double size = larger(&comparison->diff->measures[measure]);

    /* Time in MPI is a difference between ranks, so it varies as they do. */
    if (measure == MEASURE_MPI || measure == MEASURE_WAIT)
        return comparison->drift * (size + comparison->wall_s / 2) + START_UP_S;
    if (strcmp(unit, "s") == 0)
        return comparison->drift * size + START_UP_S;
    if (strcmp(unit, "share") == 0)
        return comparison->drift - RUN_TO_RUN_SHARE / 2 +
               START_UP_S / 5 / comparison->wall_s;
    if (strcmp(unit, "bytes") == 0)
        return RUN_TO_RUN_SHARE * size + SMALLEST_BYTES;
    /* A loss near the threshold of a finding comes and goes. */
    return measure == MEASURE_FINDINGS ? INFINITY : 0;
}

static int compare_names(const void *left, const void *right)
{
    const struct diff_item *a = left, *b = right;
    int order = strcmp(a->name, b->name);

    return order
               ? order
               : strcmp(a->caller ? a->caller : "", b->caller ? b->caller : "");
}

static void add_change(struct change *to, const struct change *from)
{
    to->a += from->a;
    to->b += from->b;
}

/* Match by name alone: modules get renamed and lines move between builds. */
static void join_namesakes(struct diff_items *items)
{
    struct diff_item *last = items->list.items;

    if (!items->list.count)
        return;
    qsort(last, items->list.count, sizeof(*last), compare_names);
    for (size_t i = 1; i < items->list.count; i++) {
        const struct diff_item *item = &items->list.items[i];

        if (compare_names(last, item) != 0) {
            *++last = *item;
            continue;
        }
        add_change(&last->mean, &item->mean);
        add_change(&last->max, &item->max);
        add_change(&last->sum, &item->sum);
        add_change(&last->wait, &item->wait);
        add_change(&last->calls, &item->calls);
    }
    items->list.count = last + 1 - items->list.items;
}

/* One job's half of a change. In the other job it is 'elsewhere' for now. */
static struct change half(bool in_b, double value, double elsewhere)
{
    return in_b ? (struct change){.a = elsewhere, .b = value}
                : (struct change){.a = value, .b = elsewhere};
}

static int add_functions(const struct comparison *comparison, bool in_b)
{
    struct diff *diff = comparison->diff;
    const struct job *job = in_b ? diff->b : diff->a;
    double none =
        isnan(in_b ? comparison->a.period : comparison->b.period) ? NAN : 0;
    const struct scale *scale = in_b ? &comparison->b : &comparison->a;
    bool has_sites =
        diff->a->sites.count && diff->b->sites.count && !job->event;

    ARRAY_EACH (function, &job->functions) {
        struct diff_item *item;

        /* The call sites tell MPI's time better than its innards do. */
        if (!(function->self.sum > 0) || !function->name ||
            (function->in_mpi && has_sites))
            continue;
        if (!(item = ARRAY_PUSH(&diff->functions.list)))
            return -1;
        item->name = function->name;
        item->mean = half(in_b, function->self.mean, none);
        item->max = half(in_b, function->self.max, none);
        /* Under --sample-ranks, self.sum covers only some of the ranks. */
        item->sum =
            half(in_b, function->self.sum * scale->ranks / scale->sampled_ranks,
                 none);
        item->wait = item->calls = half(in_b, NAN, NAN);
    }
    return 0;
}

static int add_sites(const struct comparison *comparison, bool in_b)
{
    struct diff *diff = comparison->diff;
    double ranks = in_b ? comparison->b.ranks : comparison->a.ranks;
    double none = (in_b ? diff->a : diff->b)->sites.count ? 0 : NAN;

    ARRAY_EACH (site, &(in_b ? diff->b : diff->a)->sites) {
        struct diff_item *item = ARRAY_PUSH(&diff->sites.list);

        if (!item)
            return -1;
        item->name = site->call ? site->call : "";
        item->caller = site->site.function;
        item->mean = half(in_b, site->time_s.sum / ranks, none);
        item->max = half(in_b, NAN, NAN);
        item->sum = half(in_b, site->time_s.sum, none);
        item->wait = half(in_b, site->wait_s / ranks, none);
        item->calls = half(in_b, (double)site->calls, none);
    }
    return 0;
}

/* Samples fall as a Poisson process. The change is a mean over 'ranks_a' and
 * 'ranks_b' ranks, of a whole that is at most 'whole'.
 */
static void set_sampled_noise(const struct comparison *comparison,
                              struct change *change, double ranks_a,
                              double ranks_b, double whole)
{
    double variance = change->a * comparison->a.period / ranks_a +
                      change->b * comparison->b.period / ranks_b;

    change->noise = hypot(STANDARD_ERRORS * sqrt(variance),
                          comparison->drift * larger(change)) +
                    SMALLEST_SHARE * whole;
}

static void set_noise(const struct comparison *comparison)
{
    const struct scale *a = &comparison->a, *b = &comparison->b;
    struct diff *diff = comparison->diff;
    double rank_whole = fmax(a->rank_whole, b->rank_whole);
    double job_s = fmax(diff->a->wall_s * a->ranks, diff->b->wall_s * b->ranks);
    double drift = comparison->drift;

    ARRAY_EACH (item, &diff->functions.list) {
        set_sampled_noise(comparison, &item->mean, a->sampled_ranks,
                          b->sampled_ranks, rank_whole);
        set_sampled_noise(comparison, &item->max, 1, 1, rank_whole);
        set_sampled_noise(
            comparison, &item->sum, a->sampled_ranks / a->ranks,
            b->sampled_ranks / b->ranks,
            fmax(a->rank_whole * a->ranks, b->rank_whole * b->ranks));
    }
    ARRAY_EACH (item, &diff->sites.list) {
        item->mean.noise =
            drift * (larger(&item->mean) + comparison->wall_s / 2);
        item->wait.noise =
            drift * (larger(&item->wait) + comparison->wall_s / 2);
        item->sum.noise = drift * (larger(&item->sum) + job_s / 2);
    }
}

static double size_of(const struct diff *diff, const struct diff_item *item)
{
    if (diff->scaling)
        return fmax(item->sum.b - item->sum.a, -INFINITY);
    return fmax(fmax(fabs(item->mean.b - item->mean.a),
                     fabs(item->max.b - item->max.a)),
                0);
}

static int compare_sizes(const void *left, const void *right, void *diff)
{
    double a = size_of(diff, left), b = size_of(diff, right);

    return a == b ? compare_names(left, right) : a > b ? -1 : 1;
}

static void rank_items(struct diff *diff, struct diff_items *items)
{
    if (items->list.count)
        qsort_r(items->list.items, items->list.count, sizeof(struct diff_item),
                compare_sizes, diff);
    ARRAY_EACH (item, &items->list)
        diff->changed |= diff_item_changed(diff, item);
}

int diff_compute(struct diff *diff, const struct job *a, const struct job *b)
{
    /* Ranks that had to share their cores vary by as much again. */
    struct comparison comparison = {
        .diff = diff,
        .a = scale_of(a),
        .b = scale_of(b),
        .drift =
            RUN_TO_RUN_SHARE +
            fmax(fmax(1 - a->trust.core_share, 1 - b->trust.core_share), 0),
        .wall_s = fmax(a->wall_s, b->wall_s)};

    *diff = (struct diff){.a = a,
                          .b = b,
                          .scaling = a->launch.size != b->launch.size,
                          .speedup = a->wall_s / b->wall_s};
    diff->scaling_efficiency = diff->speedup * a->launch.size / b->launch.size;
    for (enum measure i = 0; i < MEASURE_COUNT; i++) {
        diff->measures[i] =
            (struct change){.a = measure_of(a, i), .b = measure_of(b, i)};
        diff->measures[i].noise = measure_noise(&comparison, i);
        diff->changed |= change_is_real(&diff->measures[i]);
    }
    if (add_functions(&comparison, false) < 0 ||
        add_functions(&comparison, true) < 0 ||
        add_sites(&comparison, false) < 0 || add_sites(&comparison, true) < 0)
        return -1;
    join_namesakes(&diff->functions);
    join_namesakes(&diff->sites);
    set_noise(&comparison);
    rank_items(diff, &diff->functions);
    rank_items(diff, &diff->sites);
    return 0;
}

void diff_clear(struct diff *diff)
{
    ARRAY_CLEAR(&diff->functions.list);
    ARRAY_CLEAR(&diff->sites.list);
}
