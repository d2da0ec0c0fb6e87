/* efficiency.c - POP's efficiencies, from the table of ranks. */
#include "merge/analysis/pass.h"

/* With more of the window unjudged, waiting cannot be told from transfer. */
#define UNCLASSIFIED_MAX_SHARE 0.05

/* With more ranks whose MPI time is unknown, the rest do not tell the job's. */
#define UNKNOWN_MAX_SHARE 0.05

struct sums {
    double ranks;
    double useful_s;
    double unclassified_s;
    double least_transfer_s;
    bool has_waits;
    double members[PROGRAMS_MAX];
    double most_useful_s[PROGRAMS_MAX];
};

static bool job_has_mpi(const struct pass *pass)
{
    ARRAY_EACH (extra, &pass->extras)
        if (extra->span.timing != TIMING_NONE)
            return true;
    return false;
}

static bool too_little_is_known(const struct pass *pass)
{
    double unknown = 0;

    ARRAY_EACH (extra, &pass->extras)
        unknown += extra->span.timing == TIMING_UNKNOWN;
    return unknown > UNKNOWN_MAX_SHARE * (double)pass->extras.count;
}

/* The length of a rank's window; NAN for a rank that is not to be judged. */
static double window_s(const struct job_rank *row, bool has_mpi)
{
    return has_mpi ? row->useful_s + row->mpi_s : row->useful_s;
}

static void add_rank(struct sums *sums, const struct job_rank *row,
                     uint32_t program, double stretch)
{
    double useful_s = row->useful_s * stretch;

    sums->ranks++;
    sums->members[program]++;
    sums->useful_s += useful_s;
    sums->most_useful_s[program] = fmax(sums->most_useful_s[program], useful_s);
    sums->unclassified_s += row->unclassified_s * stretch;
    sums->has_waits &= !isnan(row->wait_s);
    sums->least_transfer_s =
        fmin(sums->least_transfer_s, row->transfer_s * stretch);
}

static void conclude(struct job *job, const struct sums *sums, bool has_mpi)
{
    double budget_s = sums->ranks * job->window_s;
    double critical_s = 0;
    double ideal_s;

    /* Each executable's ranks are held against their own busiest. */
    for (size_t i = 0; i < PROGRAMS_MAX; i++)
        critical_s += sums->members[i] * sums->most_useful_s[i];
    job->wasted_s = fmax(0, budget_s - sums->useful_s);
    job->efficiency.parallel = fmin(1, sums->useful_s / budget_s);
    if (critical_s > 0)
        job->efficiency.load_balance = fmin(1, sums->useful_s / critical_s);
    if (!has_mpi)
        return;
    job->efficiency.communication = fmin(1, critical_s / budget_s);
    if (!sums->has_waits ||
        sums->unclassified_s > UNCLASSIFIED_MAX_SHARE * budget_s)
        return;
    ideal_s = fmax(critical_s,
                   sums->ranks * (job->window_s - sums->least_transfer_s));
    job->efficiency.transfer = fmin(1, ideal_s / budget_s);
    if (ideal_s > 0)
        job->efficiency.serialisation = critical_s / ideal_s;
}

static int efficiency_finish(void *self, struct pass *pass)
{
    struct job *job = pass->job;
    struct sums sums = {.least_transfer_s = INFINITY, .has_waits = true};
    bool has_mpi = job_has_mpi(pass);

    (void)self;
    ARRAY_EACH (row, &job->ranks)
        job->window_s = fmax(job->window_s, window_s(row, has_mpi));
    if (job->launch.mode == LAUNCH_NODE)
        job->window_s = job->wall_s;
    /* Processes that were only watched all "ran" for as long as the watch. */
    if (!(job->window_s > 0) || job->launch.mode == LAUNCH_NODE ||
        (job->launch.mode == LAUNCH_ATTACH && !has_mpi) ||
        too_little_is_known(pass))
        return 0;
    for (size_t i = 0; i < job->ranks.count; i++) {
        const struct rank_extra *extra = &pass->extras.items[i];
        double own_s = window_s(&job->ranks.items[i], has_mpi);

        /* Ranks that were cut off were last seen at different instants, which
         * is no imbalance.
         */
        if (own_s > 0)
            add_rank(&sums, &job->ranks.items[i], extra->program,
                     extra->span.cut ? job->window_s / own_s : 1);
    }
    conclude(job, &sums, has_mpi);
    return 0;
}

const struct part efficiency_part = {.finish = efficiency_finish};
