/* communication.c - time in MPI that no late rank explains. */
#include <math.h>

#include "merge/analysis/findings/detectors.h"
#include "merge/analysis/findings/waiters.h"

/* Below this, latency takes more of a message's time than bandwidth does. */
#define SMALL_MESSAGE_BYTES 8192

void find_coupling(struct inquiry *inquiry, struct losses *losses)
{
    const struct cohort *slow = losses->cohorts.items;
    const struct cohort *idle = slow;
    double mpi_s = losses->shifting_s + losses->unjudged_s;
    double cost_s = fmin(losses->coupling_s, mpi_s);
    struct ranklist ranks = {0};
    struct job_finding *finding;

    losses_claim(losses, cost_s);
    if (!slow || !inquiry_matters(inquiry, cost_s))
        return;
    ARRAY_EACH (cohort, &losses->cohorts) {
        if (cohort->max_s > slow->max_s)
            slow = cohort;
        if ((double)cohort->count * (losses->max_s - cohort->max_s) >
            (double)idle->count * (losses->max_s - idle->max_s))
            idle = cohort;
    }
    ARRAY_EACH (facts, &inquiry->ranks)
        if (&losses->cohorts.items[facts->cohort] == slow)
            inquiry_list(inquiry, &ranks, facts->rank);
    finding = finding_open(inquiry, "communication", &ranks, cost_s);
    finding_text(inquiry, finding,
                 "program %s waits for program %s (%s), which computes for up "
                 "to %s against %s.",
                 idle->program, slow->program, say_ranks(&ranks).text,
                 say_seconds(slow->max_s).text, say_seconds(idle->max_s).text);
    show_waiters(inquiry, finding, &ranks);
    finding_advice(inquiry, finding,
                   "Unless %s is meant to idle, give %s more of the ranks.",
                   idle->program, slow->program);
    ranklist_clear(&ranks);
}

static double unexplained_s(const struct job_site *site)
{
    return site->time_s.sum - (site->wait_s > 0 ? site->wait_s : 0);
}

static const struct job_site *costliest_site(const struct job *job)
{
    const struct job_site *best = NULL;

    ARRAY_EACH (site, &job->sites)
        if (!site_is_file_io(site) &&
            unexplained_s(site) > (best ? unexplained_s(best) : 0))
            best = site;
    return best;
}

/* Receives and waits send nothing, so the size is taken over all sends. */
static double mean_message_bytes(const struct job *job)
{
    double bytes = 0;
    double calls = 0;

    ARRAY_EACH (site, &job->sites) {
        if (site->sent_bytes && !site_is_file_io(site)) {
            bytes += (double)site->sent_bytes;
            calls += (double)site->calls;
        }
    }
    return calls > 0 ? bytes / calls : 0;
}

static void show_site(struct inquiry *inquiry, struct job_finding *finding,
                      const struct job_site *site)
{
    double calls = fmax((double)site->calls, 1);
    double bytes = site->sent_bytes ? (double)site->sent_bytes / calls
                                    : mean_message_bytes(inquiry->job);
    struct phrase load = site->sent_bytes
                             ? phrase_of(" with %s each", say_bytes(bytes).text)
                             : phrase_of("%s", "");

    finding_locate_site(inquiry, finding, site);
    finding_evidence(inquiry, finding, "Where", "%s",
                     say_site(inquiry->job, site).text);
    finding_evidence(inquiry, finding, NULL,
                     "%s over all ranks%s, in %s call%s%s",
                     say_seconds(unexplained_s(site)).text,
                     isnan(site->wait_s) ? " with any waiting" : "",
                     say_count(calls).text, calls == 1 ? "" : "s", load.text);
    finding_advice(inquiry, finding, "%s",
                   inquiry->mpi_unjudged
                       ? "Compare the ranks' times at that call (--view mpi)."
                   : bytes < SMALL_MESSAGE_BYTES
                       ? "Make fewer calls: join small messages, or give each "
                         "rank more work."
                       : "Send less, overlap it with the work, or use fewer "
                         "ranks.");
}

void find_communication(struct inquiry *inquiry, const struct losses *losses)
{
    const struct job_site *site = costliest_site(inquiry->job);
    double cost_s =
        losses->transfer_s + losses->shifting_s + losses->unjudged_s;
    struct phrase share = say_percent(cost_s / inquiry->budget_s);
    struct job_finding *finding;

    if (!inquiry_matters(inquiry, cost_s))
        return;
    finding = finding_open(inquiry, "communication", NULL, cost_s);
    inquiry->mpi_unjudged = losses->unjudged_s > cost_s / 2;
    if (inquiry->mpi_unjudged)
        finding_text(inquiry, finding,
                     "%s%s of the job is in MPI; whether on messages or on "
                     "waiting could not be told.",
                     inquiry->job->findings.count > 1 ? "another " : "",
                     share.text);
    else
        finding_text(inquiry, finding,
                     "communication itself takes %s of the job%s%s.",
                     share.text, site && site->call ? ", above all in " : "",
                     site && site->call ? site->call : "");
    if (site)
        show_site(inquiry, finding, site);
}
