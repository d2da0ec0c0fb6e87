/* watch.c - following a rank's threads from outside: their clocks and sleep. */
#include "agent/sampling/watch.h"

#include "common/base/clock.h"

/* Two descriptors each, well within the usual limit of 1,024. */
#define ROWS_KEPT_OPEN 128

/* The tree of sleeping stacks stops growing here. */
#define MAX_PATHS 65536

int watch_init(struct watch *watch, const struct target *target,
               struct probe_tables *tables)
{
    *watch = (struct watch){.target = target,
                            .tables = tables,
                            .unwinder = unwinder_create(),
                            .created_ns = clock_now_ns()};
    watch->measuring = target->measure_from_ns <= watch->created_ns;
    return calltree_init(&watch->tree) < 0 || !watch->unwinder ? -1 : 0;
}

void watch_clear(struct watch *watch)
{
    ARRAY_EACH (watched, &watch->rows)
        if (watched->holders)
            task_close(&watched->task);
    ARRAY_CLEAR(&watch->rows);
    sleeps_clear(&watch->sleeps);
    calltree_clear(&watch->tree);
    unwinder_destroy(watch->unwinder);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static int cover_rows(struct watch *watch)
{
    size_t count = probe_row_count(watch->tables);

    return count <= watch->rows.count ||
                   ARRAY_GROW(&watch->rows, count - watch->rows.count)
               ? 0
               : -1;
}

static int64_t holder_runqueue_ns(const struct watched *watched)
{
    return larger(watched->clocks.runqueue_ns - watched->start_runqueue_ns, 0);
}

static int64_t holder_watched_ns(const struct watched *watched)
{
    return watched->clocks.runqueue_ns == UNMEASURED
               ? 0
               : larger(watched->seen_ns - watched->start_ns, 0);
}

static void stop_following(struct watch *watch, struct watched *watched)
{
    if (!watched->holders)
        return;
    watched->past_runqueue_ns += holder_runqueue_ns(watched);
    watched->past_watched_ns += holder_watched_ns(watched);
    watched->holders = 0;
    task_close(&watched->task);
    if (watched->task.pid == watched->task.tid)
        unwinder_forget(watch->unwinder, watched->task.pid);
}

static void follow(struct watch *watch, uint32_t index, pid_t tid)
{
    const struct probe_row *row = &watch->tables->rows[index];
    struct watched *watched = &watch->rows.items[index];

    stop_following(watch, watched);
    task_open(&watched->task, row->pid, tid, index < ROWS_KEPT_OPEN);
    watched->holders = row->holders ? row->holders : 1;
    watched->clocks = (struct task_clocks){0};
    watched->start_runqueue_ns = 0;
    watched->seen_ns = watched->start_ns = row->start_ns;
    watched->asleep = false;
}

void watch_adopt(struct watch *watch, pid_t pid, pid_t tid, int64_t since_ns)
{
    struct probe_holder holder = {.pid = pid, .tid = tid, .start_ns = since_ns};
    struct task_clocks clocks;
    struct probe_row *row;
    struct task task;
    uint32_t index;

    task_open(&task, pid, tid, false);
    if (!task_read_clocks(&task, &clocks))
        return;
    holder.start_cpu_ns = clocks.cpu_ns;
    row = probe_row_claim(watch->tables, &holder);
    if (!row || cover_rows(watch) < 0)
        return;
    task_read_name(pid, tid, row->name);
    index = row - watch->tables->rows;
    follow(watch, index, tid);
    watch->rows.items[index].clocks = clocks;
    watch->rows.items[index].start_runqueue_ns = clocks.runqueue_ns;
}

/* For a thread that did not say goodbye: it was killed, or its process left. */
static void bury(struct watch *watch, uint32_t index, int64_t now_ns)
{
    struct probe_row *row = &watch->tables->rows[index];
    struct watched *watched = &watch->rows.items[index];
    int64_t end_ns = larger(watched->seen_ns, row->last_ns);

    if (watch->target->ended && row->pid == watch->target->pid) {
        end_ns = now_ns;
        /* The first thread is a zombie, whose clocks have just been read. */
        if (row->is_main && watched->clocks.turns)
            watched->seen_ns = now_ns;
    }
    probe_row_release(row, watched->task.tid, larger(end_ns, row->exit_ns),
                      larger(larger(watched->clocks.cpu_ns, row->exit_cpu_ns),
                             row->sampled_cpu_ns));
    stop_following(watch, watched);
}

static void settle(struct watch *watch, const struct probe_row *row,
                   struct watched *watched)
{
    uint32_t settles = atomic_load(&row->settles);
    uint32_t flags = row->settle_flags[watched->settles % PROBE_SETTLE_HISTORY];

    if (settles - watched->settles > PROBE_SETTLE_HISTORY)
        flags = 0;
    if (settles != watched->settles)
        sleeps_settle(&watch->sleeps, &watched->fresh,
                      flags << PROBE_FLAG_SHIFT);
    watched->settles = settles;
}

static void count_sleep(struct watch *watch, uint32_t index,
                        const struct sleep_key *key, int64_t weight_ns)
{
    struct watched *watched = &watch->rows.items[index];

    if (!watch->measuring || weight_ns <= 0)
        return;
    if (!sleeps_add(&watch->sleeps, key, weight_ns, &watched->fresh)) {
        watch->lost++;
        return;
    }
    watched->asleep_ns += weight_ns;
    watched->asleep_count++;
    if (key->tag)
        watch->tables->rows[index].marks.fresh = 1;
}

/* A stack counts only if the thread did not run while it was being read. */
static bool unwind(struct watch *watch, struct watched *watched,
                   enum task_state state, const struct registers *regs)
{
    struct task_clocks after;
    uint32_t path;

    if (state == TASK_LOADING)
        path = calltree_call_name(&watch->tree, 0, 0, FUNCTION_LOADING);
    else if (watch->tree.paths.count >= MAX_PATHS)
        path = calltree_call_name(&watch->tree, 0, 0, FUNCTION_TRUNCATED);
    else
        path = unwinder_path(watch->unwinder, watched->task.pid,
                             watched->task.tid, regs, NULL, &watch->tree);
    if (!path || !task_read_clocks(&watched->task, &after) ||
        after.turns != watched->clocks.turns)
        return false;
    watched->last_path = path;
    return true;
}

/* A thread that waits for the agent is asleep only because of hpcprof. */
static bool is_flushing(const struct region *region)
{
    return region && atomic_load(&region->flush_wanted) !=
                         atomic_load(&region->flush_done);
}

/* Returns false if the thread has ended. */
static bool look(struct watch *watch, struct watched *watched, int64_t now_ns)
{
    struct task_clocks clocks;
    struct registers regs;
    enum task_state state;
    bool unmoved;

    if (!task_read_clocks(&watched->task, &clocks))
        return false;
    unmoved = watched->asleep && clocks.turns &&
              clocks.turns == watched->clocks.turns;
    watched->clocks = clocks;
    if (!unmoved) {
        state = task_read_state(&watched->task, &regs);
        if (state == TASK_ENDED)
            return false;
        watched->asleep = (state == TASK_ASLEEP || state == TASK_LOADING) &&
                          !is_flushing(watch->target->region) &&
                          unwind(watch, watched, state, &regs);
        watched->hidden_polls += state == TASK_HIDDEN;
    }
    watched->seen_ns = now_ns;
    if (watched->asleep)
        watched->last_ns = now_ns;
    return true;
}

static void poll_row(struct watch *watch, uint32_t index, int64_t now_ns)
{
    struct probe_row *row = &watch->tables->rows[index];
    struct watched *watched = &watch->rows.items[index];
    pid_t tid = atomic_load(&row->holder);
    struct sleep_key key = {.row = index, .tag = row->marks.tag};

    settle(watch, row, watched);
    if (tid <= 0) {
        stop_following(watch, watched);
        return;
    }
    if (watched->holders != row->holders || watched->task.tid != tid)
        follow(watch, index, tid);
    if (watched->programs != row->programs)
        unwinder_forget(watch->unwinder, row->pid);
    watched->programs = row->programs;
    if (!look(watch, watched, now_ns)) {
        bury(watch, index, now_ns);
    } else if (watched->asleep) {
        key.path = watched->last_path;
        if (watch->target->region)
            key.phase = atomic_load(&watch->target->region->mpi_phase);
        count_sleep(watch, index, &key,
                    now_ns - larger(watch->polled_ns, watched->start_ns));
    }
}

struct times watch_times(const struct watch *watch, uint32_t index)
{
    const struct probe_row *row = &watch->tables->rows[index];
    const struct watched *watched = &watch->rows.items[index];
    struct times times = {
        .wall_ns = row->past_wall_ns - watched->before.wall_ns,
        .cpu_ns = row->past_cpu_ns - watched->before.cpu_ns,
        .runqueue_ns = watched->past_runqueue_ns - watched->before.runqueue_ns,
        .watched_ns = watched->past_watched_ns - watched->before.watched_ns};

    if (!watched->holders)
        return times;
    times.runqueue_ns += holder_runqueue_ns(watched);
    times.watched_ns += holder_watched_ns(watched);
    if (atomic_load(&row->holder) == watched->task.tid) {
        times.wall_ns += larger(watched->seen_ns - row->start_ns, 0);
        times.cpu_ns += larger(watched->clocks.cpu_ns - row->start_cpu_ns, 0);
    }
    return times;
}

void watch_start_at(struct watch *watch, int64_t start_ns)
{
    struct times *before =
        watch->rows.count ? &watch->rows.items->before : NULL;

    if (before && watch->target->measure_from_ns <= watch->created_ns)
        before->wall_ns = before->watched_ns =
            larger(start_ns - watch->created_ns, 0);
}

int watch_poll(struct watch *watch, int64_t now_ns)
{
    bool begins = !watch->measuring && now_ns >= watch->target->measure_from_ns;

    if (cover_rows(watch) < 0)
        return -1;
    for (uint32_t i = 0; i < watch->rows.count; i++) {
        poll_row(watch, i, now_ns);
        if (begins)
            watch->rows.items[i].before = watch_times(watch, i);
    }
    watch->measuring |= begins;
    watch->polled_ns = now_ns;
    return watch->tree.failed ? -1 : 0;
}
