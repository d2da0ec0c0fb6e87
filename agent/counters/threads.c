/* threads.c - totals that the kernel keeps by thread alone. */
#include "agent/counters/threads.h"

#include "agent/counters/procfs.h"
#include "common/base/map.h"

struct seen_thread {
    pid_t tid;
    unsigned round;
    struct thread_stat stat;
    int64_t migrations;
    UT_hash_handle hh;
};

struct visit {
    struct thread_totals *totals;
    pid_t pid;
};

static struct seen_thread *find_or_add(struct thread_totals *totals, pid_t tid)
{
    struct seen_thread *thread;

    HASH_FIND_INT(totals->seen, &tid, thread);
    if (thread)
        return thread;
    thread = calloc(1, sizeof(*thread));
    if (!thread)
        return NULL;
    thread->tid = tid;
    HASH_ADD_INT(totals->seen, tid, thread);
    if (MAP_HOLDS(thread))
        return thread;
    free(thread);
    return NULL;
}

static void update_migrations(const struct visit *visit,
                              struct seen_thread *thread)
{
    int64_t migrations;

    if (!procfs_migrations(visit->pid, thread->tid, &migrations))
        return;
    visit->totals->has_migrations = true;
    visit->totals->migrations += migrations - thread->migrations;
    thread->migrations = migrations;
}

static void update_thread(pid_t tid, void *context)
{
    const struct visit *visit = context;
    struct thread_totals *totals = visit->totals;
    struct seen_thread *thread = find_or_add(totals, tid);
    struct thread_stat now;

    if (!thread)
        return;
    thread->round = totals->round;
    if (!procfs_thread(visit->pid, tid, &now)) {
        bindings_credit(&totals->bindings, tid, 1);
        return;
    }
    if (now.cpu_ns == thread->stat.cpu_ns)
        return;
    /* Another thread has taken the id, as one that calls exec does. */
    if (now.cpu_ns < thread->stat.cpu_ns ||
        now.switches < thread->stat.switches ||
        now.runqueue_ns < thread->stat.runqueue_ns) {
        thread->stat = (struct thread_stat){0};
        thread->migrations = 0;
    }
    totals->has_scheduling = true;
    totals->runqueue_ns += now.runqueue_ns - thread->stat.runqueue_ns;
    totals->switches += now.switches - thread->stat.switches;
    bindings_credit(&totals->bindings, tid, now.cpu_ns - thread->stat.cpu_ns);
    thread->stat = now;
    if (totals->wants_migrations)
        update_migrations(visit, thread);
}

static void forget_ended(struct thread_totals *totals)
{
    struct seen_thread *thread;
    struct seen_thread *next;

    HASH_ITER(hh, totals->seen, thread, next)
    if (thread->round != totals->round) {
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): misreads uthash */
        HASH_DEL(totals->seen, thread);
        free(thread);
    }
}

void thread_totals_update(struct thread_totals *totals, const pid_t *pids,
                          size_t count)
{
    totals->round++;
    for (size_t i = 0; i < count; i++)
        procfs_each(pids[i], update_thread,
                    &(struct visit){.totals = totals, .pid = pids[i]});
    forget_ended(totals);
}

void thread_totals_clear(struct thread_totals *totals)
{
    MAP_DESTROY(totals->seen, free);
    ARRAY_CLEAR(&totals->bindings.list);
}
