/* frames.h - what a call path or a sample means to a finding.
 *
 * Any path index is safe to pass: one out of range counts as the root.
 */
#ifndef HPCPROF_FINDINGS_FRAMES_H
#define HPCPROF_FINDINGS_FRAMES_H

#include "common/model/profile.h"

struct frames;

struct frames *frames_create(const struct calltree *tree);
void frames_destroy(struct frames *frames);

/* Take in the paths that the tree has gained. -1 if memory ran out. */
int frames_update(struct frames *frames);

/* The path cut back to its deepest frame of the user's own code, or 0. */
uint32_t frames_own(const struct frames *frames, uint32_t path);

/* Whether the path ends in a call that reads or writes a file. */
bool frames_in_io(const struct frames *frames, uint32_t path);

/* Whether MPI_Init was seen to return. */
bool rank_has_window(const struct rank *rank);

/* Whether this is a sample of the time that the efficiencies judge. */
bool sample_in_window(const struct rank *rank, const struct sample *sample);

/* Whether such a sample is of useful time: not in MPI, and not of a thread
 * that has nothing to do.
 */
bool sample_is_work(const struct frames *frames, const struct rank *rank,
                    const struct sample *sample);

#endif
