/* harvest.h - call paths from perf events.
 *
 * Each sample's copy of the stack is unwound as it is read, and never stored.
 */
#ifndef HPCPROF_PERF_HARVEST_H
#define HPCPROF_PERF_HARVEST_H

#include "agent/perf/channels.h"
#include "common/model/profile.h"

struct harvest;

struct hit {
    pid_t pid;
    pid_t tid;
    const struct event *event; /* NULL for time */
    uint32_t path;             /* in harvest_tree */
    uint64_t weight;
    int64_t time_ns;
};

/* What to record. The pointers outlive the harvest. */
struct harvest_plan {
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

/* Events that are refused stay out, and harvest_channel says why. Returns
 * NULL if memory ran out.
 */
struct harvest *harvest_create(const struct harvest_plan *plan);
void harvest_destroy(struct harvest *harvest);

/* How one of the plan's events fares, or with NULL, time. */
const struct channel *harvest_channel(const struct harvest *harvest,
                                      const struct event *event);

/* Hand over the samples so far. Returns when to be called next. */
int64_t harvest_poll(struct harvest *harvest);

/* Stop sampling, and hand over the rest. */
void harvest_stop(struct harvest *harvest);

const struct harvest_plan *harvest_plan_of(const struct harvest *harvest);
const struct calltree *harvest_tree(const struct harvest *harvest);
uint64_t harvest_lost(const struct harvest *harvest);

/* Warn of the limits that have cost it stacks or threads. */
void harvest_warn(const struct harvest *harvest, struct warnings *warnings);

#endif
