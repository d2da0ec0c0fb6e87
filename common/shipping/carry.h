/* carry.h - having hpcprof-carrier take journals to rank 0 over PMIx.
 *
 * It runs as: hpcprof-carrier --carry RANK SIZE RANKS DEADLINE_NS [DIR]
 */
#ifndef HPCPROF_CARRY_H
#define HPCPROF_CARRY_H

#include "common/base/bytes.h"
#include "common/shipping/identity.h"

#define CARRY_FLAG "--carry"

struct cargo {
    const char *directory; /* NULL if nothing is stored */
    struct bytes *blocks;  /* what is not in its journals */
    const char *ranks;     /* the list of those that the two cover */
    /* Part of the time until then is left for the merger. */
    int64_t deadline_ns;
};

/* Rank 0 gets the others' journals into its directory, or else its blocks, and
 * fails unless it then has every rank. Another rank fails unless rank 0 has
 * acknowledged its cargo; the directory is then gone. The application must have
 * ended.
 */
int carry_run(const struct cargo *cargo, const struct identity *identity);

#endif
