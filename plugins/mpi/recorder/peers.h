/* peers.h - the rank's row of the communication matrix. */
#ifndef HPCPROF_MPI_PEERS_H
#define HPCPROF_MPI_PEERS_H

#include <stdbool.h>
#include <stdint.h>

/* False if memory ran out. */
bool peers_start(int world_size);

/* Count one message to a rank of MPI_COMM_WORLD, or to NO_RANK. */
void peers_add(int32_t rank, uint64_t bytes);

#endif
