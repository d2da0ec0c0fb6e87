/* open.h - opening an event, and explaining why the kernel would not. */
#ifndef HPCPROF_EVENTS_OPEN_H
#define HPCPROF_EVENTS_OPEN_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "agent/events/events.h"

/* The code of the one warning for a process that gets no perf events at all. */
#define WARNING_NO_PERF "no_perf_events"

#define TIME_STANDS_IN "the samples of cycles show CPU time instead"

struct refusal {
    enum counter_status status;
    int code;      /* errno, or 0 */
    char why[200]; /* a clause with the cause and, if there is one, the cure */
};

/* The attributes for counting it; the caller adds its own wishes. */
struct perf_event_attr event_attributes(const struct event *event);

/* Returns a descriptor, or -1 and the refusal. It settles for less precision,
 * and for user mode alone where that still counts something; 'attr' then says
 * so. 'pid', 'cpu' and 'group_fd' are those of perf_event_open(2).
 */
int event_open(const struct event *event, struct perf_event_attr *attr,
               pid_t pid, int cpu, int group_fd, struct refusal *refusal);

/* Whether this process could count it for itself. */
bool event_try(const struct event *event, struct refusal *refusal);

#endif
