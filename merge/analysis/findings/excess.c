/* excess.c - the functions in which some samples outweigh others. */
#include "merge/analysis/findings/excess.h"

#include <math.h>
#include <stdlib.h>

/* An excess counts once it is this many standard errors above zero. */
#define SIGNIFICANCE 2.0

/* A function explains an excess if this share is in it alone, or the larger
 * share in it with its callees.
 */
#define SELF_SHARE 0.35
#define TOTAL_SHARE 0.6

struct function_sum {
    struct balance self;
    struct balance total;
    uint32_t best_path; /* with the most excess, among those that reach it */
    double best_s;
    size_t last_entry; /* 1 + its index; recursion counts once */
};

static void balance_add(struct balance *sum, const struct balance *part)
{
    sum->ours_s += part->ours_s;
    sum->theirs_s += part->theirs_s;
    sum->ours_variance += part->ours_variance;
    sum->theirs_variance += part->theirs_variance;
    sum->ours_asleep_s += part->ours_asleep_s;
    sum->theirs_asleep_s += part->theirs_asleep_s;
}

static struct balance balance_of(const struct sample *sample, double factor)
{
    double time_s = fabs(factor) * (double)sample->weight / 1e9;
    double variance = time_s * time_s / fmax((double)sample->count, 1);
    double asleep_s = sample->state == SAMPLE_OFF_CPU ? time_s : 0;

    if (factor > 0)
        return (struct balance){.ours_s = time_s,
                                .ours_variance = variance,
                                .ours_asleep_s = asleep_s};
    return (struct balance){.theirs_s = time_s,
                            .theirs_variance = variance,
                            .theirs_asleep_s = asleep_s};
}

static bool is_significant(const struct balance *balance)
{
    return balance_excess_s(balance) >
           SIGNIFICANCE *
               sqrt(balance->ours_variance + balance->theirs_variance);
}

void weighing_add(struct inquiry *inquiry, struct weighing *weighing,
                  const struct rank *rank, weigh_fn *weigh, const void *context)
{
    if (frames_meet(inquiry->frames, rank) < 0) {
        inquiry->failed = true;
        return;
    }
    ARRAY_EACH (sample, &rank->sampling.samples) {
        uint32_t own = frames_own(inquiry->frames, sample->path);
        struct weighed_path *entry;
        double factor;

        if (!sample_in_window(rank, sample) ||
            !sample_is_work(inquiry->frames, sample))
            continue;
        factor = weigh(rank, sample, context);
        if (factor == 0)
            continue;
        entry = ARRAY_PUSH(&weighing->entries);
        if (!entry) {
            inquiry->failed = true;
            return;
        }
        entry->path = own ? own : sample->path;
        entry->balance = balance_of(sample, factor);
        balance_add(&weighing->total, &entry->balance);
        if (sample_is_io(inquiry->frames, sample))
            weighing->io_excess_s += balance_excess_s(&entry->balance);
    }
}

struct visit {
    struct inquiry *inquiry;
    struct weighing *weighing;
    weigh_fn *weigh;
    const void *context;
};

static int visit_rank(const struct rank *rank, void *context)
{
    struct visit *visit = context;

    weighing_add(visit->inquiry, visit->weighing, rank, visit->weigh,
                 visit->context);
    return 0;
}

void weighing_add_ranks(struct inquiry *inquiry, struct weighing *weighing,
                        const struct ranklist *ranks, weigh_fn *weigh,
                        const void *context)
{
    const struct witness *witness = inquiry->witness;
    struct visit visit = {inquiry, weighing, weigh, context};

    if (ranks->ranges.count &&
        witness->each_rank(witness, ranks, visit_rank, &visit) < 0)
        inquiry->failed = true;
}

static void scale_theirs(struct balance *balance, double factor)
{
    balance->theirs_s *= factor;
    balance->theirs_asleep_s *= factor;
    balance->theirs_variance *= factor * factor;
}

void weighing_scale_theirs(struct weighing *weighing, double factor)
{
    ARRAY_EACH (entry, &weighing->entries)
        scale_theirs(&entry->balance, factor);
    scale_theirs(&weighing->total, factor);
}

