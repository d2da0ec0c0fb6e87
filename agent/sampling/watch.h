/* watch.h - following a rank's threads from outside: their clocks and sleep.
 *
 * A thread's clocks tell exactly how long it slept. Polls tell where.
 */
#ifndef HPCPROF_SAMPLING_WATCH_H
#define HPCPROF_SAMPLING_WATCH_H

#include "agent/sampling/sleeps.h"
#include "agent/sampling/task.h"
#include "agent/source.h"
#include "agent/unwind/remote/unwinder.h"
#include "common/tables/probe.h"

/* Of all the threads that have held a row. */
struct times {
    int64_t wall_ns;
    int64_t cpu_ns;
    int64_t runqueue_ns;
    int64_t watched_ns; /* the part of wall_ns that runqueue_ns covers */
};

/* What the agent knows of the row with the same index. */
struct watched {
    uint32_t holders; /* the row's, while 'task' is open; else 0 */
    struct task task;
    struct task_clocks clocks;
    int64_t start_runqueue_ns;
    int64_t start_ns;
    int64_t seen_ns;
    bool asleep; /* at 'last_path', when 'clocks' was read */

    uint32_t programs; /* the row's, when its mappings were read */
    uint64_t hidden_polls;

    int64_t past_runqueue_ns;
    int64_t past_watched_ns;
    struct times before; /* when measuring began */

    uint32_t last_path; /* in watch.tree */
    int64_t last_ns;
    int64_t asleep_ns; /* the sum of its samples' weights */
    uint64_t asleep_count;
    struct sleep *fresh;
    uint32_t settles; /* the row's, when 'fresh' was begun */
};

struct watch {
    const struct target *target;
    struct probe_tables *tables;
    struct unwinder *unwinder;
    struct calltree tree;
    struct sleeps sleeps;
    ARRAY(struct watched) rows;

    int64_t created_ns;
    int64_t polled_ns;
    bool measuring;
    uint64_t lost;
};

/* Whatever the outcome, watch_clear releases it. */
int watch_init(struct watch *watch, const struct target *target,
               struct probe_tables *tables);
void watch_clear(struct watch *watch);

/* Give a row to a thread in which no probe runs. What it did before 'since_ns'
 * is left out.
 */
void watch_adopt(struct watch *watch, pid_t pid, pid_t tid, int64_t since_ns);

/* The first thread was adopted while it waited to be let into the application.
 * Leave out what came before the rank's start.
 */
void watch_start_at(struct watch *watch, int64_t start_ns);

/* Look at every thread once. Returns -1 if memory ran out. */
int watch_poll(struct watch *watch, int64_t now_ns);

/* Since measuring began, and up to the last poll. */
struct times watch_times(const struct watch *watch, uint32_t index);

#endif
