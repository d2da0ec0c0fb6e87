/* waiters.c - evidence of who waits for the culprits, and where. */
#include "merge/analysis/findings/waiters.h"

#include <math.h>
#include <string.h>

#define MIN_WAIT_SHARE 0.1
#define CHAIN_SHOWN 4
#define CHAIN_FOLLOWED 16

static bool is_poll(const struct job_site *site)
{
    const char *call = site->call ? site->call : "";

    return strncmp(call, "MPI_Test", 8) == 0 ||
           strcmp(call, "MPI_Iprobe") == 0 || strcmp(call, "MPI_Improbe") == 0;
}

static const struct job_wait *costliest_wait(const struct job *job,
                                             const struct ranklist *culprits)
{
    ARRAY_EACH (wait, &job->waits)
        if (wait->site < job->sites.count && wait->waiters.ranges.count &&
            ranklists_meet(&wait->causes, culprits))
            return wait;
    return NULL;
}

static double waited_s(const struct inquiry *inquiry,
                       const struct ranklist *ranks)
{
    double sum_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks)
        if (facts->row->wait_s > 0 && ranklist_has(ranks, facts->rank))
            sum_s += facts->row->wait_s;
    return sum_s;
}

/* Culprits wait now and then too. They are left out if that is negligible. */
static void show_wait(struct inquiry *inquiry, struct job_finding *finding,
                      const struct job_wait *wait,
                      const struct ranklist *culprits)
{
    const struct job_site *site = &inquiry->job->sites.items[wait->site];
    const struct ranklist *waiters = &wait->waiters;
    struct ranklist victims = {0};
    double wait_s = wait->wait_s;

    ranklist_subtract(inquiry, waiters, culprits, &victims);
    if (victims.ranges.count && waited_s(inquiry, culprits) < 0.15 * wait_s) {
        waiters = &victims;
        wait_s = fmin(wait_s, waited_s(inquiry, waiters));
    }
    finding_evidence(
        inquiry, finding, "Wait", "%s %s%s %s%s in %s", say_ranks(waiters).text,
        is_poll(site) ? "poll" : "wait", agree(waiters, "s", ""),
        say_seconds(wait_s / (double)ranklist_count(waiters)).text,
        agree(waiters, "", " on average"), say_site(inquiry->job, site).text);
    ranklist_clear(&victims);
}

static double maybe_waiting_s(const struct job_site *site)
{
    return isnan(site->wait_s) ? site->time_s.sum
                               : site->wait_s + fmax(site->unclassified_s, 0);
}

static const struct job_site *likeliest_site(const struct job *job)
{
    const struct job_site *best = NULL;

    ARRAY_EACH (site, &job->sites)
        if (maybe_waiting_s(site) > (best ? maybe_waiting_s(best) : 0))
            best = site;
    return best;
}

/* The number of waits that lead from a rank to a culprit; 0 if none do. */
static size_t chain_length(const struct inquiry *inquiry,
                           const struct facts *facts,
                           const struct ranklist *culprits)
{
    for (size_t length = 0; facts && length < CHAIN_FOLLOWED; length++) {
        if (ranklist_has(culprits, facts->rank))
            return length;
        if (facts->cause < 0 ||
            !ranklist_has(culprits, (uint32_t)facts->cause) ||
            !(facts->row->wait_s >= LOSS_FLOOR * inquiry->window_s))
            return 0;
        facts = inquiry_rank(inquiry, facts->peer);
    }
    return 0;
}

static void show_chain(struct inquiry *inquiry, struct job_finding *finding,
                       const struct ranklist *culprits)
{
    const struct facts *link = NULL;
    struct phrase chain;
    size_t longest = 1;

    ARRAY_EACH (facts, &inquiry->ranks) {
        size_t length = chain_length(inquiry, facts, culprits);

        if (length > longest && length <= CHAIN_SHOWN) {
            longest = length;
            link = facts;
        }
    }
    if (!link)
        return;
    chain = phrase_of("rank %u waits for %d", link->rank, link->peer);
    while (--longest && (link = inquiry_rank(inquiry, link->peer)))
        chain = phrase_of("%s, which waits for %d", chain.text, link->peer);
    finding_evidence(inquiry, finding, "Chain", "%s", chain.text);
}

void show_waiters(struct inquiry *inquiry, struct job_finding *finding,
                  const struct ranklist *culprits)
{
    const struct job_wait *wait = costliest_wait(inquiry->job, culprits);
    const struct job_site *site = likeliest_site(inquiry->job);

    if (wait &&
        (!site || wait->wait_s >= MIN_WAIT_SHARE * maybe_waiting_s(site))) {
        show_wait(inquiry, finding, wait, culprits);
        show_chain(inquiry, finding, culprits);
    } else if (site) {
        finding_evidence(inquiry, finding, "Wait", "rank %u spends %s in %s",
                         site->time_s.max_rank,
                         say_seconds(site->time_s.max).text,
                         say_site(inquiry->job, site).text);
    }
}
