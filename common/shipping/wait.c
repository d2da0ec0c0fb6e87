/* wait.c - waiting until an instant of the monotonic clock. */
#include "common/shipping/wait.h"

#include <errno.h>

int wait_events(struct pollfd *fds, size_t count, int64_t deadline_ns)
{
    int ready;

    do {
        struct timespec left =
            clock_timespec(later(deadline_ns - clock_now_ns(), 0));

        ready = ppoll(fds, count, deadline_ns == NEVER ? NULL : &left, NULL);
    } while (ready < 0 && errno == EINTR);
    return ready;
}

bool wait_readable(int fd, int64_t deadline_ns)
{
    struct pollfd entry = {.fd = fd, .events = POLLIN};

    return wait_events(&entry, 1, deadline_ns) > 0;
}

void wait_for(int64_t span_ns)
{
    wait_events(NULL, 0, clock_now_ns() + span_ns);
}
