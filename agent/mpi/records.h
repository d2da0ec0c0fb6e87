/* records.h - reading the sampled operations out of the MPI section. */
#ifndef HPCPROF_AGENT_MPI_RECORDS_H
#define HPCPROF_AGENT_MPI_RECORDS_H

#include "common/tables/mpi_section.h"

/* Fill in the empty 'sample' with at most 'most' records, by raising the
 * threshold if need be. Returns -1 if memory ran out.
 */
int records_read(const struct mpi_section *section, double ns_per_tick,
                 uint32_t most, struct mpi_sample *sample);

/* A length in ticks, which may be any value, as a sane one in nanoseconds. */
static inline int64_t ticks_to_ns(double ticks, double ns_per_tick)
{
    double ns = ticks * ns_per_tick;

    return ns > 0 && ns < 1e18 ? (int64_t)(ns + 0.5) : 0;
}

#endif
