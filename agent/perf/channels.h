/* channels.h - events that are opened for sampling, and write into rings. */
#ifndef HPCPROF_PERF_CHANNELS_H
#define HPCPROF_PERF_CHANNELS_H

#include "agent/perf/rings.h"

enum reach {
    REACH_HELD,     /* a process from its exec, with all that it starts */
    REACH_ATTACHED, /* running threads, with all that they start */
    REACH_NODE,
};

/* One event, on every CPU and thread. */
struct channel {
    const struct event *event;
    uint64_t period; /* 0 if it is sampled at a frequency */
    bool user_only;  /* the kernel's part was wanted too, but not permitted */
    bool is_open;
    struct refusal refusal; /* if it is not open, or not for every thread */
};

struct opened {
    uint64_t id;
    int fd;
    uint32_t channel;
};

/* Set 'reach' and 'rate_hz', open the rings, and zero the rest. */
struct channels {
    enum reach reach;
    double rate_hz;
    struct rings rings;
    ARRAY(pid_t) tids; /* what to open them for; -1 for the node */
    ARRAY(struct channel) list;
    ARRAY(struct opened) opened; /* by ascending id */
};

/* Append a channel, open or refused. NULL if memory ran out. */
struct channel *channels_add(struct channels *channels,
                             const struct event *event);

/* The channel that a sample's id belongs to, or NULL. */
const struct channel *channels_find(const struct channels *channels,
                                    uint64_t id);

/* How much of a stack the samples in a ring of this size hold. */
size_t channels_stack_bytes(size_t ring_bytes);

/* Stop sampling. What is in the rings stays there. */
void channels_stop(struct channels *channels);
void channels_clear(struct channels *channels);

#endif
