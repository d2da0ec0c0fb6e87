/* helper.h - running hpcprof's expendable processes.
 *
 * A helper has every signal blocked but those of its own faults, so that what
 * is sent to the job does not end it. It dumps no core, and holds none of the
 * job's descriptors unless it is given them.
 */
#ifndef HPCPROF_HELPER_H
#define HPCPROF_HELPER_H

#include <stdbool.h>
#include <sys/types.h>

#include "common/base/bytes.h"
#include "common/base/error.h"

#define HELPER_FDS 5

struct helper {
    const char *part; /* for install_find, or an absolute path */
    char *const *argv;
    int fds[HELPER_FDS]; /* what it gets as 0, 1, ...; -1 for /dev/null */
    bool outlives;       /* it leaves the process group, and may be orphaned */
    bool any_cpu;        /* it is freed from the rank's binding */
    size_t memory_bytes; /* 0 for no cap */
};

#define HELPER_NO_FDS                                                          \
    {                                                                          \
        -1, -1, -1, -1, -1                                                     \
    }

/* Returns its process id, or -1. */
pid_t helper_start(const struct helper *helper, struct error *err);

/* Start it with 'input' as its standard input, and wait. Its standard output
 * is added to 'output' unless that is NULL. Returns its exit status, or -1 if
 * it died, or was killed at the deadline.
 */
int helper_run(const struct helper *helper, const struct bytes *input,
               struct bytes *output, int64_t deadline_ns, struct error *err);

/* Visit, or close, every open descriptor from 'first' up. */
void helper_each_fd(int first, void (*visit)(int fd));
void helper_close_from(int first);

/* Kill a child and reap it, unless it is stuck in the kernel. */
void helper_kill(pid_t pid);

#endif
