/* census.h - finding the threads and children in which no probe runs. */
#ifndef HPCPROF_SAMPLING_CENSUS_H
#define HPCPROF_SAMPLING_CENSUS_H

#include "agent/sampling/watch.h"

/* A zeroed one is empty. */
struct census {
    ARRAY(pid_t) strangers; /* those that had no row the last time */
};

/* Adopt the threads that have no row. Where the probe is preloaded, a thread
 * first gets until the next census to take one itself.
 */
void census_take(struct census *census, struct watch *watch, int64_t now_ns);
void census_clear(struct census *census);

#endif
