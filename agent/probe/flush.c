/* flush.c - having the agent ship all that it has, before a likely kill. */
#include "agent/probe/flush.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/probe.h"
#include "common/base/clock.h"

#define DEADLINE_NS (2 * NS_PER_S)

/* How often to look whether the agent is still there. */
#define PATIENCE_NS (50 * NS_PER_MS)

void flush_now(void)
{
    struct region *region = probe.region;
    int64_t deadline_ns = clock_now_ns() + DEADLINE_NS;
    struct timespec patience = clock_timespec(PATIENCE_NS);
    uint32_t wanted = atomic_fetch_add(&region->flush_wanted, 1) + 1;
    pid_t agent = atomic_load(&region->agent_pid);
    uint32_t done;

    if (agent <= 0 || kill(agent, SIGURG) < 0)
        return;
    while ((int32_t)((done = atomic_load(&region->flush_done)) - wanted) < 0 &&
           atomic_load(&region->agent_pid) == agent &&
           clock_now_ns() < deadline_ns)
        syscall(SYS_futex, &region->flush_done, FUTEX_WAIT, done, &patience);
}
