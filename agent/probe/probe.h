/* probe.h - the state of the library that is preloaded into the application. */
#ifndef HPCPROF_PROBE_H
#define HPCPROF_PROBE_H

#include <signal.h>

#include "common/tables/probe.h"

/* Its default action is to ignore it, so a stray one harms no program. */
#define SAMPLE_SIGNAL SIGURG

#define EXPORTED __attribute__((visibility("default")))

/* The other models may call malloc at a thread's first access. */
#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

struct probe {
    _Atomic bool active; /* set last; else every wrapper just passes calls on */
    pid_t pid;
    int64_t period_ns; /* 0 to take no samples */
    struct region *region;
    struct probe_tables *tables;
};

extern struct probe probe;

/* Start, unless that has been tried, and return probe.active. The constructors
 * of other libraries may need the probe before its own has run.
 */
bool probe_start(void);

/* Whether the probe is active in this very process. A child of vfork shares the
 * parent's memory, and must leave it alone. Safe in a signal handler.
 */
bool probe_is_here(void);

/* Safe in a signal handler. */
void probe_notify(enum probe_notice notice);

/* The definition that a wrapper hides, remembered in 'slot'. */
void *probe_next(void *_Atomic *slot, const char *name);

/* Map a section of the region. NULL on failure. */
void *probe_map(size_t offset, size_t size);

#endif
