/* section.c - turning the MPI section into a rank's profile. */
#include "agent/mpi/section.h"

#include <string.h>

#include "agent/mpi/records.h"

/* A checkpoint ships this many records, to keep the agent cheap. */
#define CHECKPOINT_RECORDS 1024
/* A rank whose last call was an empty poll this recently is still polling. */
#define POLLING_NS (100 * NS_PER_MS)
/* A wrapper costs about this many readings of the clock. */
#define READINGS_PER_CALL 3

static int64_t length_ns(const struct reading *reading, int64_t ticks)
{
    return ticks_to_ns((double)ticks, reading->ns_per_tick);
}

static int64_t age_ns(const struct reading *reading, int64_t instant)
{
    return length_ns(reading,
                     (int64_t)((uint64_t)reading->now.ticks - instant));
}

static uint32_t at_most(uint32_t count, uint32_t most)
{
    return count < most ? count : most;
}

struct reading section_open(const struct target *target,
                            const struct mpi_section *section, int64_t until_ns)
{
    struct tick_clock clock = section->clock;
    struct reading reading = {
        .target = target, .section = section, .now = ticks_mark(&clock)};

    reading.ns_per_tick = ticks_length_ns(&clock, section->origin, reading.now);
    if (until_ns > 0 && until_ns < reading.now.ns) {
        reading.now.ticks -= ticks_to_ns((double)(reading.now.ns - until_ns),
                                         1 / reading.ns_per_tick);
        reading.now.ns = until_ns;
    }
    return reading;
}

/* How much of the time since 'instant' counts, in a call that is still open. */
static int64_t open_ns(const struct reading *reading, int64_t instant)
{
    const struct mpi_section *section = reading->section;
    int64_t measured_ns = reading->now.ns - reading->target->measure_from_ns;
    int64_t ns = age_ns(reading, instant);

    if (section->window_end_ns || section->paused_since_ns || measured_ns < 0)
        return 0;
    return ns < measured_ns ? ns : measured_ns;
}

static const struct section_call *oldest_open(const struct mpi_section *section)
{
    const struct section_call *oldest = NULL;

    for (size_t i = 0; i < COUNT_OF(section->open); i++) {
        const struct section_call *call = &section->open[i];

        if (call->site && section->aborted && call->site == section->abort_site)
            return call;
        if (call->site && (!oldest || call->since < oldest->since))
            oldest = call;
    }
    return oldest;
}

int64_t section_busy_ns(const struct reading *reading)
{
    const struct mpi_section *section = reading->section;
    int64_t ns = length_ns(reading, section->busy_ticks);

    if (oldest_open(section))
        ns += open_ns(reading, section->counted_until);
    return ns;
}

static void read_open_call(const struct reading *reading,
                           struct mpi_profile *mpi)
{
    const struct mpi_section *section = reading->section;
    const struct section_call *open = oldest_open(section);
    struct section_call call = section->polling;

    if (open && open->site != call.site)
        call = *open;
    else if (!open && age_ns(reading, section->counted_until) > POLLING_NS)
        return;
    if (call.site == 0 || call.site > mpi->sites.count)
        return;
    mpi->open_site = call.site;
    mpi->open_since_ns = reading->now.ns - age_ns(reading, call.since);
    mpi->open_peer = call.peer >= 0 ? call.peer : UNMEASURED;
    mpi->open_collective = call.collective;
}

/* Sites come in the order of their ids, from 1. */
static void add_open_time(const struct reading *reading,
                          struct mpi_profile *mpi)
{
    for (size_t i = 0; i < COUNT_OF(reading->section->open); i++) {
        struct section_call call = reading->section->open[i];

        if (call.site > 0 && call.site <= mpi->sites.count)
            mpi->sites.items[call.site - 1].time_ns +=
                open_ns(reading, call.since);
    }
}

static int read_sites(const struct reading *reading, struct mpi_profile *mpi,
                      struct calltree *tree)
{
    uint32_t count = at_most(reading->section->site_count, SECTION_SITES);

