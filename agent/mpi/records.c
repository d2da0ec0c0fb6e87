/* records.c - reading the sampled operations out of the MPI section. */
#include "agent/mpi/records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/hash.h"

#define DOUBLINGS 64

/* The lowest threshold, of 'from' and its doublings, that leaves 'most'. */
static double raise_threshold(const struct section_record *rows, uint32_t count,
                              double from, uint32_t most)
{
    uint32_t within[DOUBLINGS] = {0};
    int doublings = 0;

    if (count <= most)
        return from;
    for (uint32_t i = 0; i < count; i++) {
        double excess = rows[i].weight / mpi_key_draw(rows[i].key) / from;

        within[excess >= 1 && excess < 0x1p63 ? ilogb(excess) : 0]++;
    }
    while (count > most && doublings < DOUBLINGS)
        count -= within[doublings++];
    return ldexp(from, doublings);
}

/* False if the application was rewriting the row. */
static bool copy_row(struct section_record *to,
                     const struct section_record *from)
{
    uint64_t key = from->key;

    memcpy(to, from, sizeof(*to));
    atomic_thread_fence(memory_order_acquire);
    return key && from->key == key;
}

static struct mpi_record convert(const struct section_record *row,
                                 int64_t origin, double ns_per_tick)
{
    double post_ago = (double)row->post_ago;

    return (struct mpi_record){
        .key = row->key,
        .role = row->role,
        .flags = row->flags,
        .site = row->site,
        .peer = row->peer,
        .tag = row->tag,
        .end_ns = ticks_to_ns((double)(int64_t)((uint64_t)row->end - origin),
                              ns_per_tick),
        .busy_ns = ticks_to_ns(row->busy, ns_per_tick),
        .weight_ns = ticks_to_ns(row->weight, ns_per_tick),
        .post_ago_ns = ticks_to_ns(post_ago, ns_per_tick),
        .resume_ago_ns = ticks_to_ns(post_ago - row->resume_after, ns_per_tick),
        .prior_site = row->prior_site,
        .prior_peer = row->prior_peer,
        .prior_ns = ticks_to_ns(row->prior, ns_per_tick),
        .prior_ago_ns = ticks_to_ns(post_ago + row->prior_before, ns_per_tick),
        .step_site = row->step_site,
    };
}

int records_read(const struct mpi_section *section, double ns_per_tick,
                 uint32_t most, struct mpi_sample *sample)
{
    uint32_t count = section->record_count;
    double threshold = section->threshold;

    if (count > MPI_SAMPLE_MOST)
        count = MPI_SAMPLE_MOST;
    threshold = raise_threshold(section->records, count, threshold, most);
    sample->clock_id = hash_bytes(&section->clock, sizeof(section->clock));
    sample->origin_ticks = section->origin.ticks;
    sample->origin_ns = section->origin.ns;
    sample->ns_per_tick = ns_per_tick;
    sample->threshold_ns = ticks_to_ns(threshold, ns_per_tick);
    for (uint32_t i = 0; i < count; i++) {
        struct section_record row;
        struct mpi_record *record;

        if (!copy_row(&row, &section->records[i]) ||
            row.weight < threshold * mpi_key_draw(row.key))
            continue;
        record = ARRAY_PUSH(&sample->records);
        if (!record)
            return -1;
        *record = convert(&row, sample->origin_ticks, ns_per_tick);
    }
    return 0;
}
