/* procfs.h - what the kernel tells any user of a process or thread. */
#ifndef HPCPROF_COUNTERS_PROCFS_H
#define HPCPROF_COUNTERS_PROCFS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct costs {
    int64_t cpu_ns;
    int64_t system_ns;
    int64_t minor_faults;
    int64_t major_faults;
};

struct process_stat {
    char name[16];
    pid_t parent;
    bool ended; /* a zombie, with no thread left */
    bool is_kernel;
    uint64_t born; /* tells it from a later process with the same id */
    int64_t rss_bytes;
    struct costs own;    /* of all its threads, past and present */
    struct costs reaped; /* of the children that it has waited for */
};

struct thread_stat {
    int64_t cpu_ns;
    int64_t runqueue_ns;
    int64_t switches;
};

/* These return false if it has gone, or the kernel does not say. */
bool procfs_process(pid_t pid, struct process_stat *stat);
bool procfs_memory(pid_t pid, int64_t *peak_rss_bytes, int64_t *swap_bytes);
bool procfs_thread(pid_t pid, pid_t tid, struct thread_stat *stat);
bool procfs_migrations(pid_t pid, pid_t tid, int64_t *migrations);

/* Whether the id is in use, and by a process and not one of its threads. */
bool procfs_is_process(pid_t id);

/* The id that was given out last, or -1. */
pid_t procfs_last_id(void);

/* Visit the threads of 'pid', or with 0 the node's processes, oldest id first.
 * Returns false if they cannot be listed.
 */
bool procfs_each(pid_t pid, void (*visit)(pid_t id, void *context),
                 void *context);

#endif