    for (uint32_t id = 1; id < count; id++) {
        struct section_site row = reading->section->sites[id];
        struct mpi_site *site = schema_push(&mpi_site_schema, &mpi->sites);

        if (!site || !(site->call = strndup(row.call, sizeof(row.call))))
            return -1;
        site->id = id;
        site->path = calltree_call_address(
            tree, 0, target_module(reading->target, row.module, tree),
            row.address);
        site->calls = row.calls;
        site->sent_bytes = row.sent_bytes;
        site->time_ns = length_ns(reading, row.ticks);
        site->judged_ns = length_ns(reading, row.judged_ticks);
        site->local_ns = length_ns(reading, row.local_ticks);
    }
    add_open_time(reading, mpi);
    return 0;
}

static int read_peers(const struct mpi_section *section,
                      struct mpi_profile *mpi)
{
    uint32_t count = at_most(section->peer_count, SECTION_PEERS);

    for (uint32_t i = 0; i < count; i++) {
        const struct section_peer *row = &section->peers[i];
        struct mpi_peer *peer = ARRAY_PUSH(&mpi->peers);

        if (!peer)
            return -1;
        peer->rank = row->rank;
        peer->messages = row->messages;
        peer->sent_bytes = row->sent_bytes;
    }
    return 0;
}

static int read_communicators(const struct mpi_section *section,
                              struct mpi_profile *mpi)
{
    uint32_t count =
        at_most(section->communicator_count, SECTION_COMMUNICATORS);

    for (uint32_t i = 0; section->state != SECTION_FINALIZED && i < count;
         i++) {
        struct section_communicator row = section->communicators[i];
        struct mpi_communicator *communicator;

        if (!row.id || row.size < 2)
            continue;
        communicator = ARRAY_PUSH(&mpi->communicators);
        if (!communicator)
            return -1;
        communicator->id = row.id;
        communicator->size = row.size;
        communicator->collectives = row.collectives;
    }
    return 0;
}

static void read_window(const struct reading *reading, struct mpi_profile *mpi)
{
    const struct mpi_section *section = reading->section;
    int64_t start_ns = section->origin.ns;
    int64_t end_ns = section->window_end_ns;
    int64_t paused_since_ns = section->paused_since_ns;

    if (start_ns < reading->target->measure_from_ns)
        start_ns = reading->target->measure_from_ns;
    if (start_ns > reading->now.ns)
        start_ns = reading->now.ns;
    if (end_ns > 0 && start_ns > end_ns)
        start_ns = end_ns;
    mpi->window_start_ns = start_ns;
    mpi->window_end_ns = end_ns > 0 ? end_ns : UNMEASURED;
    mpi->mpi_ns = section_busy_ns(reading);
    mpi->paused_ns = section->paused_ns;
    if (paused_since_ns > 0 && paused_since_ns < reading->now.ns)
        mpi->paused_ns += reading->now.ns - paused_since_ns;
}

static int64_t estimate_cost_ns(const struct reading *reading,
                                const struct mpi_profile *mpi)
{
    enum {
        BATCHES = 4,
        READINGS = 16
    };
    struct tick_clock clock = reading->section->clock;
    int64_t least = INT64_MAX;
    double calls = 0;

    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t start = ticks_read(&clock);
        int64_t end = start;

        for (int i = 0; i < READINGS; i++)
            end = ticks_read(&clock);
        least = end - start < least ? end - start : least;
    }
    ARRAY_EACH (site, &mpi->sites)
        calls += (double)site->calls;
    return ticks_to_ns(calls * READINGS_PER_CALL * (double)least / READINGS,
                       reading->ns_per_tick);
}

int section_read(const struct reading *reading, struct mpi_profile *mpi,
                 struct calltree *tree)
{
    const struct mpi_section *section = reading->section;
    bool last = reading->target->ended || section->aborted;

    mpi->intercepted = true;
    mpi->world_rank = section->world_rank;
    mpi->world_size = section->world_size;
    mpi->aborted = section->aborted;
    mpi->abort_code = section->abort_code;
    read_window(reading, mpi);
    if (read_sites(reading, mpi, tree) < 0 || read_peers(section, mpi) < 0 ||
        read_communicators(section, mpi) < 0)
        return -1;
    read_open_call(reading, mpi);
    mpi->cost_ns = estimate_cost_ns(reading, mpi);
    return records_read(section, reading->ns_per_tick,
                        last ? MPI_SAMPLE_MOST : CHECKPOINT_RECORDS,
                        &mpi->sample);
}
