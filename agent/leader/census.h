/* census.h - deciding, from a roster, which ending rank closes the result. */
#ifndef HPCPROF_LEADER_CENSUS_H
#define HPCPROF_LEADER_CENSUS_H

#include "common/shipping/protocol.h"
#include "common/shipping/roster.h"

struct census {
    uint32_t size; /* as far as is known */
    uint32_t seen;
    uint32_t running;
    uint32_t lowest; /* of those seen */
};

/* 'size' is 0 if it is unknown. */
struct census census_take(const struct bytes *roster, uint32_t size);

/* The duty of the one rank that speaks for those now ending on a node. */
enum duty census_duty(const struct census *census,
                      const struct identity *identity,
                      const struct goodbye *goodbye, int64_t now_ns);

/* Whether this part of a job, lacking other ranks, should print a summary.
 * Where nodes do not share a directory, only the part with rank 0 should. But
 * rank 0 may also be running without hpcprof.
 */
bool census_speaks(const struct census *census, const struct identity *identity,
                   size_t local_ranks);

/* Write the list of the ranks seen; empty if it does not fit. */
void census_list(const struct bytes *roster, char *text, size_t size);

#endif
