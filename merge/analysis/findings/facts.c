/* facts.c - the little that findings keep of every rank. */
#include "merge/analysis/findings/facts.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* A thread is busy if it wants a core for this share of the run. */
#define BUSY_SHARE 0.1

/* Reads that yield less are waiting for input, as from a terminal. */
#define MIN_FILE_BYTES_PER_S 1e5

/* In a stall, MPI time grows at no more than this share of its usual rate. */
#define STALL_SHARE 0.002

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

static double counted(const struct rank *rank, const char *name)
{
    ARRAY_EACH (counter, &rank->counters)
        if (counter->status <= COUNTER_SCALED && counter->name &&
            strcmp(counter->name, name) == 0)
            return counter->value;
    return NAN;
}

static bool is_in_read(const struct frames *frames, const struct sample *sample)
{
    const char *name = path_function(frames->tree, sample->path)->name;

    return sample_is_io(frames, sample) && name && strstr(name, "read");
}

static void gather_samples(struct facts *facts, const struct rank *rank,
                           const struct frames *frames)
{
    double reading_s = 0;

    facts->period_s = seconds(rank->sampling.period_ns);
    ARRAY_EACH (sample, &rank->sampling.samples) {
        double weight_s = (double)sample->weight / 1e9;
        bool asleep = sample->state == SAMPLE_OFF_CPU;

        if (!sample_in_window(rank, sample) || sample->path >= frames->count)
            continue;
        if (!asleep)
            facts->cpu_s += weight_s;
        if (!asleep &&
            sample_activity(sample, frames->readings) == ACTIVITY_MPI)
            facts->mpi_cpu_s += weight_s;
        if (!sample_is_work(frames, sample))
            continue;
        facts->work_s += weight_s;
        if (asleep && is_in_read(frames, sample))
            reading_s += weight_s;
        else if (sample_is_io(frames, sample))
            facts->io_s += weight_s;
        else if (asleep && sample->path &&
                 frames_own(frames, sample->path) == sample->path)
            facts->paging_s += weight_s;
    }
    if (!(counted(rank, "io.read-bytes") < MIN_FILE_BYTES_PER_S * reading_s))
        facts->io_s += reading_s;
}

static void gather_team(struct facts *facts, const struct crew *crew)
{
    double most_ns = -1;
    double idle_ns = 0;
    double mpi_ns = 0;

    for (uint32_t i = 0; i < crew->members.count; i++) {
        const struct member *member = &crew->members.items[i];
        double work_ns =
            member->cpu_ns - member->idle_cpu_ns - member->mpi_cpu_ns;

        if (!member_in_team(crew, i))
            continue;
        facts->team++;
        idle_ns += member->idle_cpu_ns + member->idle_sleep_ns;
        mpi_ns = fmax(mpi_ns, member->mpi_cpu_ns + member->mpi_sleep_ns -
                                  member->mpi_edge_ns);
        if (work_ns > most_ns) {
            most_ns = work_ns;
            facts->busiest_thread = i;
        }
    }
    /* The others idle while one is in MPI, but that loss is MPI's. */
    if (facts->team > 1)
        facts->idle_s =
            fmax(idle_ns - (facts->team - 1) * mpi_ns, 0) / facts->team / 1e9;
}

static void gather_threads(struct facts *facts, const struct rank *rank)
{
    double wall_s = fmax(between(rank->start_ns, rank->observed_ns), 1e-9);
    double runqueue_s = seconds(rank->usage.runqueue_ns);
    double demand = (seconds(rank->usage.cpu_ns) + runqueue_s) / wall_s;
    double alive = 0;

    /* Threads that live one after another do not add up. */
    ARRAY_EACH (thread, &rank->sampling.threads)
        if (seconds(thread->cpu_ns) + seconds(thread->runqueue_ns) >=
            BUSY_SHARE * wall_s)
            alive +=
                thread->wall_ns > 0 ? seconds(thread->wall_ns) / wall_s : 1;
    /* Under --stat there may be no threads to count. */
    facts->busy_threads =
        (uint32_t)fmin(fmax(round(fmax(alive, demand)), 1), 1e6);
    facts->starved_s = fmin(runqueue_s / facts->busy_threads, wall_s);
}

static void gather_counters(struct facts *facts, const struct rank *rank)
{
    double cpu_s = seconds(rank->usage.cpu_ns);

    facts->clock_hz = cpu_s > 0 ? counted(rank, "cycles") / cpu_s : NAN;
    facts->io_bytes =
        counted(rank, "io.read-bytes") + counted(rank, "io.write-bytes");
    facts->io_calls =
        counted(rank, "io.read-calls") + counted(rank, "io.write-calls");
}

/* Totals are converted from cycles afresh each time, so even without a call
 * they move a little.
 */
static void gather_stall(struct facts *facts, const struct rank *rank)
{
    double usual_share =
        seconds(rank->mpi.mpi_ns) / between(rank->start_ns, rank->observed_ns);
    const struct gauge *first = NULL;

    ARRAY_EACH (gauge, &rank->timeline) {
        if (gauge->mpi_ns <= 0 ||
            (facts->finalizing && gauge->at_ns > rank->mpi.window_end_ns))
            continue;
        if (!first || between(gauge[-1].mpi_ns, gauge->mpi_ns) >
                          STALL_SHARE * usual_share *
                              between(gauge[-1].at_ns, gauge->at_ns))
            first = gauge;
        if (between(first->at_ns, gauge->at_ns) > facts->stall_s) {
            facts->stall_s = between(first->at_ns, gauge->at_ns);
            facts->stall_at_s = between(rank->start_ns, first->at_ns);
        }
    }
}

static void gather_waits(struct facts *facts, const struct rank *rank)
{
    int64_t most_ns = 0;

    facts->peer = facts->cause = NO_RANK;
    ARRAY_EACH (wait, &rank->mpi.waits) {
        if (wait->wait_ns > most_ns) {
            most_ns = wait->wait_ns;
            facts->peer = wait->peer;
            facts->cause = wait->cause;
        }
    }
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
    for (size_t i = 0; i <= STEPS; i++) {
        size_t point = (count - 2) * (STEPS + i) / STEPS / 2;

        rss[i] = (double)rank->timeline.items[point].rss_bytes;
    }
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
    facts->communicator_count = mpi->communicators.count;
    for (size_t i = 0; i < mpi->communicators.count && i < KEPT_COMMUNICATORS;
         i++)
        facts->communicators[i] = mpi->communicators.items[i].id;
    ARRAY_EACH (site, &mpi->sites) {
        facts->mpi_calls += (double)site->calls;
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
    facts->due_at_s = end->state == ENDING_UNSEEN &&
                              rank->next_snapshot_ns > rank->observed_ns
                          ? wall_clock_s(rank, rank->next_snapshot_ns)
                          : facts->ended_at_s;
}

void facts_gather(struct facts *facts, const struct rank *rank,
                  const struct frames *frames)
{
    *facts = (struct facts){
        .rank = rank->rank,
        .has_children = frames->crew.has_children,
        .paused_s = seconds(rank->mpi.paused_ns),
        .swap_bytes = rank->usage.peak_swap_bytes,
        .major_faults = rank->usage.major_faults,
        .growth_bytes = steady_growth_bytes(rank),
    };
    gather_samples(facts, rank, frames);
    gather_threads(facts, rank);
    gather_team(facts, &frames->crew);
    gather_counters(facts, rank);
    gather_mpi(facts, rank);
    gather_stall(facts, rank);
    gather_waits(facts, rank);
    gather_ending(facts, rank);
}
