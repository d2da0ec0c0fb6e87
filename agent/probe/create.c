/* create.c - the wrappers through which the probe meets every new thread. */
#include <errno.h>
#include <pthread.h>
#include <threads.h>

#include "agent/probe/mask.h"
#include "agent/probe/thread.h"

/* NULL if the thread is to start without the probe. */
static struct thread *prepare(void *function, void *argument)
{
    int saved = errno;
    struct thread *thread =
        probe_start() && probe_is_here() ? thread_allocate() : NULL;

    if (thread) {
        thread->function = function;
        thread->argument = argument;
        thread->blocks_sample_signal = mask_seems_blocked();
    }
    errno = saved;
    return thread;
}

static void enter(struct thread *thread)
{
    int saved = errno;

    thread_begin(thread);
    errno = saved;
}

static void *run_pthread(void *value)
{
    struct thread *thread = value;

    enter(thread);
    return ((void *(*)(void *))thread->function)(thread->argument);
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*function)(void *), void *argument)
{
    static void *_Atomic slot;
    __typeof__(pthread_create) *next = probe_next(&slot, "pthread_create");
    struct thread *thread = prepare((void *)function, argument);
    int status;

    if (!thread)
        return next(id, attributes, function, argument);
    status = next(id, attributes, run_pthread, thread);
    if (status != 0)
        thread_free(thread);
    return status;
}

static int run_c11_thread(void *value)
{
    struct thread *thread = value;

    enter(thread);
    return ((thrd_start_t)thread->function)(thread->argument);
}

/* glibc's does not go through pthread_create's symbol. */
EXPORTED int thrd_create(thrd_t *id, thrd_start_t function, void *argument)
{
    static void *_Atomic slot;
    __typeof__(thrd_create) *next = probe_next(&slot, "thrd_create");
    struct thread *thread = prepare((void *)function, argument);
    int status;

    if (!thread)
        return next(id, function, argument);
    status = next(id, run_c11_thread, thread);
    if (status != thrd_success)
        thread_free(thread);
    return status;
}
