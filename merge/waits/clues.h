/* clues.h - what messages and collectives tell about two domains' clocks. */
#ifndef HPCPROF_WAITS_CLUES_H
#define HPCPROF_WAITS_CLUES_H

#include "merge/waits/fit.h"
#include "merge/waits/state.h"

struct clues {
    ARRAY(struct clue) list;
};

/* Append the clues of the joined sides. Returns -1 if memory ran out. */
int clues_gather(struct waits *waits, struct clues *clues);

/* The domain against which a collective's other domains are compared. */
uint32_t clues_home(const struct waits *waits, const struct group *group);

/* A clue's pair has the lower domain first. */
static inline uint64_t pair_of(uint32_t a, uint32_t b)
{
    return a < b ? (uint64_t)a << 32 | b : (uint64_t)b << 32 | a;
}

#endif
