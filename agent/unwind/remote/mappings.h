/* mappings.h - where one process has code. */
#ifndef HPCPROF_UNWIND_MAPPINGS_H
#define HPCPROF_UNWIND_MAPPINGS_H

#include "agent/unwind/remote/files.h"

/* A zeroed one is empty. */
struct mappings {
    ARRAY(struct mapping) list; /* in order, and none overlaps another */
    int64_t read_ns;            /* when /proc was last read; 0 for never */
    int64_t cost_ns;            /* the CPU time that this took */
    int64_t paid_ns;            /* when all reading so far will be paid for */
};

const struct mapping *mappings_find(const struct mappings *mappings,
                                    uint64_t address);

/* Add a mapping in place of those that it overlaps. -1 if memory ran out. */
int mappings_add(struct mappings *mappings, const struct mapping *mapping);

/* Whether /proc was read so long ago that reading it again, just in case, costs
 * next to nothing. True before the first time.
 */
bool mappings_are_old(const struct mappings *mappings);

/* Add what /proc lists, unless that has taken too much of the recent time.
 * Mappings that have gone stay until others take their place, since samples may
 * be older than the list. Returns whether it read. 'tid' is a thread to ask if
 * the first has ended.
 */
bool mappings_refresh(struct mappings *mappings, pid_t pid, pid_t tid,
                      struct files *files);

#endif
