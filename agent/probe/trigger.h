/* trigger.h - what sends a thread SAMPLE_SIGNAL as it uses CPU time.
 *
 * Each is for the calling thread, and holds no descriptor. All of this is safe
 * in a signal handler.
 */
#ifndef HPCPROF_PROBE_TRIGGER_H
#define HPCPROF_PROBE_TRIGGER_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed one is stopped. */
struct trigger {
    bool has_timer;
    int timer;
    void *event; /* a perf event's mapping, which keeps it alive */
    int event_fd;
};

/* Start, or change the period. A perf event keeps its first one. */
void trigger_set(struct trigger *trigger, int64_t first_ns, int64_t period_ns);
void trigger_stop(struct trigger *trigger);

/* Whether a signal came from a trigger. 'trigger' may be NULL. */
bool trigger_sent(const struct trigger *trigger, const siginfo_t *info);

#endif
