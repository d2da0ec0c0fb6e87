/* unwinder.h - call paths of other processes, live or from copied stacks.
 *
 * One unwinder serves any number of processes, which share its open ELF files
 * and its rules. A process's executable mappings are read when first needed,
 * and again, at a rate that their cost bounds, when an address is in none.
 */
#ifndef HPCPROF_UNWINDER_H
#define HPCPROF_UNWINDER_H

#include <sys/types.h>

#include "agent/unwind/registers.h"
#include "common/model/calltree.h"

struct unwinder;

/* The bytes from the stack pointer upwards, as in PERF_SAMPLE_STACK_USER. */
struct stack_copy {
    const void *bytes;
    size_t size; /* perf's dyn_size; may be 0 */
};

/* Returns NULL if memory ran out. */
struct unwinder *unwinder_create(void);
void unwinder_destroy(struct unwinder *unwinder);

/* Unwind one stack of a thread, and return its path of unnamed frames in
 * 'tree'; 0 only if memory ran out. An incomplete one hangs under
 * FUNCTION_TRUNCATED. With a 'copy', no live stack is read; without, the
 * thread must be asleep.
 */
uint32_t unwinder_path(struct unwinder *unwinder, pid_t pid, pid_t tid,
                       const struct registers *regs,
                       const struct stack_copy *copy, struct calltree *tree);

/* Tell of an executable mapping (PERF_RECORD_MMAP or MMAP2), which replaces
 * those that it overlaps. This lets samples be unwound after their process has
 * gone. Returns -1 if memory ran out.
 */
int unwinder_map(struct unwinder *unwinder, pid_t pid, uint64_t start,
                 uint64_t size, uint64_t file_offset, const char *path);

/* Give a new process its parent's mappings. Returns -1 if memory ran out. */
int unwinder_fork(struct unwinder *unwinder, pid_t parent, pid_t child);

/* Drop what is known of a process that has ended or called exec. */
void unwinder_forget(struct unwinder *unwinder, pid_t pid);

#endif
