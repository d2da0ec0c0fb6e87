/* trigger.c - what sends a thread SAMPLE_SIGNAL as it uses CPU time.
 *
 * The system calls are made directly: before glibc 2.34, timer_create is in
 * another library and calls malloc.
 */
#include "agent/probe/trigger.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/probe.h"
#include "common/base/clock.h"

static bool create_timer(struct trigger *trigger)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = SAMPLE_SIGNAL,
                             .sigev_value.sival_ptr = &probe};

    event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
    trigger->has_timer = syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID,
                                 &event, &trigger->timer) == 0;
    return trigger->has_timer;
}

static bool direct_signals(int fd)
{
    struct f_owner_ex owner = {.type = F_OWNER_TID,
                               .pid = (pid_t)syscall(SYS_gettid)};

    return fcntl(fd, F_SETOWN_EX, &owner) == 0 &&
           fcntl(fd, F_SETSIG, SAMPLE_SIGNAL) == 0 &&
           fcntl(fd, F_SETFL, O_ASYNC) == 0;
}

/* It fires in user mode only, so it never finds the thread in a system call. */
static bool create_event(struct trigger *trigger, int64_t period_ns)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_TASK_CLOCK,
                                   .sample_period =
                                       clock_off_beat_ns(period_ns),
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1,
                          PERF_FLAG_FD_CLOEXEC);
    void *event = MAP_FAILED;

    if (fd < 0)
        return false;
    trigger->event_fd = fd;
    if (direct_signals(fd))
        event = mmap(NULL, getauxval(AT_PAGESZ), PROT_READ, MAP_SHARED, fd, 0);
    syscall(SYS_close, fd); /* close() is a cancellation point */
    trigger->event = event == MAP_FAILED ? NULL : event;
    return trigger->event != NULL;
}

void trigger_set(struct trigger *trigger, int64_t first_ns, int64_t period_ns)
{
    struct itimerspec times = {.it_value =
                                   clock_timespec(first_ns > 0 ? first_ns : 1),
                               .it_interval = clock_timespec(period_ns)};

    if (!trigger->has_timer && !trigger->event) {
        if (probe.tables->prefer_perf && create_event(trigger, period_ns))
            probe_notify(NOTICE_PERF);
        else if (create_timer(trigger))
            probe_notify(NOTICE_TIMER);
    }
    if (trigger->has_timer)
        syscall(SYS_timer_settime, trigger->timer, 0, &times, NULL);
}

void trigger_stop(struct trigger *trigger)
{
    if (trigger->has_timer)
        syscall(SYS_timer_delete, trigger->timer);
    if (trigger->event)
        munmap(trigger->event, getauxval(AT_PAGESZ));
    trigger->has_timer = false;
    trigger->event = NULL;
}

bool trigger_sent(const struct trigger *trigger, const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_ptr == &probe;
    return info->si_code == POLL_IN && probe.tables->prefer_perf && trigger &&
           info->si_fd == trigger->event_fd;
}
