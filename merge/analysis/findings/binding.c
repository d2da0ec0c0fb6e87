/* binding.c - bindings that slow a rank down without taking its CPU away.
 *
 * What they cost cannot be measured in one run, so these findings have no cost.
 */
#include <math.h>

#include "merge/analysis/findings/detectors.h"
#include "merge/analysis/findings/seating.h"

/* A shorter job has not touched enough memory to care. */
#define MIN_WINDOW_S 0.1

struct misplaced {
    struct ranklist ranks;
    const struct facts *first;
    size_t idle_cores; /* on the first one's node */
};

struct survey {
    struct misplaced crowded;
    struct misplaced spread;
};

static void note(struct inquiry *inquiry, struct misplaced *misplaced,
                 const struct facts *facts, size_t idle_cores)
{
    inquiry_list(inquiry, &misplaced->ranks, facts->rank);
    if (!misplaced->first) {
        misplaced->first = facts;
        misplaced->idle_cores = idle_cores;
    }
}

static void survey_rank(struct inquiry *inquiry, const struct facts *facts,
                        const struct seat *seat, void *context)
{
    const struct job *job = inquiry->job;
    const struct job_rank *row = facts->row;
    struct survey *survey = context;
    const struct topology *node;

    if (row->node >= job->nodes.count)
        return;
    node = &job->nodes.items[row->node].node.topology;
    if (node->cpus > node->cores && seat->load >= 1.5 &&
        node->cores >= 2 * seat->taken &&
        facts->starved_s < 2 * LOSS_FLOOR * row->wall_s)
        note(inquiry, &survey->crowded, facts, node->cores - seat->taken);
    if (node->numa_nodes > 1 &&
        facts->busy_threads <= node->cores / node->numa_nodes &&
        list_length(row->placement.numa_nodes) > 1)
        note(inquiry, &survey->spread, facts, 0);
}

static void file_crowded(struct inquiry *inquiry,
                         const struct misplaced *crowded)
{
    struct job_finding *finding =
        finding_open(inquiry, "placement", &crowded->ranks, NAN);

    finding_text(inquiry, finding,
                 "%s run%s on hardware threads that share a core, while %zu "
                 "cores of %s have no rank; the cost was not measured.",
                 say_ranks(&crowded->ranks).text,
                 agree(&crowded->ranks, "s", ""), crowded->idle_cores,
                 inquiry_host(inquiry, crowded->first));
    finding_advice(inquiry, finding,
                   "Ask for whole cores (srun --hint=nomultithread, mpirun "
                   "--bind-to core).");
}

static void file_spread(struct inquiry *inquiry, const struct misplaced *spread)
{
    const struct facts *first = spread->first;
    struct job_finding *finding =
        finding_open(inquiry, "placement", &spread->ranks, NAN);

    finding_text(inquiry, finding,
                 "%s may move between NUMA domains, away from %s memory; the "
                 "cost was not measured.",
                 say_ranks(&spread->ranks).text,
                 agree(&spread->ranks, "its", "their"));
    finding_evidence(inquiry, finding, "Cause",
                     "rank %u may run in domains %.24s of %s, and would fit "
                     "in one",
                     first->rank, first->row->placement.numa_nodes,
                     inquiry_host(inquiry, first));
    finding_advice(inquiry, finding,
                   "Bind the ranks (srun --cpu-bind=cores, mpirun --bind-to "
                   "core or numa).");
}

void find_binding(struct inquiry *inquiry)
{
    struct survey survey = {0};

    if (inquiry->window_s < MIN_WINDOW_S)
        return;
    each_seat(inquiry, SEAT_CORE, survey_rank, &survey);
    if (survey.crowded.first)
        file_crowded(inquiry, &survey.crowded);
    if (survey.spread.first)
        file_spread(inquiry, &survey.spread);
    ranklist_clear(&survey.crowded.ranks);
    ranklist_clear(&survey.spread.ranks);
}
