/* rings.h - a ring for each CPU, as large as the limits allow. */
#ifndef HPCPROF_PERF_RINGS_H
#define HPCPROF_PERF_RINGS_H

#include "agent/perf/ring.h"

/* Zeroed is empty. */
struct rings {
    ARRAY(struct ring) list;
    size_t bytes; /* of each of the large ones */
    bool cramped; /* a limit on locked memory made them smaller */
};

/* The CPUs that 'pid' is bound to, or with 0 all, get large rings. The others
 * get small ones, in case it moves there.
 */
int rings_open(struct rings *rings, pid_t pid, struct refusal *refusal);
void rings_close(struct rings *rings);

/* Visit the records up to an instant in the order of their times, since a
 * sample means nothing before the mapping that another CPU saw.
 */
void rings_drain(struct rings *rings, int64_t until_ns,
                 void (*visit)(const struct perf_event_header *record,
                               void *context),
                 void *context);

#endif
