/* verdict.c - the whole report in a sentence. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "merge/analysis/findings/detectors.h"

/* Starting and stopping MPI alone takes a good part of a second. */
#define MIN_OUTSIDE_S 0.75
#define MIN_OUTSIDE_SHARE 0.3

static const char *name_loss(const struct job_finding *finding)
{
    static const char *const names[][2] = {
        {"imbalance", "load imbalance"}, {"communication", "communication"},
        {"threads", "idle threads"},     {"placement", "where the ranks ran"},
        {"memory", "swapping"},          {"io", "reading and writing"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_is(finding->kind, names[i][0]))
            return names[i][1];
    return NULL;
}

/* Findings of one kind add up. */
static double cost_of_kind_s(const struct job *job, const char *kind)
{
    double cost_s = 0;

    ARRAY_EACH (finding, &job->findings)
        if (kind && text_is(finding->kind, kind) && finding->cost_s > 0)
            cost_s += finding->cost_s;
    return cost_s;
}

static const char *say_whole(const struct inquiry *inquiry)
{
    const struct ranklist *selected = &inquiry->job->selected;

    if (!selected->ranges.count)
        return "this job";
    return agree(selected, "this rank's time", "these ranks' time");
}

static struct phrase say_part(const struct inquiry *inquiry, double part_s,
                              const char *fate)
{
    bool in_hours = inquiry->budget_s >= 36000;
    double unit_s = in_hours ? 3600 : 1;

    return phrase_of("%s of %s %s (%s of %s rank-%s)",
                     say_percent(part_s / inquiry->budget_s).text,
                     say_whole(inquiry), fate, say_number(part_s / unit_s).text,
                     say_number(inquiry->budget_s / unit_s).text,
                     in_hours ? "hours" : "seconds");
}

static struct phrase say_waste(const struct inquiry *inquiry)
{
    const struct job *job = inquiry->job;
    double wait_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks)
        wait_s += fmax(facts->row->wait_s, 0);
    if (text_is(job->mpi_source, "none"))
        return say_part(inquiry, job->wasted_s, "was idle");
    if (text_is(job->mpi_source, "estimated"))
        return phrase_of(
            "by its samples, about %s",
            say_part(inquiry, job->wasted_s, "was spent in MPI").text);
    return say_part(inquiry, job->wasted_s,
                    wait_s >= 0.9 * job->wasted_s ? "was waiting"
                                                  : "was spent in MPI");
}

static struct phrase say_loss(const struct inquiry *inquiry,
                              const struct job_finding *first)
{
    const struct job *job = inquiry->job;
    double cost_s = fmin(cost_of_kind_s(job, first->kind), inquiry->budget_s);
    double share = cost_s / job->wasted_s;

    if (!(job->wasted_s > 0) || !(text_is(first->kind, "imbalance") ||
                                  text_is(first->kind, "communication")))
        return say_part(inquiry, cost_s,
                        text_is(first->kind, "placement")
                            ? "was lost to busy or slow cores"
                            : phrase_of("went on %s", name_loss(first)).text);
    if (inquiry->mpi_unjudged && text_is(first->kind, "communication"))
        return say_waste(inquiry);
    return phrase_of("%s, %s from %s", say_waste(inquiry).text,
                     share >= 0.85  ? "nearly all"
                     : share >= 0.5 ? "mostly"
                                    : "partly",
                     text_is(first->kind, "imbalance") &&
                             inquiry->turns_s > cost_s / 2
                         ? "ranks being late in turn (serialisation)"
                         : name_loss(first));
}

static const struct job_wait *wait_for_outsiders(const struct job *job)
{
    const struct job_wait *wait = job->waits.count ? job->waits.items : NULL;

    return wait && job->selected.ranges.count && wait->causes.ranges.count &&
                   wait->wait_s >= job->wasted_s / 4 &&
                   !ranklists_meet(&wait->causes, &job->selected)
               ? wait
               : NULL;
}

static bool has_unjudged_rank(const struct inquiry *inquiry)
{
    ARRAY_EACH (facts, &inquiry->ranks)
        if (isnan(facts->row->useful_s))
            return true;
    return false;
}

static struct phrase say_all_well(const struct inquiry *inquiry)
{
    const struct job *job = inquiry->job;
    double share = job->wasted_s / inquiry->budget_s;
    const struct job_wait *outside = wait_for_outsiders(job);
    bool has_mpi = job->mpi_source && !text_is(job->mpi_source, "none");

    if (inquiry->window_s < 2 * LOSS_FLOOR_S)
        return phrase_of("this run was too short to judge");
    if ((has_mpi && isnan(share)) || has_unjudged_rank(inquiry))
        return phrase_of("time in MPI was not measured, so what this job "
                         "wasted is unknown");
    if (share >= LOSS_FLOOR && outside)
        return phrase_of("%s, above all for %s, outside this selection",
                         say_waste(inquiry).text,
                         say_ranks(&outside->causes).text);
    if (share >= LOSS_FLOOR && job->selected.ranges.count)
        return phrase_of("%s, and no cause stands out among these ranks",
                         say_waste(inquiry).text);
    if (share >= LOSS_FLOOR)
        return phrase_of("%s, and no one cause stands out",
                         say_waste(inquiry).text);
    if (has_mpi && share >= 0)
        return phrase_of("little was wasted: %s of %s was spent outside MPI",
                         say_percent(1 - share).text, say_whole(inquiry));
    if (inquiry->ranks.count > 1 && share >= 0 &&
        !text_is(job->state, "running"))
        return phrase_of(
            "little was wasted: the ranks ran for about equally long");
    if (job->trust.samples <= 0)
        return phrase_of(
            "without samples or MPI calls, no waste could be judged");
    return phrase_of("no loss of %s or more was found",
                     say_percent(LOSS_FLOOR).text);
}

