/* sites.h - the table of places from which MPI is called. */
#ifndef HPCPROF_MPI_SITES_H
#define HPCPROF_MPI_SITES_H

#include "plugins/mpi/plugin.h"

#pragma GCC visibility push(hidden)

#define SITE_BUCKETS 1024

/* What has been seen of the empty polls at a site. */
enum polling {
    POLLING_QUICK,
    POLLING_IN_DOUBT, /* a long stretch was either a poll or work after it */
    POLLING_SLOW,
};

struct site {
    const void *caller;
    uint16_t call; /* enum call_id */
    uint16_t id;
    bool polls;      /* it has made an empty poll */
    uint8_t polling; /* enum polling */
    bool may_sleep;  /* so its next empty poll marks the CPU time */
    uint8_t doubts;  /* long gaps in a row that were work */
    uint8_t trust;   /* long gaps to take for work before looking again */
    uint8_t misses;  /* empty polls since it last found something, modulo 256 */
    struct site *older; /* in the same bucket */
    struct section_site *totals;
    int64_t polled;     /* the ticks of those empty polls */
    int64_t step_ticks; /* from its calls' ends to the thread's next calls */
    int64_t steps;
};

extern struct site *site_buckets[SITE_BUCKETS];

/* Never fails: in a full table, each call's further callers share a site. */
RARE struct site *site_add(enum call_id call, const void *caller);

static inline struct site **site_bucket(const void *caller)
{
    return &site_buckets[((uintptr_t)caller >> 2) % SITE_BUCKETS];
}

static inline struct site *site_find(enum call_id call, const void *caller)
{
    for (struct site *site = *site_bucket(caller); site; site = site->older)
        if (LIKELY(site->caller == caller && site->call == call))
            return site;
    return site_add(call, caller);
}

#pragma GCC visibility pop

#endif
