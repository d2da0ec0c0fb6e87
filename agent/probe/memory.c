/* memory.c - asking whether the process's own memory can be read. */
#include "agent/probe/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define KERNEL_SIGSET_BYTES 8

/* The kernel copies the signal set in before it rejects the operation. Unlike
 * process_vm_readv, this call passes every seccomp filter.
 */
static bool block_is_readable(uint64_t block)
{
    return block &&
           syscall(SYS_rt_sigprocmask, -1L, block, 0L, KERNEL_SIGSET_BYTES) <
               0 &&
           errno == EINVAL;
}

bool memory_is_readable(struct memory *memory, uint64_t address, size_t size)
{
    if (address + size < address || address < MEMORY_BLOCK_BYTES)
        return false;
    for (uint64_t block = address - address % MEMORY_BLOCK_BYTES;
         block < address + size; block += MEMORY_BLOCK_BYTES) {
        if (block != memory->block && !block_is_readable(block))
            return false;
        memory->block = block;
    }
    return true;
}

bool memory_read(struct memory *memory, uint64_t address, void *bytes,
                 size_t size)
{
    if (!memory_is_readable(memory, address, size))
        return false;
    memcpy(bytes, (const void *)address, size);
    return true;
}
