/* thread.c - the life of a thread, from its start, fork or exec to its end. */
#include "agent/probe/thread.h"

#include <errno.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "agent/probe/altstack.h"
#include "agent/probe/locking.h"
#include "agent/probe/mask.h"
#include "agent/probe/sampler.h"
#include "common/base/clock.h"

/* A thread's memory is a guard, a signal stack and its struct. The stack saves
 * tiny and overflowed stacks, and the application's crash handlers run on it
 * too. Only the pages that are used cost memory.
 */
#define GUARD_BYTES ((size_t)64 << 10)
#define STACK_BYTES ((size_t)448 << 10)
#define BLOCK_BYTES (GUARD_BYTES + STACK_BYTES + sizeof(struct thread))
#define SPARE_BLOCKS 16

THREAD_LOCAL struct thread *thread_self;

static struct thread *_Atomic spares[SPARE_BLOCKS];
static pthread_key_t end_key;

static char *stack_of(const struct thread *thread)
{
    return (char *)thread - STACK_BYTES;
}

struct thread *thread_allocate(void)
{
    struct thread *thread;
    char *block;

    for (size_t i = 0; i < SPARE_BLOCKS; i++)
        if (spares[i] && (thread = atomic_exchange(&spares[i], NULL)))
            return thread;
    block = locking_map(BLOCK_BYTES,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK,
                        -1, 0);
    if (!block)
        return NULL;
    mprotect(block, GUARD_BYTES, PROT_NONE);
    return (struct thread *)(block + GUARD_BYTES + STACK_BYTES);
}

void thread_free(struct thread *thread)
{
    for (size_t i = 0; i < SPARE_BLOCKS; i++) {
        struct thread *none = NULL;

        if (atomic_compare_exchange_strong(&spares[i], &none, thread))
            return;
    }
    munmap(stack_of(thread) - GUARD_BYTES, BLOCK_BYTES);
}

static void take_row(struct thread *thread, uint64_t start_place)
{
    struct probe_holder holder = {.pid = probe.pid,
                                  .tid = (pid_t)syscall(SYS_gettid),
                                  .start_place = start_place,
                                  .start_ns = clock_now_ns() - thread_cpu_ns()};

    /* A thread keeps its row through exec. */
    thread->row = holder.tid == holder.pid
                      ? probe_row_find(probe.tables, holder.pid, holder.tid)
                      : NULL;
    if (!thread->row)
        thread->row = probe_row_claim(probe.tables, &holder);
    if (thread->row) {
        thread->row->marks.tag = 0;
        prctl(PR_GET_NAME, thread->row->name);
    }
    thread->sampler = (struct sampler){0};
}

static void settle_in(struct thread *thread, uint64_t start_place)
{
    thread->busy = false;
    take_row(thread, start_place);
    altstack_lend(stack_of(thread), STACK_BYTES);
    pthread_setspecific(end_key, thread);
    thread_self = thread;
}

void thread_begin(struct thread *thread)
{
    settle_in(thread, stack_place(&thread->reader, (uint64_t)thread->function));
    sampler_start(thread, mask_start_thread(thread->blocks_sample_signal));
}

static void end_thread(void *value)
{
    struct thread *thread = value;
    struct probe_row *row = thread->row;
    int saved = errno;

    if (!probe_is_here())
        return;
    thread->busy = true;
    trigger_stop(&thread->sampler.trigger);
    thread_self = NULL;
    if (row) {
        sampler_forget_fresh(thread);
        prctl(PR_GET_NAME, row->name);
        probe_row_release(row, (pid_t)syscall(SYS_gettid), clock_now_ns(),
                          thread_cpu_ns());
    }
    if (altstack_withdraw())
        thread_free(thread);
    errno = saved;
}

/* Under Yama, the launcher's descendants may now read sleeping stacks. */
static void admit_agent(void)
{
    if (probe.period_ns)
        prctl(PR_SET_PTRACER, (unsigned long)probe.region->launcher_pid);
}

/* The child has neither the timer nor the perf mapping of its parent. */
static void continue_in_child(void)
{
    struct thread *thread = thread_self;
    bool paused = thread && thread->sampler.paused;
    int saved = errno;

    if (!probe.active)
        return;
    probe.pid = getpid();
    admit_agent();
    if (thread) {
        take_row(thread, 0);
        sampler_start(thread, !paused);
    }
    errno = saved;
}

bool thread_start_program(void)
{
    admit_agent();
    return pthread_key_create(&end_key, end_thread) == 0 &&
           pthread_atfork(NULL, NULL, continue_in_child) == 0;
}

void thread_adopt_first(void)
{
    struct thread *thread = thread_allocate();
    bool unblocked = mask_start_thread(false);

    if (!thread)
        return;
    settle_in(thread, 0);
    if (thread->row)
        thread->row->programs++;
    /* The list of modules also tells the agent which programs have run. */
    stack_place(&thread->reader, getauxval(AT_ENTRY));
    sampler_note_loading(thread);
    sampler_start(thread, unblocked);
}

/* The row stays held, since other libraries' destructors are still to run. The
 * agent frees it, but by then the clock may be gone.
 */
__attribute__((destructor)) static void note_exit(void)
{
    struct probe_row *row = thread_self ? thread_self->row : NULL;

    if (row && probe_is_here()) {
        row->exit_cpu_ns = thread_cpu_ns();
        row->exit_ns = clock_now_ns();
    }
}
