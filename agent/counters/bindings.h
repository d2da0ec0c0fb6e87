/* bindings.h - the CPUs that a rank's work was bound to.
 *
 * Bindings are weighed by the CPU time spent under them, so that neither a
 * wrapper script, nor a helper thread, nor a library that visits every CPU at
 * start-up widens the answer.
 */
#ifndef HPCPROF_COUNTERS_BINDINGS_H
#define HPCPROF_COUNTERS_BINDINGS_H

#include <stdint.h>
#include <sys/types.h>

#include "common/base/array.h"

#define BINDING_CPUS 4096

struct binding {
    unsigned long mask[BINDING_CPUS / (8 * sizeof(unsigned long))];
    int64_t cpu_ns;
};

/* Zeroed is empty; ARRAY_CLEAR(&bindings->list) releases it. */
struct bindings {
    ARRAY(struct binding) list;
};

/* Credit CPU time to the binding that a thread has now. */
void bindings_credit(struct bindings *bindings, pid_t tid, int64_t cpu_ns);

/* The union of those that matter, as "0-3,8", to be freed; NULL if unknown. */
char *bindings_format(const struct bindings *bindings);

#endif
