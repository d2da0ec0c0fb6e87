/* mpi_section.h - the MPI plugin's part of a rank's shared memory.
 *
 * One process writes it, and the agent reads it at any time without a lock. A
 * table's count is raised after its new row is whole. Times are in ticks.
 */
#ifndef HPCPROF_MPI_SECTION_H
#define HPCPROF_MPI_SECTION_H

#include <stdbool.h>

#include "common/model/mpi_sample.h"
#include "common/tables/mpi_ticks.h"
#include "common/tables/region.h"

#define SECTION_THREADS 32
#define SECTION_SITES 4096
#define SECTION_COMMUNICATORS 1024
#define SECTION_PEERS (1 << 18)

enum section_state {
    SECTION_UNUSED,
    SECTION_STARTING,  /* a process is in MPI_Init */
    SECTION_NO_PLUGIN, /* none fits its library */
    SECTION_RECORDING,
    SECTION_FINALIZED,
};

/* Row 0 is unused, so that a row's index is the site's id. */
struct section_site {
    uint64_t calls;
    uint64_t sent_bytes;
    int64_t ticks;
    int64_t judged_ticks;
    int64_t local_ticks;
    uint64_t address;
    uint32_t module; /* an index into region.modules */
    char call[44];
};

struct section_peer {
    uint64_t messages;
    uint64_t sent_bytes;
    uint32_t rank;
};

struct section_communicator {
    uint64_t id; /* 0 in a free row */
    uint64_t collectives;
    uint32_t size;
};

/* A call in progress. */
struct section_call {
    volatile uint32_t site; /* 0 in a free row */
    int32_t peer;
    int64_t since;
    uint64_t collective;
};

/* A struct mpi_record in 64 bytes. 'key' is 0 while the rest is written. */
struct section_record {
    _Atomic uint64_t key;
    int64_t end;
    int64_t post_ago;
    float weight;
    float busy;
    float resume_after; /* the post */
    float prior;
    float prior_before; /* from that call's end to the post; may be negative */
    int32_t peer;
    int32_t prior_peer;
    int32_t tag;
    uint16_t site;
    uint16_t prior_site;
    uint16_t step_site;
    uint8_t role;
    uint8_t flags;
};

struct mpi_section {
    _Atomic uint32_t state; /* enum section_state */
    _Atomic uint32_t inits; /* processes that have called MPI_Init */
    char library[128];

    struct tick_clock clock;
    struct tick_mark origin; /* MPI_Init returned */
    int32_t world_rank;
    int32_t world_size;
    int64_t window_end_ns;   /* 0 until MPI_Finalize */
    int64_t paused_ns;       /* in the pauses that have ended */
    int64_t paused_since_ns; /* 0 unless it is paused now */
    uint32_t aborted;
    int32_t abort_code;
    uint32_t abort_site;
    uint32_t sites_overflowed;
    uint32_t peers_overflowed;

    /* Time with any thread in MPI, up to counted_until. */
    volatile int64_t busy_ticks;
    volatile int64_t counted_until;
    struct section_call polling; /* the latest call, if it found nothing */
    struct section_call open[SECTION_THREADS + 1];

    volatile float threshold;
    _Atomic uint32_t record_count;
    _Atomic uint32_t site_count;
    _Atomic uint32_t communicator_count;
    _Atomic uint32_t peer_count;
    struct section_site sites[SECTION_SITES];
    struct section_communicator communicators[SECTION_COMMUNICATORS];
    _Alignas(64) struct section_record records[MPI_SAMPLE_MOST];
    struct section_peer peers[SECTION_PEERS];
};

_Static_assert(sizeof(struct mpi_section) <= REGION_MPI_BYTES, "too big");
_Static_assert(sizeof(struct section_record) == 64, "not one cache line");

#endif
