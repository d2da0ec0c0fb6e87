/* causes.h - following each wait back to the work that began it. */
#ifndef HPCPROF_WAITS_CAUSES_H
#define HPCPROF_WAITS_CAUSES_H

#include "merge/waits/state.h"

/* Fills in waits->causes from the estimated sides, and frees those. These
 * return -1 if memory ran out.
 */
int causes_trace(struct waits *waits);
void causes_destroy(struct causes *causes);

/* Fill in the empty mpi->waits, each multiplied by 'share'. */
int causes_list(const struct waits *waits, uint32_t rank, double share,
                struct mpi_profile *mpi);

#endif
