/* timeline.c - CPU, MPI and memory over time, by rows of nearby ranks. */
#include "merge/analysis/pass.h"

#define TRACKS_MAX 256
#define BINS_MAX 100
#define BIN_MIN_S 0.02

struct bin_sum {
    double cpu_s;
    double cpu_span_s; /* the time over which cpu_s is known */
    double mpi_s;
    double mpi_span_s;
    double rss_bytes;
};

struct timeline {
    struct bin_sum sums[BINS_MAX]; /* of the latest track */
    size_t bins;
    size_t ranks_per_track;
    size_t ranks_in_track;
    bool has_points;
};

static void plan(struct timeline *timeline, struct pass *pass)
{
    const struct tables_input *input = &pass->input;
    double wall_s = seconds(input->books->longest_ns);
    size_t ranks = books_count(input->books, input->selected);

    timeline->ranks_per_track = (ranks + TRACKS_MAX - 1) / TRACKS_MAX;
    timeline->bins = (size_t)fmax(1, fmin(BINS_MAX, floor(wall_s / BIN_MIN_S)));
    pass->job->bin_s = fmax(wall_s, 1e-6) / (double)timeline->bins;
}

static int close_track(struct timeline *timeline, struct job *job)
{
    struct job_track *track = &job->tracks.items[job->tracks.count - 1];
    struct job_bin *bins = ARRAY_GROW(&track->bins, timeline->bins);

    if (!bins)
        return -1;
    for (size_t i = 0; i < timeline->bins; i++) {
        const struct bin_sum *sum = &timeline->sums[i];

        bins[i].cpu_share =
            sum->cpu_span_s > 0 ? sum->cpu_s / sum->cpu_span_s : NAN;
        bins[i].mpi_share =
            sum->mpi_span_s > 0 ? fmin(1, sum->mpi_s / sum->mpi_span_s) : NAN;
        bins[i].rss_bytes = sum->rss_bytes > 0 ? sum->rss_bytes : NAN;
    }
    memset(timeline->sums, 0, sizeof(timeline->sums));
    timeline->ranks_in_track = 0;
    return 0;
}

/* Totals and instants in seconds; NAN where unknown. */
struct point {
    double at_s;
    double cpu_s;
    double mpi_s;
    double rss_bytes;
};

static void spread_over_bins(struct timeline *timeline, double bin_s,
                             const struct point *from, const struct point *to)
{
    double length_s = to->at_s - from->at_s;
    double cpu_rate = (to->cpu_s - from->cpu_s) / length_s;
    double mpi_rate = (to->mpi_s - from->mpi_s) / length_s;
    double first = from->at_s / bin_s;

    for (size_t i = first < BINS_MAX ? (size_t)first : BINS_MAX;
         i < timeline->bins && (double)i * bin_s < to->at_s; i++) {
        struct bin_sum *sum = &timeline->sums[i];
        double start_s = (double)i * bin_s;
        double span_s =
            (to->at_s < start_s + bin_s ? to->at_s : start_s + bin_s) -
            (from->at_s > start_s ? from->at_s : start_s);

        if (cpu_rate >= 0) {
            sum->cpu_s += cpu_rate * span_s;
            sum->cpu_span_s += span_s;
        }
        if (mpi_rate >= 0) {
            sum->mpi_s += mpi_rate * span_s;
            sum->mpi_span_s += span_s;
        }
        if (to->rss_bytes > sum->rss_bytes)
            sum->rss_bytes = to->rss_bytes;
    }
}

/* Each rank runs from its own start, so no clocks need to agree. Processes that
 * were watched on one node have the same clock, and start at any time.
 */
static double start_s(const struct pass *pass, const struct rank *rank)
{
    if (pass->input.common->launch.mode < LAUNCH_ATTACH)
        return 0;
    return fmax(0, ((double)rank->start_unix_ns -
                    (double)pass->input.books->first_unix_ns) /
                       1e9);
}

static void add_gauges(struct timeline *timeline, const struct pass *pass,
                       const struct rank *rank)
{
    const double origin_s = start_s(pass, rank);
    bool timed = pass->span.timing == TIMING_INTERCEPTED;
    struct point last = {.at_s = origin_s};

    ARRAY_EACH (gauge, &rank->timeline) {
        struct point point = {
            .at_s = origin_s +
                    ((double)gauge->at_ns - (double)rank->start_ns) / 1e9,
            .cpu_s = seconds(gauge->cpu_ns),
            /* Before MPI_Init returns, the wrappers have nothing to tell. */
            .mpi_s = timed && gauge->mpi_ns < 0 ? last.mpi_s
                                                : seconds(gauge->mpi_ns),
            .rss_bytes = (double)gauge->rss_bytes};

        if (point.at_s <= last.at_s)
            continue;
        spread_over_bins(timeline, pass->job->bin_s, &last, &point);
        timeline->has_points = true;
        last = point;
    }
}

static int timeline_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct timeline *timeline = self;
    struct job *job = pass->job;

    if (timeline->bins == 0)
        plan(timeline, pass);
    if (timeline->ranks_in_track == 0 && !JOB_PUSH(job_track, &job->tracks))
        return -1;
    if (ranklist_add(&job->tracks.items[job->tracks.count - 1].ranks,
                     rank->rank, rank->rank) < 0)
        return -1;
    add_gauges(timeline, pass, rank);
    if (++timeline->ranks_in_track == timeline->ranks_per_track)
        return close_track(timeline, job);
    return 0;
}

static int timeline_finish(void *self, struct pass *pass)
{
    struct timeline *timeline = self;
    struct job *job = pass->job;

    if (timeline->has_points)
        return timeline->ranks_in_track ? close_track(timeline, job) : 0;
    ARRAY_EACH (track, &job->tracks)
        schema_clear(&job_track_schema, track);
    ARRAY_CLEAR(&job->tracks);
    return 0;
}

const struct part timeline_part = {.size = sizeof(struct timeline),
                                   .add = timeline_add,
                                   .finish = timeline_finish};