void weighing_clear(struct weighing *weighing)
{
    ARRAY_CLEAR(&weighing->entries);
    *weighing = (struct weighing){0};
}

static int compare_paths(const void *left, const void *right)
{
    const struct weighed_path *a = left;
    const struct weighed_path *b = right;

    return (a->path > b->path) - (a->path < b->path);
}

static void join_equal_paths(struct weighing *weighing)
{
    struct weighed_path *entries = weighing->entries.items;
    size_t count = 1;

    qsort(entries, weighing->entries.count, sizeof(*entries), compare_paths);
    for (size_t i = 1; i < weighing->entries.count; i++) {
        if (entries[i].path == entries[count - 1].path)
            balance_add(&entries[count - 1].balance, &entries[i].balance);
        else
            entries[count++] = entries[i];
    }
    weighing->entries.count = count;
}

static void sum_functions(const struct calltree *tree,
                          const struct weighing *weighing,
                          struct function_sum *sums)
{
    for (size_t i = 0; i < weighing->entries.count; i++) {
        const struct weighed_path *entry = &weighing->entries.items[i];
        double excess_s = balance_excess_s(&entry->balance);

        balance_add(&sums[path_frame(tree, entry->path)->function].self,
                    &entry->balance);
        for (uint32_t path = entry->path; path;
             path = tree->paths.items[path].parent) {
            struct function_sum *sum = &sums[path_frame(tree, path)->function];

            if (sum->last_entry == i + 1)
                continue;
            sum->last_entry = i + 1;
            balance_add(&sum->total, &entry->balance);
            if (excess_s > sum->best_s) {
                sum->best_s = excess_s;
                sum->best_path = path;
            }
        }
    }
}

static void offer_lead(struct excess *excess, struct lead lead)
{
    for (size_t i = 0; i < excess->lead_count; i++) {
        struct lead held = excess->leads[i];

        if (balance_excess_s(&lead.balance) > balance_excess_s(&held.balance)) {
            excess->leads[i] = lead;
            lead = held;
        }
    }
    if (excess->lead_count < COUNT_OF(excess->leads))
        excess->leads[excess->lead_count++] = lead;
}

static size_t own_depth(const struct inquiry *inquiry, uint32_t path)
{
    size_t depth = 0;

    for (; path; path = inquiry->tree->paths.items[path].parent)
        depth += frames_own(inquiry->frames, path) == path;
    return depth;
}

/* The deepest function that holds most of the excess with its callees. The
 * outermost always does, and so explains nothing.
 */
static struct lead deepest_holder(const struct inquiry *inquiry,
                                  const struct function_sum *sums,
                                  double excess_s)
{
    struct lead holder = {0};
    size_t deepest = 1;

    for (size_t i = 0; i < inquiry->tree->functions.count; i++) {
        uint32_t path = sums[i].best_path;

        if (!path || frames_own(inquiry->frames, path) != path ||
            balance_excess_s(&sums[i].total) < TOTAL_SHARE * excess_s ||
            !is_significant(&sums[i].total) ||
            own_depth(inquiry, path) <= deepest)
            continue;
        deepest = own_depth(inquiry, path);
        holder = (struct lead){path, sums[i].total};
    }
    return holder;
}

static struct lead find_cause(const struct inquiry *inquiry,
                              const struct function_sum *sums,
                              const struct excess *excess)
{
    double excess_s = balance_excess_s(&excess->total);
    struct lead first = excess->leads[0];
    double first_s = balance_excess_s(&first.balance);
    struct lead holder;

    if (frames_own(inquiry->frames, first.path) != first.path)
        first = (struct lead){0};
    if (first.path && first_s >= SELF_SHARE * excess_s)
        return first;
    holder = deepest_holder(inquiry, sums, excess_s);
    return holder.path ? holder : first;
}

struct excess weighing_explain(struct inquiry *inquiry,
                               struct weighing *weighing)
{
    const struct calltree *tree = inquiry->tree;
    struct excess excess = {.total = weighing->total,
                            .io_s = weighing->io_excess_s};
    struct function_sum *sums;

