/* memory.h - asking whether the process's own memory can be read.
 *
 * Safe in a signal handler, but errno changes.
 */
#ifndef HPCPROF_PROBE_MEMORY_H
#define HPCPROF_PROBE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Divides every page size. */
#define MEMORY_BLOCK_BYTES 4096

/* The block that was last found readable, which saves asking again. It starts
 * zeroed, and is good for one look at a stack.
 */
struct memory {
    uint64_t block;
};

bool memory_is_readable(struct memory *memory, uint64_t address, size_t size);

/* Copy, if the bytes are readable. */
bool memory_read(struct memory *memory, uint64_t address, void *bytes,
                 size_t size);

#endif
