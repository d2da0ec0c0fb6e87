/* sleeps.h - the counts of the stacks in which threads were seen asleep. */
#ifndef HPCPROF_SAMPLING_SLEEPS_H
#define HPCPROF_SAMPLING_SLEEPS_H

#include "common/base/map.h"
#include "common/model/samples.h"

/* Samples that agree in these. */
struct sleep_key {
    uint32_t path;
    uint32_t row;
    uint32_t phase;
    uint32_t tag;
};

struct sleep {
    UT_hash_handle hh;
    struct sleep_key key;
    uint64_t count;
    int64_t weight_ns; /* the time between polls that the samples stand for */

    /* The part that may still move to another tag, as in probe_api.settle. */
    uint64_t fresh_count;
    int64_t fresh_weight_ns;
    struct sleep *next_fresh;
};

/* A zeroed one is empty. */
struct sleeps {
    struct sleep *all;
};

/* Count a sample, and put it on a thread's list of 'fresh' ones if it has a
 * tag. False if there is no room.
 */
bool sleeps_add(struct sleeps *sleeps, const struct sleep_key *key,
                int64_t weight_ns, struct sleep **fresh);

/* Add 'flags' to the tags of a list of fresh samples, and empty it. */
void sleeps_settle(struct sleeps *sleeps, struct sleep **fresh, uint32_t flags);

void sleeps_clear(struct sleeps *sleeps);

#endif