    if (!weighing->entries.count)
        return excess;
    sums = calloc(tree->functions.count, sizeof(*sums));
    if (sums) {
        join_equal_paths(weighing);
        sum_functions(tree, weighing, sums);
        for (size_t i = 0; i < tree->functions.count; i++)
            if (sums[i].best_path && is_significant(&sums[i].self))
                offer_lead(&excess,
                           (struct lead){sums[i].best_path, sums[i].self});
        excess.cause = find_cause(inquiry, sums, &excess);
    } else {
        inquiry->failed = true;
    }
    free(sums);
    weighing_clear(weighing);
    return excess;
}

/* Under --sample-ranks only some ranks have anything to compare. */
static bool was_sampled(const struct inquiry *inquiry, uint32_t rank)
{
    const struct facts *facts = inquiry_rank(inquiry, rank);

    return facts && facts->row->samples > 0;
}

void pick_few(struct inquiry *inquiry, const struct ranklist *all,
              struct ranklist *few)
{
    size_t count = 0;
    size_t seen = 0;
    size_t stride;

    ARRAY_EACH (range, &all->ranges)
        for (uint32_t rank = range->first; rank <= range->last; rank++)
            count += was_sampled(inquiry, rank);
    if (!count)
        return;
    stride = (count + EXCESS_RANKS - 1) / EXCESS_RANKS;
    ARRAY_EACH (range, &all->ranges)
        for (uint32_t rank = range->first; rank <= range->last; rank++)
            if (was_sampled(inquiry, rank) && seen++ % stride == 0)
                inquiry_list(inquiry, few, rank);
}

struct sides {
    struct ranklist ours;
    double ours_factor;
    double theirs_factor;
};

static double weigh_sides(const struct rank *rank, const struct sample *sample,
                          const void *context)
{
    const struct sides *sides = context;

    (void)sample;
    return ranklist_has(&sides->ours, rank->rank) ? sides->ours_factor
                                                  : -sides->theirs_factor;
}

struct excess excess_between(struct inquiry *inquiry,
                             const struct ranklist *ours,
                             const struct ranklist *theirs)
{
    struct sides sides = {0};
    struct ranklist both = {0};
    struct weighing weighing = {0};
    size_t our_count;
    size_t their_count;

    pick_few(inquiry, ours, &sides.ours);
    pick_few(inquiry, ours, &both);
    pick_few(inquiry, theirs, &both);
    our_count = ranklist_count(&sides.ours);
    their_count = ranklist_count(&both) - our_count;
    if (our_count && their_count) {
        sides.ours_factor = 1.0 / (double)our_count;
        sides.theirs_factor = 1.0 / (double)their_count;
        weighing_add_ranks(inquiry, &weighing, &both, weigh_sides, &sides);
    }
    ranklist_clear(&sides.ours);
    ranklist_clear(&both);
    return weighing_explain(inquiry, &weighing);
}

struct excess excess_of_all(struct inquiry *inquiry,
                            const struct ranklist *ranks)
{
    struct sides sides = {.ours_factor = 1};
    struct weighing weighing = {0};

    pick_few(inquiry, ranks, &sides.ours);
    weighing_add_ranks(inquiry, &weighing, &sides.ours, weigh_sides, &sides);
    ranklist_clear(&sides.ours);
    return weighing_explain(inquiry, &weighing);
}

bool excess_is_sleep(const struct excess *excess)
{
    const struct balance *balance =
        excess->cause.path ? &excess->cause.balance : &excess->total;

    return is_significant(balance) &&
           balance->ours_asleep_s - balance->theirs_asleep_s >
               balance_excess_s(balance) / 2;
}

void excess_show(struct inquiry *inquiry, struct job_finding *finding,
                 const struct excess *excess)
{
    for (size_t i = 0; i < excess->lead_count; i++) {
        const struct lead *lead = &excess->leads[i];

        if (balance_excess_s(&lead->balance) <
            0.05 * balance_excess_s(&excess->total))
            break;
        finding_evidence(
            inquiry, finding, NULL, "%s\t%s against %s",
            say_function(path_function(inquiry->tree, lead->path)->name).text,
            say_seconds(lead->balance.ours_s).text,
            say_seconds(lead->balance.theirs_s).text);
    }
}
