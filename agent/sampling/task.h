/* task.h - one thread of another process, as /proc shows it. */
#ifndef HPCPROF_SAMPLING_TASK_H
#define HPCPROF_SAMPLING_TASK_H

#include <sys/types.h>

#include "agent/unwind/registers.h"

struct task {
    pid_t pid;
    pid_t tid;
    int clocks_fd; /* these are -1 where the file is opened for each read */
    int place_fd;
    bool keeps_open;
};

/* Since the thread's start. A running thread's lag by up to a kernel tick. */
struct task_clocks {
    int64_t cpu_ns;
    int64_t runqueue_ns; /* UNMEASURED where the kernel does not keep it */
    uint64_t turns;      /* how often it has been given a core */
};

enum task_state {
    TASK_RUNNING, /* or ready to, or exiting and so without a stack */
    TASK_ASLEEP,
    TASK_LOADING, /* asleep in exec, where its stack may be gone already */
    TASK_HIDDEN,  /* we may not look */
    TASK_ENDED,
};

void task_open(struct task *task, pid_t pid, pid_t tid, bool keep_open);
void task_close(struct task *task);

/* False once the thread has gone. */
bool task_read_clocks(struct task *task, struct task_clocks *clocks);

/* For a thread that is asleep, 'regs' gets its stack pointer and pc. */
enum task_state task_read_state(struct task *task, struct registers *regs);

/* Leaves 'name' as it is if the thread has gone. */
void task_read_name(pid_t pid, pid_t tid, char name[16]);

#endif
