/* recorder.h - call paths from perf events.
 *
 * Each sample's copy of the stack is unwound as it is read, and never stored.
 */
#ifndef HPCPROF_PERF_RECORDER_H
#define HPCPROF_PERF_RECORDER_H

#include "agent/perf/channels.h"
#include "common/model/profile.h"

struct recorder;

struct hit {
    pid_t pid;
    pid_t tid;
    const struct event *event; /* NULL for time */
    uint32_t path;             /* in recorder_tree */
    uint64_t weight;
    int64_t time_ns;
};

/* What to record. The pointers outlive the recorder. */
struct recording {
    enum reach reach;
    const pid_t *pids; /* none for the node */
    size_t pid_count;
    bool with_time;
    const struct events *events;
    double rate_hz;
    int64_t from_ns;

    void (*on_hit)(const struct hit *hit, void *context);

    /* Optional. A process has begun; or it has a new program, with this name;
     * or, with neither parent nor name, it has ended.
     */
    void (*on_change)(pid_t pid, pid_t parent, const char *name, void *context);
    void *context;
};

/* Events that are refused stay out, and recorder_channel says why. Returns
 * NULL if memory ran out.
 */
struct recorder *recorder_create(const struct recording *recording);
void recorder_destroy(struct recorder *recorder);

/* How one of the recording's events fares, or with NULL, time. */
const struct channel *recorder_channel(const struct recorder *recorder,
                                       const struct event *event);

/* Hand over the samples so far. Returns when to be called next. */
int64_t recorder_poll(struct recorder *recorder);

/* Stop sampling, and hand over the rest. */
void recorder_stop(struct recorder *recorder);

const struct calltree *recorder_tree(const struct recorder *recorder);
uint64_t recorder_lost(const struct recorder *recorder);

/* Warn of the limits that have cost it stacks or threads. */
void recorder_warn(const struct recorder *recorder, struct warnings *warnings);

#endif
