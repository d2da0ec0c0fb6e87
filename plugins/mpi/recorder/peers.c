/* peers.c - the rank's row of the communication matrix. */
#include "plugins/mpi/recorder/peers.h"

#include <stdlib.h>

#include "plugins/mpi/recorder/recorder.h"

/* 1 + each rank's row. Only the pages of real peers are ever touched. */
static uint32_t *rows;
static uint32_t row_count;

bool peers_start(int world_size)
{
    rows = calloc(world_size, sizeof(*rows));
    return rows;
}

void peers_add(int32_t rank, uint64_t bytes)
{
    struct mpi_section *section = recorder.section;
    struct section_peer *peer;

    if (UNLIKELY(rank < 0 || !recorder.counting))
        return;
    if (UNLIKELY(!rows[rank])) {
        if (row_count == SECTION_PEERS) {
            section->peers_overflowed = true;
            return;
        }
        section->peers[row_count].rank = rank;
        section->peer_count = rows[rank] = ++row_count;
    }
    peer = &section->peers[rows[rank] - 1];
    peer->messages++;
    peer->sent_bytes += bytes;
}
