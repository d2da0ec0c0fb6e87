/* causes.c - the function behind each of the costliest waits. */
#include <string.h>

#include "merge/analysis/findings/detectors.h"

#define NAMED_WAITS 8
#define MIN_SHARE 0.005

/* The step that a wait goes back to: a rank's work after one of its calls. */
struct step {
    struct job_wait *wait;
    int32_t rank;
    uint32_t site;
    int64_t wait_ns;
    struct weighing weighing;
};

struct steps {
    struct inquiry *inquiry;
    struct step list[NAMED_WAITS];
    size_t count;
};

static bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool is_at(const struct inquiry *inquiry, const struct rank *rank,
                  uint32_t id, const struct job_site *wanted)
{
    const struct calltree *tree = inquiry->tree;

    ARRAY_EACH (site, &rank->mpi.sites)
        if (site->id == id && site->path < tree->paths.count)
            return same_text(site->call, wanted->call) &&
                   path_frame(tree, site->path)->line == wanted->site.line &&
                   same_text(path_function(tree, site->path)->name,
                             wanted->site.function);
    return false;
}

static int trace_waiter(const struct rank *rank, void *context)
{
    struct steps *steps = context;
    const struct job *job = steps->inquiry->job;

    for (size_t i = 0; i < steps->count; i++) {
        struct step *step = &steps->list[i];

        ARRAY_EACH (wait, &rank->mpi.waits) {
            if (wait->wait_ns > step->wait_ns && wait->cause >= 0 &&
                ranklist_has(&step->wait->causes, (uint32_t)wait->cause) &&
                is_at(steps->inquiry, rank, wait->site,
                      &job->sites.items[step->wait->site])) {
                step->rank = wait->cause;
                step->site = wait->cause_site;
                step->wait_ns = wait->wait_ns;
            }
        }
    }
    return 0;
}

static double weigh_step(const struct rank *rank, const struct sample *sample,
                         const void *context)
{
    const struct step *step = context;

    (void)rank;
    return (sample->tag & TAG_SITE_MASK) == step->site;
}

static int weigh_cause(const struct rank *rank, void *context)
{
    struct steps *steps = context;

    for (size_t i = 0; i < steps->count; i++)
        if (steps->list[i].rank == (int64_t)rank->rank)
            weighing_add(steps->inquiry, &steps->list[i].weighing, rank,
                         weigh_step, &steps->list[i]);
    return 0;
}

static void visit(struct steps *steps, struct ranklist *ranks,
                  int (*visitor)(const struct rank *rank, void *context))
{
    const struct witness *witness = steps->inquiry->witness;

    if (ranks->ranges.count &&
        witness->each_rank(witness, ranks, visitor, steps) < 0)
        steps->inquiry->failed = true;
    ranklist_clear(ranks);
}

static double time_in_s(const struct inquiry *inquiry,
                        const struct weighing *weighing, const char *function)
{
    double time_s = 0;

    ARRAY_EACH (entry, &weighing->entries)
        if (same_text(path_function(inquiry->tree, entry->path)->name,
                      function))
            time_s += entry->balance.ours_s;
    return time_s;
}

/* A finding has compared ranks, so its function is preferred to the step's
 * largest, provided that the step has a fair part of it.
 */
static const char *name_step(struct inquiry *inquiry, struct step *step)
{
    uint32_t path;

    ARRAY_EACH (finding, &inquiry->job->findings)
        if (same_text(finding->kind, "imbalance") && finding->function &&
            ranklists_meet(&step->wait->causes, &finding->ranks) &&
            time_in_s(inquiry, &step->weighing, finding->function) >=
                0.1 * step->weighing.total.ours_s)
            return finding->function;
    path = weighing_explain(inquiry, &step->weighing).cause.path;
    return path ? path_function(inquiry->tree, path)->name : NULL;
}

void name_wait_causes(struct inquiry *inquiry)
{
    struct job *job = inquiry->job;
    struct steps steps = {.inquiry = inquiry};
    struct ranklist ranks = {0};

    ARRAY_EACH (wait, &job->waits) {
        if (steps.count == NAMED_WAITS ||
            !(wait->wait_s >= MIN_SHARE * inquiry->budget_s))
            break;
        if (wait->site >= job->sites.count || !wait->waiters.ranges.count)
            continue;
        steps.list[steps.count++] =
            (struct step){.wait = wait, .rank = NO_RANK};
        inquiry_list(inquiry, &ranks, wait->waiters.ranges.items[0].first);
    }
    visit(&steps, &ranks, trace_waiter);
    for (size_t i = 0; i < steps.count; i++)
        if (inquiry_rank(inquiry, steps.list[i].rank))
            inquiry_list(inquiry, &ranks, (uint32_t)steps.list[i].rank);
    visit(&steps, &ranks, weigh_cause);
    for (size_t i = 0; i < steps.count; i++) {
        struct step *step = &steps.list[i];

        step->wait->cause_function =
            inquiry_copy(inquiry, name_step(inquiry, step));
        weighing_clear(&step->weighing);
    }
}
