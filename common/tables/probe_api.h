/* probe_api.h - what the probe offers to a plugin in the same process. */
#ifndef HPCPROF_PROBE_API_H
#define HPCPROF_PROBE_API_H

#include <stddef.h>

#include "common/tables/region.h"

#define PROBE_API_ABI 1

/* A thread's word to the samplers. It is in shared memory where there is room,
 * so that the agent can tag the samples of a sleeping thread too.
 */
struct probe_marks {
    volatile uint32_t tag;   /* given to each sample; see model/mpi.h */
    volatile uint32_t fresh; /* not 0: samples came since the last settle() */
};

struct probe_api {
    uint32_t abi;
    struct region *region;

    /* Map a section of the region, for reading and writing. NULL on failure. */
    void *(*map)(size_t offset, size_t size);

    /* The calling thread's marks: never NULL, and valid until it ends. */
    struct probe_marks *(*marks)(void);

    /* Add 'flags' to the tags of the calling thread's fresh samples, which
     * then are fresh no more.
     */
    void (*settle)(uint32_t flags);

    /* Where code lies: returns an index into region.modules, or 0. */
    uint32_t (*locate)(const void *code, uint64_t *elf_address);

    /* Record the calling thread's stack as its last, and ask the agent to
     * ship now. Returns when it has, or after a short deadline.
     */
    void (*flush)(void);
};

/* Exported by the probe. NULL where the probe could not start. */
const struct probe_api *hpcprof_probe_api(void);

#endif
