/* verdict.c - the whole report in a sentence. */
#include <ctype.h>
#include <math.h>
#include <string.h>

#include "merge/analysis/findings/detectors.h"

static bool is(const char *text, const char *word)
{
    return text && strcmp(text, word) == 0;
}

static const char *name_loss(const struct job_finding *finding)
{
    static const char *const names[][2] = {
        {"imbalance", "load imbalance"}, {"communication", "communication"},
        {"threads", "idle threads"},     {"placement", "where the ranks ran"},
        {"memory", "swapping"},          {"io", "reading and writing"},
    };

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is(finding->kind, names[i][0]))
            return names[i][1];
    return NULL;
}

/* Findings of one kind add up. */
static double cost_of_kind_s(const struct job *job, const char *kind)
{
    double cost_s = 0;

    ARRAY_EACH (finding, &job->findings)
        if (kind && is(finding->kind, kind) && finding->cost_s > 0)
            cost_s += finding->cost_s;
    return cost_s;
}

static struct phrase say_part(const struct inquiry *inquiry, double part_s,
                              const char *fate)
{
    return say("%s of this job %s (%s of %s rank-seconds)",
               say_percent(part_s / inquiry->budget_s).text, fate,
               say_number(part_s).text, say_number(inquiry->budget_s).text);
}

static struct phrase say_waste(const struct inquiry *inquiry)
{
    const struct job *job = inquiry->job;
    double wait_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks)
        wait_s += fmax(facts->row->wait_s, 0);
    if (is(job->mpi_source, "none"))
        return say_part(inquiry, job->wasted_s, "was idle");
    if (is(job->mpi_source, "estimated"))
        return say("by its samples, about %s",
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

    if (!(job->wasted_s > 0) ||
        !(is(first->kind, "imbalance") || is(first->kind, "communication")))
        return say_part(inquiry, cost_s,
                        is(first->kind, "placement")
                            ? "was lost to busy or slow cores"
                            : say("went on %s", name_loss(first)).text);
    return say("%s, %s from %s", say_waste(inquiry).text,
               share >= 0.85  ? "nearly all"
               : share >= 0.5 ? "mostly"
                              : "partly",
               name_loss(first));
}

static struct phrase say_all_well(const struct inquiry *inquiry)
{
    const struct job *job = inquiry->job;
    double share = job->wasted_s / inquiry->budget_s;
    bool has_mpi = job->mpi_source && !is(job->mpi_source, "none");

    if (inquiry->window_s < 2 * LOSS_FLOOR_S)
        return say("this run was too short to judge");
    if (job->launch.mode == LAUNCH_NODE)
        return say("no loss was found among these processes");
    if (share >= LOSS_FLOOR)
        return say("%s, and no one cause stands out", say_waste(inquiry).text);
    if (has_mpi && share >= 0)
        return say("little was wasted: %s of this job was spent outside MPI",
                   say_percent(1 - share).text);
    if (inquiry->ranks.count > 1 && share >= 0 && !is(job->state, "running"))
        return say("little was wasted: the ranks ran for about equally long");
    return say("no loss of %s or more was found", say_percent(LOSS_FLOOR).text);
}

static struct phrase say_verdict(const struct inquiry *inquiry,
                                 const struct outcome *outcome)
{
    const struct job *job = inquiry->job;
    const struct job_finding *first =
        job->findings.count ? job->findings.items : NULL;
    bool running = is(job->state, "running");
    struct phrase loss;

    if (!inquiry->ranks.count)
        return say("no rank left anything to judge");
    if (first && is(first->kind, "hang"))
        return running || !job->end_reason
                   ? say("this job seems to hang")
                   : say("this job seemed to hang, until %s", job->end_reason);
    if (outcome->failed)
        return say("this job %s: %s", running ? "is failing" : "failed",
                   outcome->reason.text);
    if (job->end_reason)
        return say("this job did not finish: %s", job->end_reason);
    loss = first && first->cost_s > 0 && name_loss(first)
               ? say_loss(inquiry, first)
               : say_all_well(inquiry);
    return running ? say("so far, %s", loss.text) : loss;
}

void give_verdict(struct inquiry *inquiry, const struct outcome *outcome)
{
    struct phrase verdict = say("%s.", say_verdict(inquiry, outcome).text);

    verdict.text[0] = (char)toupper((unsigned char)verdict.text[0]);
    inquiry->job->verdict = inquiry_copy(inquiry, verdict.text);
}
