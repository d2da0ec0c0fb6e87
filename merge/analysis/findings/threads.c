/* threads.c - OpenMP threads that idle while another works. */
#include <math.h>

#include "merge/analysis/code.h"
#include "merge/analysis/findings/burden.h"
#include "merge/analysis/findings/detectors.h"

struct team {
    const struct frames *frames;
    const struct facts *facts;
};

static double idle_s(const struct facts *facts)
{
    return fmin(facts->idle_s, facts->row->wall_s);
}

static double weigh_threads(const struct rank *rank,
                            const struct sample *sample, const void *context)
{
    const struct team *team = context;

    (void)rank;
    if (sample->thread == team->facts->busiest_thread)
        return 1;
    return member_in_team(&team->frames->crew, sample->thread)
               ? -1.0 / (team->facts->team - 1)
               : 0;
}

static struct excess excess_of_busiest(struct inquiry *inquiry,
                                       const struct facts *facts)
{
    struct team team = {inquiry->frames, facts};
    struct ranklist one = {0};
    struct weighing weighing = {0};

    inquiry_list(inquiry, &one, facts->rank);
    weighing_add_ranks(inquiry, &weighing, &one, weigh_threads, &team);
    ranklist_clear(&one);
    return weighing_explain(inquiry, &weighing);
}

static bool is_in_parallel_region(const struct inquiry *inquiry, uint32_t path)
{
    for (; path; path = inquiry->tree->paths.items[path].parent)
        if (frames_read(inquiry->frames, path)->kind == CODE_OPENMP)
            return true;
    return false;
}

static void file_idle(struct inquiry *inquiry, const struct burden *idle,
                      const struct excess *excess)
{
    uint32_t path = excess->cause.path;
    bool serial = path && !is_in_parallel_region(inquiry, path);
    struct job_finding *finding =
        finding_open(inquiry, "threads", &idle->ranks, idle->sum);

    finding_text(inquiry, finding,
                 "the %u OpenMP threads of %s idle %s of the time%s%s.",
                 idle->worst->team, say_ranks(&idle->ranks).text,
                 say_percent(idle->mean / inquiry->window_s).text,
                 !path    ? ""
                 : serial ? ", while one runs serial code"
                          : ", while one has more to do",
                 say_in_function(inquiry, path).text);
    finding_locate(inquiry, finding, path);
    if (excess->lead_count)
        finding_evidence(inquiry, finding, "Cause",
                         "rank %u's busiest thread against the mean of the "
                         "others",
                         idle->worst->rank);
    excess_show(inquiry, finding, excess);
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
        struct excess excess = excess_of_busiest(inquiry, idle.worst);

        if (excess.cause.path || idle.worst->starved_s < idle.worst->idle_s / 2)
            file_idle(inquiry, &idle, &excess);
    }
    ranklist_clear(&idle.ranks);
}
