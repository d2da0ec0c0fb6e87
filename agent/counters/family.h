/* family.h - the kernel's accounts of a process and its descendants.
 *
 * A child that its parent waits for is counted in full, however short its
 * life. Any other is counted up to the last look at it.
 */
#ifndef HPCPROF_COUNTERS_FAMILY_H
#define HPCPROF_COUNTERS_FAMILY_H

#include <sys/resource.h>

#include "agent/counters/procfs.h"

struct family;

/* Any may be UNMEASURED. Totals never fall. */
struct accounts {
    struct costs costs;
    int64_t runqueue_ns;
    int64_t switches;
    int64_t migrations;
    int64_t rss_bytes; /* now */
    int64_t peak_rss_bytes;
    int64_t peak_swap_bytes;
};

/* A root that was 'attached' to may have descendants already, and finding those
 * takes a look at every process. Returns NULL if memory ran out.
 */
struct family *family_create(pid_t root, bool attached);
void family_destroy(struct family *family);

/* Migrations cost several times as much as the rest, so they are optional. */
void family_want_migrations(struct family *family);

/* Look at the known processes: the costs and the memory in use. */
void family_glance(struct family *family);

/* Look at everything: new processes and all threads too. */
void family_update(struct family *family);

/* Take in the final account of the root, which is still a zombie. */
void family_finish(struct family *family, const struct rusage *rusage);

const struct accounts *family_accounts(const struct family *family);

/* The processes at the last look, parents first. Valid until the next. */
const pid_t *family_pids(const struct family *family, size_t *count);

/* As bindings_format. */
char *family_cpus(const struct family *family);

#endif
