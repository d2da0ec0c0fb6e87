/* maps.c - the page's heat maps: ranks by time, and senders by receivers. */
#include <math.h>

#include "merge/report/html/data.h"
#include "merge/report/words/phrase.h"

#define MATRIX_SIDE 128

static json_t *percent(double share)
{
    return json_of_number(round(100 * share));
}

static json_t *data_of_track(struct pool *pool, const struct job_track *track)
{
    json_t *cpu = json_array(), *mpi = json_array();

    ARRAY_EACH (bin, &track->bins) {
        cpu = json_with_item(cpu, percent(bin->cpu_share));
        mpi = json_with_item(mpi, percent(bin->mpi_share));
    }
    return json_pack("{ss so so}", "ranks",
                     phrase_ranks(pool, &track->ranks, DATA_RANKS_WIDTH), "cpu",
                     cpu, "mpi", mpi);
}

/* For each bin, the least and the most among the tracks. */
static json_t *data_of_memory(const struct job *job, size_t bins)
{
    json_t *memory = json_array();

    for (size_t i = 0; i < bins; i++) {
        double least = NAN, most = NAN;

        ARRAY_EACH (track, &job->tracks)
            if (i < track->bins.count) {
                least = fmin(least, track->bins.items[i].rss_bytes);
                most = fmax(most, track->bins.items[i].rss_bytes);
            }
        memory =
            json_with_item(memory, json_pack("[o o]", json_of_number(least),
                                             json_of_number(most)));
    }
    return memory;
}

json_t *data_of_timeline(const struct job *job)
{
    struct pool pool = {0};
    json_t *tracks = json_array();
    size_t bins = 0;

    ARRAY_EACH (track, &job->tracks) {
        bins = track->bins.count > bins ? track->bins.count : bins;
        tracks = json_with_item(tracks, data_of_track(&pool, track));
    }
    pool_clear(&pool);
    return json_pack("{so so so}", "bin", json_of_number(job->bin_s), "tracks",
                     tracks, "memory", data_of_memory(job, bins));
}

json_t *data_of_matrix(const struct job *job)
{
    struct pool pool = {0};
    struct job_link *cells =
        pool_alloc(&pool, (size_t)MATRIX_SIDE * MATRIX_SIDE, sizeof(*cells));
    uint32_t size = job->launch.size,
             block = size > MATRIX_SIDE ? (size - 1) / MATRIX_SIDE + 1 : 1;
    json_t *list;

    if (!cells)
        return NULL;
    ARRAY_EACH (link, &job->links)
        if (link->from < size && link->to < size) {
            struct job_link *cell =
                &cells[link->from / block * MATRIX_SIDE + link->to / block];

            cell->messages += link->messages;
            cell->sent_bytes += link->sent_bytes;
        }
    list = json_array();
    for (int i = 0; i < MATRIX_SIDE * MATRIX_SIDE; i++)
        if (cells[i].messages)
            list = json_with_item(
                list, json_pack("[i i o o]", i / MATRIX_SIDE, i % MATRIX_SIDE,
                                json_of_number((double)cells[i].sent_bytes),
                                json_of_number((double)cells[i].messages)));
    pool_clear(&pool);
    return json_pack("{sI so}", "block", (json_int_t)block, "cells", list);
}
