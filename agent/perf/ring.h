/* ring.h - the buffer through which the kernel hands over one CPU's records. */
#ifndef HPCPROF_PERF_RING_H
#define HPCPROF_PERF_RING_H

#include "agent/events/open.h"

#define RECORD_MOST_BYTES 65536

struct ring {
    int fd; /* for PERF_EVENT_IOC_SET_OUTPUT */
    int cpu;
    size_t bytes;
    struct perf_event_mmap_page *control;
    unsigned char *data;
    int64_t next_ns; /* for the reader: the time of the oldest record */
};

/* 'bytes' is a power of two, and at least a page. On failure nothing is left
 * to close; refusal.code is ENOMEM if a smaller ring might do.
 */
int ring_open(struct ring *ring, int cpu, size_t bytes,
              struct refusal *refusal);
void ring_close(struct ring *ring);

/* The oldest record, or NULL. One that wraps around is put together in
 * 'scratch', which has RECORD_MOST_BYTES.
 */
const struct perf_event_header *ring_peek(const struct ring *ring,
                                          void *scratch);

/* Give the oldest record's room back to the kernel. */
void ring_consume(struct ring *ring, const struct perf_event_header *record);

#endif