/* The processes of a whole node are no job, and have no waste to judge. */
static struct phrase say_load(const struct inquiry *inquiry)
{
    const struct job_rank *busiest = inquiry->ranks.items[0].row;
    const char *name;
    double cpu_s = 0;
    double cpus = 0;

    ARRAY_EACH (facts, &inquiry->ranks) {
        cpu_s += fmax(facts->row->cpu_s, 0);
        if (facts->row->cpu_s > fmax(busiest->cpu_s, 0))
            busiest = facts->row;
    }
    ARRAY_EACH (node, &inquiry->job->nodes)
        cpus += node->node.topology.cpus;
    if (!(cpu_s > 0 && inquiry->job->wall_s > 0))
        return phrase_of("no process was seen to use a CPU");
    name = busiest->label ? busiest->label : busiest->program;
    return phrase_of(
        "these processes kept %s%s CPUs busy; %.80s took %s of that",
        say_number(cpu_s / inquiry->job->wall_s).text,
        cpus > 0 ? phrase_of(" of %.0f", cpus).text : "",
        name ? name : "the busiest", say_percent(busiest->cpu_s / cpu_s).text);
}

/* What the window leaves out of a rank's run, where that is much of it. */
struct margin {
    uint32_t rank;
    double outside_s;
    double paused_s;
};

static struct margin find_margin(const struct inquiry *inquiry)
{
    const struct facts *longest = inquiry->ranks.items;
    struct margin margin = {0};
    double outside_s;

    ARRAY_EACH (facts, &inquiry->ranks) {
        margin.paused_s = fmax(margin.paused_s, facts->paused_s);
        if (facts->row->wall_s > longest->row->wall_s)
            longest = facts;
    }
    outside_s = longest->row->wall_s - inquiry->window_s - margin.paused_s;
    margin.rank = longest->rank;
    if (longest->uses_mpi && outside_s >= MIN_OUTSIDE_S &&
        outside_s >= MIN_OUTSIDE_SHARE * longest->row->wall_s)
        margin.outside_s = outside_s;
    return margin;
}

/* A window that leaves out much of the run must not pass for all of it. */
static struct phrase say_performance(const struct inquiry *inquiry,
                                     const struct job_finding *first)
{
    struct margin margin = find_margin(inquiry);
    bool has_loss = first && first->cost_s > 0 && name_loss(first);
    struct phrase loss =
        has_loss ? say_loss(inquiry, first) : say_all_well(inquiry);
    struct phrase outside =
        phrase_of("%s that rank %u spent before MPI_Init returned or after "
                  "entering MPI_Finalize",
                  say_seconds(margin.outside_s).text, margin.rank);

    if (!has_loss && margin.outside_s > inquiry->window_s &&
        !(inquiry->job->wasted_s >= LOSS_FLOOR * inquiry->budget_s))
        return phrase_of("most of this run was not judged: the %s",
                         outside.text);
    if (margin.outside_s > 0)
        return phrase_of("%s; that leaves out the %s", loss.text, outside.text);
    if (margin.paused_s > LOSS_FLOOR * inquiry->window_s)
        return phrase_of("%s; that leaves out %s paused by MPI_Pcontrol",
                         loss.text, say_seconds(margin.paused_s).text);
    return loss;
}

static struct phrase say_verdict(const struct inquiry *inquiry,
                                 const struct outcome *outcome)
{
    const struct job *job = inquiry->job;
    const struct job_finding *first =
        job->findings.count ? job->findings.items : NULL;
    bool running = text_is(job->state, "running");

    if (!inquiry->ranks.count)
        return phrase_of("no rank left anything to judge");
    if (job->launch.mode == LAUNCH_NODE)
        return say_load(inquiry);
    if (first && text_is(first->kind, "hang"))
        return running || !job->end_reason
                   ? phrase_of("this job seems to hang")
                   : phrase_of("this job seemed to hang, until %s",
                               job->end_reason);
    if (outcome->failed)
        return phrase_of("this job %s: %s", running ? "is failing" : "failed",
                         outcome->reason.text);
    if (job->end_reason)
        return phrase_of("this job did not finish: %s", job->end_reason);
    return phrase_of("%s%s", running ? "so far, " : "",
                     say_performance(inquiry, first).text);
}

void give_verdict(struct inquiry *inquiry, const struct outcome *outcome)
{
    struct phrase verdict =
        phrase_of("%s.", say_verdict(inquiry, outcome).text);

    verdict.text[0] = (char)toupper((unsigned char)verdict.text[0]);
    inquiry->job->verdict = inquiry_copy(inquiry, verdict.text);
}
