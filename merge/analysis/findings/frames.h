/* frames.h - what a call path or a sample means to a finding.
 *
 * Any path index is safe to pass: one out of range counts as the root.
 */
#ifndef HPCPROF_FINDINGS_FRAMES_H
#define HPCPROF_FINDINGS_FRAMES_H

#include "merge/analysis/crew.h"

struct frames {
    const struct calltree *tree;
    struct reading *readings;
    size_t count;
    struct crew crew; /* of the rank that was met last */
};

/* Both return -1 if memory ran out. A rank must be met before its samples are
 * judged.
 */
int frames_init(struct frames *frames, const struct calltree *tree);
int frames_meet(struct frames *frames, const struct rank *rank);
void frames_clear(struct frames *frames);

static inline const struct reading *frames_read(const struct frames *frames,
                                                uint32_t path)
{
    return &frames->readings[path < frames->count ? path : 0];
}

/* The path cut back to its deepest frame of the user's own code, or 0. */
static inline uint32_t frames_own(const struct frames *frames, uint32_t path)
{
    return frames_read(frames, path)->user_path;
}

/* Whether MPI_Init was seen to return. */
bool rank_has_window(const struct rank *rank);

/* Whether this is a sample of the time that the efficiencies judge. */
bool sample_in_window(const struct rank *rank, const struct sample *sample);

/* Whether such a sample is of useful time: not in MPI, and not of a thread
 * that has nothing to do.
 */
bool sample_is_work(const struct frames *frames, const struct sample *sample);

bool sample_is_io(const struct frames *frames, const struct sample *sample);

/* Whether a thread leads the rank or was seen under an OpenMP runtime. */
bool member_in_team(const struct crew *crew, uint32_t thread);

#endif
