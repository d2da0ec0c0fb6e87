/* tally.h - one event, counted by the kernel's perf interface. */
#ifndef HPCPROF_COUNTERS_TALLY_H
#define HPCPROF_COUNTERS_TALLY_H

#include "agent/events/open.h"

/* As the kernel writes it. */
struct reading {
    uint64_t value;
    uint64_t enabled_ns;
    uint64_t running_ns; /* less, if it shared a counter with other events */
};

/* Set 'event' and zero the rest. */
struct tally {
    const struct event *event;
    ARRAY(int) fds; /* empty if it was refused */
    struct refusal refusal;
    bool user_only; /* the kernel's part was wanted too, but not permitted */
    struct reading base;
};

/* Count for thread 'tid' too, and for those that it will start: from its exec
 * if it is 'held' before that, or else from now. Returns the descriptor, or -1.
 * A refusal for any reason but the thread's end closes the whole tally.
 */
int tally_add(struct tally *tally, pid_t tid, bool held, int group_fd);

/* Leave out all that has been counted so far. */
void tally_restart(struct tally *tally);

struct reading tally_read(const struct tally *tally);
void tally_close(struct tally *tally);

/* Give a counter its value, coverage and status. */
void reading_scale(struct reading reading, struct counter *counter);

#endif
