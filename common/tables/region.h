/* region.h - the shared memory of one rank.
 *
 * The launcher makes it as a memfd, which no kill can leave behind, and the
 * application's processes open it by the path in REGION_VARIABLE. It is sparse:
 * only pages that are touched cost memory. The application can overwrite any
 * of it, so readers check every index and length.
 *
 * This header is at offset 0. The sections follow, and whoever needs one maps
 * it separately.
 */
#ifndef HPCPROF_REGION_H
#define HPCPROF_REGION_H

#include <stdatomic.h>
#include <stdint.h>

#define REGION_VARIABLE "HPCPROF_REGION"
#define REGION_MAGIC UINT64_C(0x68706370726f6601)

#define REGION_PROBE_OFFSET ((size_t)2 << 20)
#define REGION_PROBE_BYTES ((size_t)32 << 20)
#define REGION_MPI_OFFSET (REGION_PROBE_OFFSET + REGION_PROBE_BYTES)
#define REGION_MPI_BYTES ((size_t)30 << 20)
#define REGION_BYTES (REGION_MPI_OFFSET + REGION_MPI_BYTES)

#define REGION_MODULES 4096
#define REGION_NAME_BYTES (1 << 20)

/* An executable or library, whichever process loaded it and wherever. */
struct region_module {
    _Atomic uint32_t ready; /* set last */
    uint32_t path;          /* offset of a string in region.names */
    uint32_t build_id_bytes;
    uint8_t build_id[32];
};

struct region {
    /* Written by the launcher before the application starts. */
    uint64_t magic;
    uint32_t rank;
    uint32_t size;
    uint32_t frequency_hz;   /* 0: take no samples */
    int64_t measure_from_ns; /* the start, or later with --delay */
    int32_t launcher_pid;
    _Atomic int32_t agent_pid; /* 0 once the agent has gone */

    /* Written by the application's processes. */
    _Atomic uint32_t probes;    /* programs in which the probe has started */
    _Atomic uint32_t mpi_phase; /* enum mpi_phase */

    /* Before a likely kill the application adds 1 to flush_wanted, sends
     * SIGURG to the agent, and waits on the futex flush_done, under a deadline,
     * for the agent to copy the value there.
     */
    _Atomic uint32_t flush_wanted;
    _Atomic uint32_t flush_done;

    /* Written by the probe. Entry 0 stands for code outside any module. */
    _Atomic uint32_t module_count;
    _Atomic uint32_t name_bytes;
    struct region_module modules[REGION_MODULES];
    char names[REGION_NAME_BYTES];
};

_Static_assert(sizeof(struct region) <= REGION_PROBE_OFFSET, "header too big");

#endif
