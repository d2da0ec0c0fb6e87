/* memory.c - swapping, and memory that is about to run out. */
#include <math.h>

#include "merge/analysis/findings/burden.h"
#include "merge/analysis/findings/detectors.h"

/* Cold pages in swap cost nothing; only fetching them back does. */
#define MIN_MAJOR_FAULTS 1000

#define NEARLY_FULL 0.9
#define MIN_GROWTH_BYTES 128e6
#define MIN_GROWTH_SHARE 0.25

static double swapped_bytes(const struct facts *facts)
{
    return facts->major_faults >= MIN_MAJOR_FAULTS ? (double)facts->swap_bytes
                                                   : 0;
}

void find_swapping(struct inquiry *inquiry)
{
    struct burden swap = burden_weigh(inquiry, swapped_bytes);
    struct job_finding *finding;
    double cost_s = 0;

    if (!swap.worst)
        return;
    ARRAY_EACH (facts, &inquiry->ranks)
        if (swapped_bytes(facts) > 0)
            cost_s += facts->paging_s;
    if (cost_s == 0 || inquiry_matters(inquiry, cost_s)) {
        finding = finding_open(inquiry, "memory", &swap.ranks,
                               cost_s > 0 ? cost_s : NAN);
        finding_text(inquiry, finding, "%s %s swapping.",
                     say_ranks(&swap.ranks).text,
                     agree(&swap.ranks, "was", "were"));
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u had %s in swap, and %s major faults",
                         swap.worst->rank,
                         say_bytes(swapped_bytes(swap.worst)).text,
                         say_number((double)swap.worst->major_faults).text);
        finding_advice(inquiry, finding,
                       "Ask for more memory, or put fewer ranks on a node.");
    }
    ranklist_clear(&swap.ranks);
}

static double share_of_limit(const struct facts *facts)
{
    double share = (double)facts->row->peak_rss_bytes /
                   (double)facts->end.memory_limit_bytes;

    return facts->end.memory_limit_bytes > 0 && share >= NEARLY_FULL ? share
                                                                     : 0;
}

static bool find_full_rank(struct inquiry *inquiry)
{
    struct burden full = burden_weigh(inquiry, share_of_limit);
    struct job_finding *finding;

    if (!full.worst)
        return false;
    finding = finding_open(inquiry, "memory", &full.ranks, NAN);
    finding_text(inquiry, finding,
                 "%s came close to the memory limit: %s of %s.",
                 say_ranks(&full.ranks).text,
                 say_bytes((double)full.worst->row->peak_rss_bytes).text,
                 say_bytes((double)full.worst->end.memory_limit_bytes).text);
    finding_advice(inquiry, finding, "Ask for more memory next time.");
    ranklist_clear(&full.ranks);
    return true;
}

/* The limit may be each rank's or the node's. A sum far above it, in a job
 * that lived, shows that it is each rank's.
 */
static double node_limit_bytes(const struct inquiry *inquiry,
                               const struct job_node *node)
{
    const struct facts *first =
        node->ranks.ranges.count
            ? inquiry_rank(inquiry, node->ranks.ranges.items[0].first)
            : NULL;
    double limit = first ? (double)first->end.memory_limit_bytes : 0;

    if (limit > 0 && (double)node->peak_rss_bytes <= limit / NEARLY_FULL)
        return limit;
    return (double)node->node.topology.memory_bytes;
}

static void find_full_node(struct inquiry *inquiry)
{
    const struct job_node *fullest = NULL;
    double most = NEARLY_FULL;
    struct job_finding *finding;

    ARRAY_EACH (node, &inquiry->job->nodes) {
        double limit = node_limit_bytes(inquiry, node);

        if (limit > 0 && (double)node->peak_rss_bytes / limit >= most) {
            most = (double)node->peak_rss_bytes / limit;
            fullest = node;
        }
    }
    if (!fullest)
        return;
    finding = finding_open(inquiry, "memory", &fullest->ranks, NAN);
    finding_text(inquiry, finding,
                 "memory is nearly full on %s: the ranks' peaks add up to %s "
                 "of %s.",
                 fullest->node.host ? fullest->node.host : "a node",
                 say_bytes((double)fullest->peak_rss_bytes).text,
                 say_bytes(node_limit_bytes(inquiry, fullest)).text);
    finding_advice(inquiry, finding,
                   "Ask for more memory, or put fewer ranks on a node.");
}

static double growth_bytes(const struct facts *facts)
{
    double least = fmax(MIN_GROWTH_BYTES,
                        MIN_GROWTH_SHARE * (double)facts->row->peak_rss_bytes);

    return facts->growth_bytes >= least ? facts->growth_bytes : 0;
}

static void find_growth(struct inquiry *inquiry)
{
    struct burden growth = burden_weigh(inquiry, growth_bytes);
    struct job_finding *finding;

    if (!growth.worst)
        return;
    finding = finding_open(inquiry, "memory", &growth.ranks, NAN);
    finding_text(inquiry, finding,
                 "the memory of %s kept growing: by up to %s in the second "
                 "half of the run, to %s.",
                 say_ranks(&growth.ranks).text,
                 say_bytes(growth.worst->growth_bytes).text,
                 say_bytes((double)growth.worst->row->peak_rss_bytes).text);
    finding_advice(inquiry, finding,
                   "If it should not, look for a leak before a longer run.");
    ranklist_clear(&growth.ranks);
}

void find_memory_shortage(struct inquiry *inquiry)
{
    if (!find_full_rank(inquiry))
        find_full_node(inquiry);
    find_growth(inquiry);
}
