/* slow_node.c - ranks that are slow because of the node that they are on. */
#include <math.h>
#include <string.h>

#include "merge/analysis/findings/suspects.h"
#include "merge/analysis/findings/waiters.h"

/* Memory and traffic this close suggest equal shares of the work. */
#define ALIKE 0.02

struct phrase say_whole_nodes(const struct inquiry *inquiry,
                              const struct suspects *suspects)
{
    const struct party *slow = &suspects->slow;
    size_t count = 0;

    ARRAY_EACH (node, &inquiry->job->nodes) {
        if (!ranklists_meet(&node->ranks, &slow->ranks))
            continue;
        if (ranklists_meet(&node->ranks, &suspects->rest.ranks))
            return phrase_of("%s", "");
        count++;
    }
    if (count > 1)
        return phrase_of("%s and %zu more",
                         inquiry_host(inquiry, slow->slowest), count - 1);
    return phrase_of("%s", count ? inquiry_host(inquiry, slow->slowest) : "");
}

static const char *cpu_model(const struct job *job, const struct party *party)
{
    uint32_t node = party->slowest->row->node;

    return node < job->nodes.count
               ? job->nodes.items[node].node.topology.cpu_model
               : NULL;
}

static bool alike(double a, double b)
{
    return a > 0 && fabs(a - b) <= ALIKE * a;
}

/* More work is seldom spread over the functions just as the usual work is. */
static bool is_slower_throughout(const struct excess *excess)
{
    double ratio = excess->total.ours_s / excess->total.theirs_s;

    for (size_t i = 0; i < excess->lead_count; i++) {
        const struct balance *lead = &excess->leads[i].balance;

        if (!(fabs(lead->ours_s / lead->theirs_s / ratio - 1) <= 0.2))
            return false;
    }
    return excess->lead_count > 1 && !excess_is_sleep(excess);
}

/* What speaks for the node; empty if nothing does. */
static struct phrase say_why(const struct job *job,
                             const struct suspects *suspects)
{
    const struct party *slow = &suspects->slow;
    const struct party *rest = &suspects->rest;
    const char *slow_model = cpu_model(job, slow);
    const char *rest_model = cpu_model(job, rest);
    double slowdown = slow->useful_s / rest->useful_s;

    if (rest->clock_hz / slow->clock_hz - 1 >= (slowdown - 1) / 2)
        return phrase_of("its cores ran at %.2f GHz, the others' at %.2f GHz",
                         slow->clock_hz / 1e9, rest->clock_hz / 1e9);
    if (!is_slower_throughout(&suspects->excess))
        return phrase_of("%s", "");
    if (slow_model && rest_model && strcmp(slow_model, rest_model) != 0)
        return phrase_of("its CPU is %.60s; others have %.60s", slow_model,
                         rest_model);
    if (slow->count > 1 && slow->count < rest->count &&
        alike(slow->rss_bytes, rest->rss_bytes) &&
        alike(slow->sent_bytes, rest->sent_bytes))
        return phrase_of(
            "its ranks hold and send as much data as the others, yet "
            "their main functions are all slower");
    return phrase_of("%s", "");
}

bool find_slow_node(struct inquiry *inquiry, const struct suspects *suspects)
{
    const struct party *slow = &suspects->slow;
    struct phrase hosts = say_whole_nodes(inquiry, suspects);
    struct phrase why = say_why(inquiry->job, suspects);
    struct job_finding *finding;

    if (!hosts.text[0] || !why.text[0])
        return false;
    finding =
        finding_open(inquiry, "placement", &slow->ranks, suspects->cost_s);
    finding_text(inquiry, finding, "node %s is probably slow: %s.", hosts.text,
                 say_contrast(suspects, "compute", "").text);
    finding_evidence(inquiry, finding, "Cause", "%s", why.text);
    excess_show(inquiry, finding, &suspects->excess);
    show_waiters(inquiry, finding, &slow->ranks);
    finding_gain(inquiry, finding,
                 slow->slowest->useful_s - suspects->rest.slowest->useful_s,
                 "on nodes like the others");
    finding_advice(inquiry, finding,
                   "Run without it (sbatch --exclude=%s), and if that helps, "
                   "tell the site's staff.",
                   inquiry_host(inquiry, slow->slowest));
    return true;
}
