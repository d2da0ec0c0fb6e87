/* losses.c - the job's wasted time, split by what would cure it. */
#include "merge/analysis/findings/losses.h"

#include <math.h>
#include <string.h>

/* Further programs share the last cohort, which keeps the search short. */
#define MAX_COHORTS 64

static double or_zero(double value)
{
    return value > 0 ? value : 0;
}

static bool is_cut_off(const struct facts *facts)
{
    return facts->uses_mpi ? !facts->finalizing
                           : facts->end.state == ENDING_UNSEEN;
}

static double comparable_useful_s(const struct inquiry *inquiry,
                                  const struct facts *facts)
{
    const struct job_rank *row = facts->row;
    double seen_s = row->useful_s + or_zero(row->mpi_s);

    if (isnan(row->mpi_s) && !text_is(inquiry->job->mpi_source, "none"))
        return NAN;
    if (!is_cut_off(facts))
        return row->useful_s;
    /* Such ranks were last seen at different moments: only shares compare. */
    return seen_s > 0 ? row->useful_s / seen_s * inquiry->window_s : NAN;
}

/* The kernel tells how long a rank had no core, but not what it was doing. */
static double lost_useful_s(const struct facts *facts)
{
    const struct job_rank *row = facts->row;
    double useful_s = or_zero(facts->useful_s);
    double seen_s = useful_s + or_zero(row->mpi_s);
    double starved_s = facts->starved_s;

    if (!(seen_s > 0))
        return 0;
    /* Useful time in which the one thread neither ran nor slept. */
    if (facts->cpu_s > 0 && facts->busy_threads == 1)
        return fmin(starved_s, or_zero(useful_s - facts->work_s));
    if (row->wall_s > seen_s)
        starved_s *= seen_s / row->wall_s;
    starved_s *= facts->cpu_s > 0 ? 1 - facts->mpi_cpu_s / facts->cpu_s
                                  : useful_s / seen_s;
    return fmin(starved_s, useful_s);
}

static struct cohort *join_cohort(struct losses *losses, struct facts *facts)
{
    const char *program = facts->row->program ? facts->row->program : "";
    struct cohort *cohort;

    for (facts->cohort = 0; facts->cohort < losses->cohorts.count;
         facts->cohort++) {
        cohort = &losses->cohorts.items[facts->cohort];
        if (strcmp(cohort->program, program) == 0 ||
            facts->cohort + 1 == MAX_COHORTS)
            return cohort;
    }
    cohort = ARRAY_PUSH(&losses->cohorts);
    if (cohort)
        cohort->program = program;
    return cohort;
}

/* The standard error of a useful time that was estimated from samples. */
static double useful_error_s(const struct facts *facts)
{
    double mpi_s = or_zero(facts->row->mpi_s);

    if (facts->uses_mpi || mpi_s == 0)
        return 0;
    return sqrt(facts->period_s * mpi_s * facts->useful_s /
                (mpi_s + facts->useful_s));
}

static void form_cohorts(struct inquiry *inquiry, struct losses *losses)
{
    ARRAY_EACH (facts, &inquiry->ranks) {
        struct cohort *cohort = join_cohort(losses, facts);

        if (!cohort) {
            inquiry->failed = true;
            return;
        }
        facts->useful_s = comparable_useful_s(inquiry, facts);
        facts->lost_s = lost_useful_s(facts);
        if (!(facts->useful_s >= 0))
            continue;
        cohort->count++;
        cohort->mean_s +=
            (facts->useful_s - cohort->mean_s) / (double)cohort->count;
        cohort->max_s = fmax(cohort->max_s, facts->useful_s);
        cohort->noise_s = fmax(cohort->noise_s, useful_error_s(facts));
        losses->max_s = fmax(losses->max_s, facts->useful_s);
    }
    /* The largest of n draws lies about sqrt(2 ln n) errors above the mean. */
    ARRAY_EACH (cohort, &losses->cohorts)
        cohort->noise_s *= 1 + sqrt(2 * log(fmax((double)cohort->count, 1)));
}

bool site_is_file_io(const struct job_site *site)
{
    return site->call && strncmp(site->call, "MPI_File_", 9) == 0;
}

static void take(double *from_s, double *debt_s)
{
    double taken_s = fmin(*from_s, *debt_s);

    *from_s -= taken_s;
    *debt_s -= taken_s;
}

static void split_mpi_time(const struct inquiry *inquiry, struct losses *losses)
{
    double file_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks) {
        const struct job_rank *row = facts->row;

        losses->shifting_s += or_zero(row->wait_s);
        losses->wait_error_s += or_zero(row->wait_error_s);
        losses->transfer_s += or_zero(row->transfer_s);
        losses->unjudged_s +=
            or_zero(row->wait_s >= 0 ? row->unclassified_s : row->mpi_s);
    }
    ARRAY_EACH (site, &inquiry->job->sites)
        if (site_is_file_io(site))
            file_s += or_zero(site->time_s.sum - or_zero(site->wait_s));
    losses->file_s = file_s;
    take(&losses->unjudged_s, &file_s);
    take(&losses->transfer_s, &file_s);
}

/* Waiting for ranks that are left out says nothing about the others. */
static double waiting_for_strangers_s(const struct job *job)
{
    double sum_s = 0;

    if (!job->selected.ranges.count)
        return 0;
    ARRAY_EACH (wait, &job->waits) {
        size_t causes = ranklist_count(&wait->causes);
        size_t strangers = causes;

        ARRAY_EACH (cause, &wait->causes.ranges)
            for (uint32_t rank = cause->first; rank <= cause->last; rank++)
                strangers -= ranklist_has(&job->selected, rank);
        if (causes)
            sum_s += or_zero(wait->wait_s) * (double)strangers / (double)causes;
    }
    return sum_s;
}

void losses_measure(struct inquiry *inquiry, struct losses *losses)
{
    *losses = (struct losses){0};
    form_cohorts(inquiry, losses);
    split_mpi_time(inquiry, losses);
    losses->shifting_s =
        or_zero(losses->shifting_s - waiting_for_strangers_s(inquiry->job));
    ARRAY_EACH (cohort, &losses->cohorts)
        losses->coupling_s +=
            (double)cohort->count * (losses->max_s - cohort->max_s);
}

void losses_claim(struct losses *losses, double cost_s)
{
    take(&losses->shifting_s, &cost_s);
    take(&losses->unjudged_s, &cost_s);
    take(&losses->transfer_s, &cost_s);
}

void losses_clear(struct losses *losses)
{
    ARRAY_CLEAR(&losses->cohorts);
    ranklist_clear(&losses->blamed);
}

double starved_share(const struct inquiry *inquiry)
{
    double starved_s = 0;
    double running_s = 0;

    ARRAY_EACH (facts, &inquiry->ranks) {
        starved_s += facts->starved_s;
        running_s += or_zero(facts->row->cpu_s) / facts->busy_threads;
    }
    return starved_s > 0 ? starved_s / (starved_s + running_s) : 0;
}
