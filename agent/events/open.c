/* open.c - opening an event, and explaining why the kernel would not. */
#include "agent/events/open.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/base/file.h"

#define PARANOID "kernel.perf_event_paranoid"

struct perf_event_attr event_attributes(const struct event *event)
{
    unsigned modes = event->modes ? event->modes : ~0U;

    return (struct perf_event_attr){
        .size = sizeof(struct perf_event_attr),
        .type = event->type,
        .config = event->config[0],
        .config1 = event->config[1],
        .config2 = event->config[2],
        .exclude_user = !(modes & EVENT_USER),
        .exclude_kernel = !(modes & EVENT_KERNEL),
        .exclude_hv = !(modes & EVENT_HYPERVISOR),
        .pinned = event->pinned && !event->follows,
    };
}

static int call(struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    return (int)syscall(SYS_perf_event_open, attr, pid, cpu, group_fd,
                        PERF_FLAG_FD_CLOEXEC);
}

static bool is_denial(int code)
{
    return code == EACCES || code == EPERM;
}

/* In user mode alone these open without complaint, and then read 0. */
static bool happens_in_kernel(const struct event *event)
{
    return event->type == PERF_TYPE_TRACEPOINT ||
           (event->type == PERF_TYPE_SOFTWARE &&
            (event->config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES ||
             event->config[0] == PERF_COUNT_SW_CPU_MIGRATIONS));
}

/* Whether the least that anyone can ask for is refused too. */
static bool all_refused(void)
{
    struct perf_event_attr attr = {.size = sizeof(attr),
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};
    int fd = call(&attr, 0, -1, -1);

    if (fd >= 0)
        close(fd);
    return fd < 0;
}

static void explain_denial(const struct perf_event_attr *attr, pid_t pid,
                           char *why, size_t size)
{
    int needed = pid < 0 ? 0 : attr->exclude_kernel ? 2 : 1;
    bool forbidden = all_refused();
    char text[16] = "";
    long level;

    file_read_text(text, sizeof(text), "/proc/sys/kernel/perf_event_paranoid");
    level = strtol(text, NULL, 10);
    if (forbidden && level <= 2)
        snprintf(why, size,
                 "a seccomp filter or security policy forbids "
                 "perf_event_open (in a container, add CAP_PERFMON)");
    else if (level > needed)
        snprintf(why, size,
                 PARANOID " is %ld, and it takes %d or less, or CAP_PERFMON",
                 level, forbidden && pid >= 0 ? 2 : needed);
    else
        snprintf(why, size,
                 "the process is another user's, or the event is for root "
                 "alone");
}

static const char *explain_failure(const struct event *event, int code)
{
    switch (code) {
    case ENOSYS:
        return "this kernel or sandbox has no perf_event_open";
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
        return "this node has no such counter (virtual machines often have "
               "none)";
    case EINVAL:
        return event->follows
                   ? "the kernel cannot fit it into its group"
                   : "its PMU cannot do that, or only for a whole node";
    case EMFILE:
        return "too many files are open (raise ulimit -n)";
    case EBUSY:
        return "another tool has taken the counters";
    default:
        return strerror(code);
    }
}

/* Ask for less. Returns false if nothing is left to give up. */
static bool relax(const struct event *event, struct perf_event_attr *attr,
                  int code)
{
    if (is_denial(code) && !attr->exclude_kernel && !event->modes &&
        !happens_in_kernel(event)) {
        attr->exclude_kernel = 1;
        attr->exclude_hv = 1;
        return true;
    }
    if (attr->precise_ip > 0 && (code == EOPNOTSUPP || code == EINVAL)) {
        attr->precise_ip--;
        return true;
    }
    return false;
}

int event_open(const struct event *event, struct perf_event_attr *attr,
               pid_t pid, int cpu, int group_fd, struct refusal *refusal)
{
    int fd;

    *refusal = (struct refusal){.status = COUNTER_NOT_SUPPORTED};
    if (event->lack) {
        refusal->status = event->lack_status;
        snprintf(refusal->why, sizeof(refusal->why), "%s", event->lack);
        return -1;
    }
    if (attr->exclude_kernel && event->type == PERF_TYPE_SOFTWARE &&
        happens_in_kernel(event)) {
        snprintf(refusal->why, sizeof(refusal->why),
                 "it happens in the kernel, which its modifier leaves out");
        return -1;
    }
    do
        fd = call(attr, pid, cpu, group_fd);
    while (fd < 0 && relax(event, attr, errno));
    if (fd >= 0)
        return fd;
    refusal->code = errno;
    if (is_denial(refusal->code)) {
        refusal->status = COUNTER_NOT_PERMITTED;
        explain_denial(attr, pid, refusal->why, sizeof(refusal->why));
    } else {
        snprintf(refusal->why, sizeof(refusal->why), "%s",
                 explain_failure(event, refusal->code));
    }
    return -1;
}

bool event_try(const struct event *event, struct refusal *refusal)
{
    struct perf_event_attr attr = event_attributes(event);
    int fd;

    attr.disabled = 1;
    fd = event_open(event, &attr, 0, -1, -1, refusal);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}
