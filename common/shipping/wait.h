/* wait.h - waiting until an instant of the monotonic clock. */
#ifndef HPCPROF_WAIT_H
#define HPCPROF_WAIT_H

#include <poll.h>
#include <stdbool.h>
#include <stddef.h>

#include "common/base/clock.h"

#define NEVER INT64_MAX

static inline int64_t earlier(int64_t a_ns, int64_t b_ns)
{
    return a_ns < b_ns ? a_ns : b_ns;
}

static inline int64_t later(int64_t a_ns, int64_t b_ns)
{
    return a_ns > b_ns ? a_ns : b_ns;
}

/* As poll. It looks once even if the deadline has passed. */
int wait_events(struct pollfd *fds, size_t count, int64_t deadline_ns);

/* Whether data, or its end, came in time. */
bool wait_readable(int fd, int64_t deadline_ns);

void wait_for(int64_t span_ns);

#endif
