/* facts.c - the little that findings keep of every rank. */
#include "merge/analysis/findings/facts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A thread is busy if it wants a core for this share of the run. */
#define BUSY_SHARE 0.1

static double seconds(int64_t ns)
{
    return ns > 0 ? (double)ns / 1e9 : 0;
}

/* In doubles, because stored instants may be anything. */
static double between(int64_t from_ns, int64_t to_ns)
{
    return ((double)to_ns - (double)from_ns) / 1e9;
}

static double wall_clock_s(const struct rank *rank, int64_t instant_ns)
{
    double offset_s =
        rank->mpi.clock_aligned ? (double)rank->mpi.clock_offset_ns / 1e9 : 0;

    return (double)rank->start_unix_ns / 1e9 + offset_s +
           between(rank->start_ns, instant_ns);
}

static void gather_samples(struct facts *facts, const struct rank *rank,
                           struct frames *frames)
{
    facts->period_s = seconds(rank->sampling.period_ns);
    ARRAY_EACH (sample, &rank->sampling.samples) {
        double weight_s = (double)sample->weight / 1e9;
        bool asleep = sample->state == SAMPLE_OFF_CPU;

        if (!sample_in_window(rank, sample))
            continue;
        if (!asleep)
            facts->all_cpu_s += weight_s;
        if (!sample_is_work(frames, rank, sample))
            continue;
        *(asleep ? &facts->work_asleep_s : &facts->work_cpu_s) += weight_s;
        if (frames_in_io(frames, sample->path))
            facts->io_s += weight_s;
        else if (asleep && sample->path &&
                 frames_own(frames, sample->path) == sample->path)
            facts->paging_s += weight_s;
    }
}

static void gather_threads(struct facts *facts, const struct rank *rank)
{
    double wall_s = fmax(between(rank->start_ns, rank->observed_ns), 1e-9);
    double runqueue_s = seconds(rank->usage.runqueue_ns);
    double demand = (seconds(rank->usage.cpu_ns) + runqueue_s) / wall_s;
    uint32_t busy = 0;

    ARRAY_EACH (thread, &rank->sampling.threads)
        busy += seconds(thread->cpu_ns) + seconds(thread->runqueue_ns) >=
                BUSY_SHARE * wall_s;
    /* Under --stat there may be no threads to count. */
    facts->busy_threads =
        (uint32_t)fmin(fmax(fmax(busy, ceil(demand - 0.5)), 1), 1e6);
    facts->starved_s = fmin(runqueue_s / facts->busy_threads, wall_s);
}

static void gather_clock(struct facts *facts, const struct rank *rank)
{
    facts->clock_hz = NAN;
    ARRAY_EACH (counter, &rank->counters)
        if (counter->name && strcmp(counter->name, "cycles") == 0 &&
            counter->value > 0 && rank->usage.cpu_ns > 0)
            facts->clock_hz = counter->value / seconds(rank->usage.cpu_ns);
}

/* Memory that is allocated once grows in one step. A leak grows in each. */
static double steady_growth_bytes(const struct rank *rank)
{
    enum {
        STEPS = 4
    };
    size_t count = rank->timeline.count;
    double rss[STEPS + 1];

    if (count < 2 * STEPS + 2)
        return 0;
    /* The last point may have been taken after the memory was released. */
    for (size_t i = 0; i <= STEPS; i++)
        rss[i] = (double)rank->timeline
                     .items[(count - 2) * (STEPS + i) / STEPS / 2]
                     .rss_bytes;
    for (size_t i = 0; i < STEPS; i++)
        if (rss[i] <= 0 ||
            rss[i + 1] - rss[i] <= (rss[STEPS] - rss[0]) / (3 * STEPS))
            return 0;
    return fmax(rss[STEPS] - rss[0], 0);
}

static void gather_mpi(struct facts *facts, const struct rank *rank)
{
    const struct mpi_profile *mpi = &rank->mpi;

    facts->uses_mpi = rank_has_window(rank);
    facts->finalizing = facts->uses_mpi && mpi->window_end_ns > 0;
    facts->aborted = mpi->aborted;
    facts->abort_code = mpi->abort_code;
    facts->open.peer = NO_RANK;
    ARRAY_EACH (site, &mpi->sites) {
        facts->sent_bytes += (double)site->sent_bytes;
        if (!mpi->open_site || site->id != mpi->open_site)
            continue;
        facts->open = (struct open_call){
            .path = site->path,
            .peer = mpi->open_peer,
            .collective = mpi->open_collective,
            .age_s = between(mpi->open_since_ns, rank->observed_ns),
        };
        if (site->calls > 1)
            facts->open.usual_s = seconds(site->time_ns) / (double)site->calls;
        snprintf(facts->open.name, sizeof(facts->open.name), "%s",
                 site->call ? site->call : "MPI");
    }
}

static void gather_ending(struct facts *facts, const struct rank *rank)
{
    const struct ending *end = &rank->end;

    facts->end = *end;
    facts->last_path = rank->sampling.last_path;
    facts->last_path_age_s =
        between(rank->sampling.last_seen_ns, rank->observed_ns);
    facts->started_at_s = wall_clock_s(rank, rank->start_ns);
    facts->ended_at_s = wall_clock_s(rank, rank->observed_ns);
    facts->crashed_at_s = end->crash_signal && end->crash_ns > 0
                              ? wall_clock_s(rank, end->crash_ns)
                              : facts->ended_at_s;
    facts->told_at_s = end->told_signal && end->told_ns > 0
                           ? wall_clock_s(rank, end->told_ns)
                           : facts->ended_at_s;
    facts->due_at_s =
        end->state == ENDING_UNSEEN && rank->next_snapshot_ns > rank->observed_ns
            ? wall_clock_s(rank, rank->next_snapshot_ns)
            : facts->ended_at_s;
}

void facts_gather(struct facts *facts, const struct rank *rank,
                  struct frames *frames)
{
    *facts = (struct facts){
        .rank = rank->rank,
        .swap_bytes = rank->usage.peak_swap_bytes,
        .major_faults = rank->usage.major_faults,
        .growth_bytes = steady_growth_bytes(rank),
    };
    gather_samples(facts, rank, frames);
    gather_threads(facts, rank);
    gather_clock(facts, rank);
    gather_mpi(facts, rank);
    gather_ending(facts, rank);
}
