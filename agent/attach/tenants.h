/* tenants.h - the rows of a whole node's result, which are bounded in number.
 *
 * A row is a rank of a job with all its processes, or one other process. Late
 * in a busy run it is all processes of one name, and at last all the rest.
 */
#ifndef HPCPROF_ATTACH_TENANTS_H
#define HPCPROF_ATTACH_TENANTS_H

#include "agent/attach/stranger.h"
#include "agent/perf/ledger.h"
#include "common/model/timeline.h"

struct tenant {
    struct stranger who; /* its pid is 0 if it stands for several */
    struct ledger ledger;
    struct timeline timeline;
    int64_t cpu_ns;
    int64_t program_cpu_ns; /* of the process that gave it its name */
    int64_t start_ns;
    int64_t seen_ns; /* when it was last known to exist */
    int64_t peak_rss_bytes;
};

/* Zeroed is empty. */
struct tenants {
    ARRAY(struct tenant *) list;
};

/* The row for a process; a new one starts at 'start_ns'. NULL if memory ran
 * out.
 */
struct tenant *tenants_admit(struct tenants *tenants, struct stranger who,
                             int64_t start_ns);

/* Jobs first, each in rank order; then the rest, busiest first. */
void tenants_sort(struct tenants *tenants);
void tenants_clear(struct tenants *tenants);

#endif
