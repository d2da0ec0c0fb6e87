/* waits.h - joining the ranks' sampled MPI calls into waits and their causes.
 *
 * The merger adds each rank once, solves, and then applies the answer to each
 * rank as it stores it. No rank needs to stay in memory in between.
 */
#ifndef HPCPROF_WAITS_H
#define HPCPROF_WAITS_H

#include "common/model/profile.h"

struct waits;

/* For a launch of 'size' ranks. All of these fail only for lack of memory. */
struct waits *waits_create(uint32_t size);
void waits_destroy(struct waits *waits);

int waits_add(struct waits *waits, const struct rank *rank);
int waits_solve(struct waits *waits, struct warnings *warnings);

/* Fill in the derived part of rank->mpi, and free its sampled calls. */
int waits_apply(const struct waits *waits, struct rank *rank);

#endif
