/* clocks.h - how the nodes' clocks differ, as the calls themselves tell. */
#ifndef HPCPROF_WAITS_CLOCKS_H
#define HPCPROF_WAITS_CLOCKS_H

#include "merge/waits/state.h"

/* What to add to a time to get another domain's. Not known if 'error' is
 * infinite.
 */
struct conversion {
    double offset;
    double error;
};

/* Gives ranks their domains, puts sides on their domains' clocks, and fills in
 * waits->clocks. Returns -1 if memory ran out.
 */
int clocks_align(struct waits *waits);
void clocks_destroy(struct clocks *clocks);

struct conversion clocks_convert(const struct clocks *clocks, uint32_t from,
                                 uint32_t to, double time);

/* How far the reference rank's wall clock is ahead of this rank's, at a time
 * on the clock of this rank's sample. False, and 0, if that is not known.
 */
bool clocks_wall_offset(const struct waits *waits, uint32_t rank, double time,
                        int64_t *offset_ns);

#endif
