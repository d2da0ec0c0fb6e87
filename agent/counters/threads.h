/* threads.h - totals that the kernel keeps by thread alone.
 *
 * They vanish with the thread, so what it did after the last look is missed.
 */
#ifndef HPCPROF_COUNTERS_THREADS_H
#define HPCPROF_COUNTERS_THREADS_H

#include <stdbool.h>

#include "agent/counters/bindings.h"

/* Zeroed is empty. */
struct thread_totals {
    bool wants_migrations;
    bool has_migrations;
    bool has_scheduling;
    int64_t migrations;
    int64_t runqueue_ns;
    int64_t switches;
    struct bindings bindings;

    struct seen_thread *seen;
    unsigned round;
};

/* Add what the threads of these processes have done since the last look. */
void thread_totals_update(struct thread_totals *totals, const pid_t *pids,
                          size_t count);
void thread_totals_clear(struct thread_totals *totals);

#endif
