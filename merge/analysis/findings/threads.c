/* threads.c - OpenMP threads that idle while another works. */
#include <math.h>

#include "merge/analysis/findings/burden.h"
#include "merge/analysis/findings/detectors.h"

struct team {
    const struct inquiry *inquiry;
    const struct facts *facts;
};

static double idle_s(const struct facts *facts)
{
    return fmin(facts->idle_s, facts->row->wall_s);
}

static double weigh_serial(const struct rank *rank, const struct sample *sample,
                           const void *context)
{
    const struct team *team = context;

    (void)rank;
    return sample->thread == team->inquiry->frames->crew.lead &&
           !frames_read(team->inquiry->frames, sample->path)->in_openmp;
}

static double weigh_parallel(const struct rank *rank,
                             const struct sample *sample, const void *context)
{
    const struct team *team = context;

    if (weigh_serial(rank, sample, context) > 0)
        return 0;
    if (sample->thread == team->facts->busiest_thread)
        return 1;
    return member_in_team(&team->inquiry->frames->crew, sample->thread)
               ? -1.0 / (team->facts->team - 1)
               : 0;
}

static struct excess weigh_team(struct inquiry *inquiry,
                                const struct facts *facts, weigh_fn *weigh)
{
    struct team team = {inquiry, facts};
    struct ranklist one = {0};
    struct weighing weighing = {0};

    inquiry_list(inquiry, &one, facts->rank);
    weighing_add_ranks(inquiry, &weighing, &one, weigh, &team);
    ranklist_clear(&one);
    return weighing_explain(inquiry, &weighing);
}

/* Returns whether serial code is the reason. */
static bool explain(struct inquiry *inquiry, const struct facts *facts,
                    struct excess *excess)
{
    double others_share = 1 - 1.0 / facts->team;

    *excess = weigh_team(inquiry, facts, weigh_serial);
    if (excess->total.ours_s * others_share >= facts->idle_s / 2)
        return true;
    *excess = weigh_team(inquiry, facts, weigh_parallel);
    /* Only the first thread's stacks go on above the region, so callers do
     * not compare.
     */
    excess->cause = excess->leads[0];
    if (frames_own(inquiry->frames, excess->cause.path) != excess->cause.path)
        excess->cause = (struct lead){0};
    return false;
}

static void show_cause(struct inquiry *inquiry, struct job_finding *finding,
                       const struct facts *facts, const struct excess *excess,
                       bool serial)
{
    if (serial)
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u spends %s outside parallel regions",
                         facts->rank, say_seconds(excess->total.ours_s).text);
    else if (excess->lead_count)
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u's busiest thread against the mean of the "
                         "others",
                         facts->rank);
    else
        finding_evidence(inquiry, finding, "Cause",
                         "no one thread or function stands out");
    excess_show(inquiry, finding, excess);
}

static void file_idle(struct inquiry *inquiry, const struct burden *idle,
                      const struct excess *excess, bool serial)
{
    uint32_t path = excess->cause.path;
    struct job_finding *finding =
        finding_open(inquiry, "threads", &idle->ranks, idle->sum);

    finding_text(inquiry, finding,
                 "the %u OpenMP threads of %s idle %s of the time%s%s.",
                 idle->worst->team, say_ranks(&idle->ranks).text,
                 say_percent(idle->mean / inquiry->window_s).text,
                 serial ? ", while one runs serial code"
                 : path ? ", while one has more to do"
                        : "",
                 say_in_function(inquiry, path).text);
    finding_locate(inquiry, finding, path);
    show_cause(inquiry, finding, idle->worst, excess, serial);
    finding_gain(inquiry, finding, idle->sum / (double)inquiry->ranks.count,
                 "with all threads busy");
    finding_advice(inquiry, finding, "%s",
                   serial ? "Run that code in parallel, or use more ranks "
                            "with fewer threads."
                   : path ? "Share the loop more evenly, as with "
                            "schedule(dynamic)."
                          : "Use fewer and larger parallel regions, or fewer "
                            "threads.");
}

/* Threads also idle while one of them has no core, but no function shows. */
void find_idle_threads(struct inquiry *inquiry)
{
    struct burden idle = burden_weigh(inquiry, idle_s);

    if (idle.worst && inquiry_matters(inquiry, idle.sum)) {
        struct excess excess;
        bool serial = explain(inquiry, idle.worst, &excess);

        if (serial || excess.cause.path ||
            idle.worst->starved_s < idle.worst->idle_s / 2)
            file_idle(inquiry, &idle, &excess, serial);
    }
    ranklist_clear(&idle.ranks);
}
