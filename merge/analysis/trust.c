/* trust.c - how far the tables can be trusted, and why any are empty. */
#include <stdio.h>

#include "merge/analysis/pass.h"

/* Less than this is a few time slices, which say nothing of the cores. */
#define CORE_SHARE_MIN_S 0.05

struct doubts {
    double cpu_s; /* of the ranks whose wait for a core is known */
    double runqueue_s;
    double cost_s;
    double basis_s; /* of the ranks whose cost is known */
    size_t sampled_ranks;
    char *absent_why;
    int64_t period_ns;
};

static int trust_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct doubts *doubts = self;
    struct trust *trust = &pass->job->trust;
    const struct job_rank *row = pass_row(pass);
    double cost_s = seconds(rank->agent_cpu_ns);

    if (row->cpu_s >= 0 && row->runqueue_s >= 0) {
        doubts->cpu_s += row->cpu_s;
        doubts->runqueue_s += row->runqueue_s;
    }
    add_measured(&cost_s, seconds(rank->sampling.cost_ns));
    add_measured(&cost_s, seconds(rank->mpi.cost_ns));
    if (cost_s >= 0) {
        doubts->cost_s += cost_s;
        /* A rank that sleeps still holds its core. */
        doubts->basis_s += fmax(row->cpu_s, row->wall_s);
    }
    if (row->samples >= 0) {
        doubts->sampled_ranks++;
        add_count(&trust->samples, row->samples);
        add_count(&trust->complete_stacks, row->complete_stacks);
        add_count(&trust->lost_samples, (int64_t)rank->sampling.lost);
    }
    if (rank->sampling.period_ns > doubts->period_ns)
        doubts->period_ns = rank->sampling.period_ns;
    if (!doubts->absent_why)
        return text_set(&doubts->absent_why, rank->sampling.absent_why);
    return 0;
}

static void explain_event(const struct job *job, char *text, size_t size)
{
    const char *why = "it came too seldom, or the run was too short";

    ARRAY_EACH (counter, &job->counters) {
        if (strcasecmp(counter->name, job->event) != 0)
            continue;
        if (counter->note)
            why = counter->note;
        else if (counter->status == COUNTER_NOT_SUPPORTED)
            why = "this machine does not support it";
        else if (counter->status == COUNTER_NOT_PERMITTED)
            why = "the kernel does not permit it; see 'hpcprof doctor'";
        else if (counter->status == COUNTER_NOT_COUNTED)
            why = "it never got a hardware counter";
        else if (counter->value.sum == 0)
            why = "it never happened";
        else if (!counter->sampled)
            why = "it was only counted; record it with -e, and without --stat";
    }
    snprintf(text, size, "The event %s has no samples: %s.", job->event, why);
}

static void explain_time(const struct doubts *doubts, const struct job *job,
                         char *text, size_t size)
{
    if (job->launch.mode == LAUNCH_STAT)
        snprintf(text, size, "No samples were taken, because of --stat.");
    else if (doubts->sampled_ranks == 0)
        snprintf(text, size, "No samples were taken: %s.",
                 doubts->absent_why ? doubts->absent_why
                                    : "the sampler did not start");
    else if (job->trust.lost_samples > 0)
        snprintf(text, size, "All samples were lost, for lack of room.");
    else if (job->wall_s > 1 && job->wall_s > 100 * seconds(doubts->period_ns))
        snprintf(text, size,
                 "No samples came: the program used too little CPU time, and "
                 "was not seen asleep.");
    else
        snprintf(text, size,
                 "The run was too short for samples (%.0f ms); run it for "
                 "longer, or raise the rate with -F.",
                 1e3 * job->wall_s);
}

static double sampling_error(const struct doubts *doubts, const struct job *job)
{
    double samples = (double)job->trust.samples / (double)doubts->sampled_ranks;
    double share =
        job->functions.items[0].self.sum / job->calls.items[0].total.sum;

    /* Agresti and Coull's estimate, which few samples do not drive to 0. */
    share = (share * samples + 2) / (samples + 4);
    return sqrt(share * (1 - share) / (samples + 4));
}

static int trust_finish(void *self, struct pass *pass)
{
    const struct doubts *doubts = self;
    struct job *job = pass->job;
    struct trust *trust = &job->trust;
    char why[512];

    if (doubts->cpu_s + doubts->runqueue_s > CORE_SHARE_MIN_S)
        trust->core_share =
            doubts->cpu_s / (doubts->cpu_s + doubts->runqueue_s);
    if (doubts->basis_s > 0)
        trust->cost_share = doubts->cost_s / doubts->basis_s;
    if (trust->samples > 0) {
        if (job->calls.count > 1)
            trust->sampling_error = sampling_error(doubts, job);
        return 0;
    }
    if (job->event)
        explain_event(job, why, sizeof(why));
    else
        explain_time(doubts, job, why, sizeof(why));
    return text_set(&trust->no_samples_why, why);
}

static void trust_clear(void *self)
{
    free(((struct doubts *)self)->absent_why);
}

const struct part trust_part = {.size = sizeof(struct doubts),
                                .add = trust_add,
                                .finish = trust_finish,
                                .clear = trust_clear};
