/* ledger.h - one rank's samples from perf events, added up. */
#ifndef HPCPROF_PERF_LEDGER_H
#define HPCPROF_PERF_LEDGER_H

#include "agent/perf/harvest.h"

/* Zeroed is empty. */
struct ledger {
    struct ledger_entry *entries;
    struct ledger_thread *threads;
    uint32_t last_path; /* of the latest sample of time in a main thread */
    int64_t last_seen_ns;
    uint64_t lost;
};

/* 'phase' is an enum mpi_phase. */
void ledger_add(struct ledger *ledger, const struct hit *hit, uint32_t phase);
void ledger_clear(struct ledger *ledger);

/* The weight of an event's samples, or with NULL of time's. */
uint64_t ledger_weight(const struct ledger *ledger, const struct event *event);

/* Add the samples and their threads to a rank that has its counters already.
 * 'paths' maps the harvest's paths to the rank's. -1 if memory ran out.
 */
int ledger_write(const struct ledger *ledger, const uint32_t *paths,
                 struct rank *rank);

/* 1 + the index of the rank's counter for an event, or 0. */
uint32_t rank_event_number(const struct rank *rank, const struct event *event);

#endif
