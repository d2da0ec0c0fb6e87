/* ranks.c - the table of ranks. */
#include "merge/analysis/pass.h"

static double asleep_s(const struct pass *pass, const struct rank *rank)
{
    const struct member *lead = &pass->crew.members.items[pass->crew.lead];
    const struct usage *usage = &rank->usage;

    if (pass->input.common->launch.mode == LAUNCH_NODE)
        return NAN;
    if (pass->crew.lead < rank->sampling.threads.count) {
        int64_t sleep_ns =
            rank->sampling.threads.items[pass->crew.lead].sleep_ns;

        if (sleep_ns >= 0)
            return seconds(sleep_ns);
        if (lead->sleep_ns > 0)
            return lead->sleep_ns / 1e9;
    }
    /* With several threads at work, the difference would say nothing. */
    if (usage->cpu_ns < 0 ||
        seconds(usage->cpu_ns) > 1.05 * pass_row(pass)->wall_s)
        return NAN;
    return fmax(0, pass_row(pass)->wall_s - seconds(usage->cpu_ns) -
                       fmax(0, seconds(usage->runqueue_ns)));
}

static void count_samples(const struct pass *pass, const struct rank *rank,
                          struct job_rank *row)
{
    if (pass->event == NO_EVENT ||
        (!rank->sampling.method && rank->sampling.samples.count == 0))
        return;
    row->samples = 0;
    row->complete_stacks = 0;
    ARRAY_EACH (sample, &rank->sampling.samples) {
        if (!pass_wants(pass, sample))
            continue;
        add_count(&row->samples, (int64_t)sample->count);
        if (sample->path && !pass->readings[sample->path].truncated)
            add_count(&row->complete_stacks, (int64_t)sample->count);
    }
}

static void split_window(const struct span *span, const struct mpi_profile *mpi,
                         struct job_rank *row)
{
    if (span->timing == TIMING_UNKNOWN)
        return;
    row->useful_s = span->window_s - fmax(0, span->mpi_s);
    row->mpi_s = span->mpi_s;
    row->unclassified_s = span->mpi_s;
    if (span->timing != TIMING_INTERCEPTED || mpi->wait_ns < 0)
        return;
    row->wait_s = fmin(seconds(mpi->wait_ns), row->mpi_s);
    row->wait_error_s = seconds(mpi->wait_error_ns);
    row->unclassified_s =
        fmin(fmax(0, seconds(mpi->unclassified_ns)), row->mpi_s - row->wait_s);
    row->transfer_s = fmax(0, row->mpi_s - row->wait_s - row->unclassified_s);
}

static int ranks_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct job_rank *row = JOB_PUSH(job_rank, &pass->job->ranks);

    (void)self;
    if (!row)
        return -1;
    row->rank = rank->rank;
    row->wall_s = seconds(rank->observed_ns - rank->start_ns);
    row->cpu_s = seconds(rank->usage.cpu_ns);
    row->off_cpu_s = asleep_s(pass, rank);
    row->runqueue_s = seconds(rank->usage.runqueue_ns);
    row->peak_rss_bytes = rank->usage.peak_rss_bytes;
    if (rank->end.state == ENDING_EXITED)
        row->exit_code = rank->end.exit_code;
    if (rank->end.state == ENDING_SIGNALED)
        row->signal = rank->end.signal;
    /* Handlers often turn a crash into an exit, or into another signal. */
    if (rank->end.crash_signal && row->signal == UNMEASURED)
        row->signal = rank->end.crash_signal;
    count_samples(pass, rank, row);
    split_window(&pass->span, &rank->mpi, row);
    if (text_set(&row->program, rank->program) < 0 ||
        text_set(&row->label, rank->label) < 0)
        return -1;
    return schema_copy(&placement_schema, &row->placement, &rank->placement);
}

static const char *source_name(const struct pass *pass)
{
    const char *name = "none";

    ARRAY_EACH (extra, &pass->extras) {
        if (extra->span.timing == TIMING_ESTIMATED)
            return "estimated";
        if (extra->span.timing == TIMING_INTERCEPTED)
            name = "intercepted";
    }
    return name;
}

static struct spread column(const struct job *job, size_t offset)
{
    struct tally tally = {0};

    ARRAY_EACH (row, &job->ranks) {
        double value = *(const double *)((const char *)row + offset);

        if (!isnan(value))
            tally_add(&tally, row->rank, 0, value);
    }
    return tally_spread(&tally, 0, 1);
}

static void spread_columns(struct job *job)
{
    struct tally peaks = {0};

    ARRAY_EACH (row, &job->ranks)
        if (row->peak_rss_bytes >= 0)
            tally_add(&peaks, row->rank, 0, (double)row->peak_rss_bytes);
    job->over_ranks = (struct rank_spreads){
        .wall_s = column(job, offsetof(struct job_rank, wall_s)),
        .cpu_s = column(job, offsetof(struct job_rank, cpu_s)),
        .useful_s = column(job, offsetof(struct job_rank, useful_s)),
        .mpi_s = column(job, offsetof(struct job_rank, mpi_s)),
        .wait_s = column(job, offsetof(struct job_rank, wait_s)),
        .peak_rss_bytes = tally_spread(&peaks, 0, 1),
    };
}

static int ranks_finish(void *self, struct pass *pass)
{
    (void)self;
    ARRAY_EACH (row, &pass->job->ranks) {
        const struct account *account =
            books_find(pass->input.books, row->rank);
        double finalize_s = fmax(0, account->finalize_s);

        row->mpi_s += finalize_s;
        if (isnan(row->wait_s)) {
            row->unclassified_s += finalize_s;
        } else {
            row->wait_s += finalize_s;
            row->caused_wait_s = account->caused_s;
        }
    }
    spread_columns(pass->job);
    return text_set(&pass->job->mpi_source, source_name(pass));
}

const struct part ranks_part = {.add = ranks_add, .finish = ranks_finish};
