/* thread.h - what the probe keeps for each of the application's threads. */
#ifndef HPCPROF_PROBE_THREAD_H
#define HPCPROF_PROBE_THREAD_H

#include "agent/probe/probe.h"
#include "agent/probe/stack.h"
#include "agent/probe/trigger.h"
#include "common/base/clock.h"

struct sampler {
    struct trigger trigger;
    bool paused;
    int64_t paused_cpu_ns;
    int64_t period_ns;
    int64_t due_cpu_ns;
    uint32_t fresh_cell; /* the first of a list */

    /* The samples since the rate was last judged, and their cost. */
    unsigned judged_samples;
    int64_t judged_cost_ns;
    bool warm;
};

struct thread {
    struct probe_row *row; /* NULL if there was none free */
    volatile bool busy;    /* using 'reader' or the list of fresh cells */
    struct sampler sampler;

    /* From its creator. */
    void *function;
    void *argument;
    bool blocks_sample_signal;

    struct stack_reader reader;
};

/* NULL in a thread that the probe did not see start. */
extern THREAD_LOCAL struct thread *thread_self;

/* Prepare to follow threads and forks. */
bool thread_start_program(void);

/* Take in the thread that starts the probe. */
void thread_adopt_first(void);

/* Memory for a new thread, with its signal stack. NULL if there is none. */
struct thread *thread_allocate(void);
void thread_free(struct thread *thread);

/* Take in the calling thread, a new one, until it ends. */
void thread_begin(struct thread *thread);

static inline int64_t thread_cpu_ns(void)
{
    return clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Keep this thread's handlers out of its state. False if it is already busy. */
static inline bool thread_enter(struct thread *thread)
{
    if (!thread || thread->busy)
        return false;
    thread->busy = true;
    atomic_signal_fence(memory_order_seq_cst);
    return true;
}

static inline void thread_leave(struct thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    thread->busy = false;
}

#endif
