/* sampler.c - taking and counting the samples of the calling thread.
 *
 * A sample weighs the CPU time since the one before. That covers a timer's
 * overruns, long system calls and changes of rate alike.
 */
#include "agent/probe/sampler.h"

#include "agent/probe/tree.h"
#include "common/base/clock.h"
#include "common/base/hash.h"

/* What the handler may take per requested period: 0.25% at 100 Hz. */
#define BUDGET_NS (25 * NS_PER_US)
#define PERIODS_PER_JUDGEMENT 64
#define MIN_SAMPLES_PER_JUDGEMENT 8
#define MAX_SAMPLE_BUDGETS 16
#define MAX_SLOWDOWN 64
#define NOTABLE_SLOWDOWN 4

/* A sample that seems to take longer may have lost its core meanwhile. */
#define SUSPECT_COST_NS (50 * NS_PER_US)

/* Intervals vary at random, so that they fall in step with no loop. They count
 * from when the last was due, since it came up to a tick late.
 */
static void arm_next(struct thread *thread, int64_t cpu_ns)
{
    struct sampler *sampler = &thread->sampler;
    int64_t period_ns = sampler->period_ns;

    if (sampler->due_cpu_ns < cpu_ns - 2 * period_ns)
        sampler->due_cpu_ns = cpu_ns - 2 * period_ns;
    if (sampler->due_cpu_ns > cpu_ns)
        sampler->due_cpu_ns = cpu_ns;
    sampler->due_cpu_ns +=
        period_ns / 2 + (int64_t)(hash_mix(cpu_ns) % (uint64_t)period_ns);
    thread->row->period_ns = period_ns;
    trigger_set(&sampler->trigger, sampler->due_cpu_ns - cpu_ns, period_ns);
}

static void arm(struct thread *thread, int64_t cpu_ns)
{
    thread->sampler.due_cpu_ns = thread->row->sampled_cpu_ns;
    arm_next(thread, cpu_ns);
}

void sampler_start(struct thread *thread, bool running)
{
    thread->sampler.period_ns = thread->row ? probe.period_ns : 0;
    thread->sampler.paused = !running;
    if (running && thread->sampler.period_ns)
        arm(thread, thread_cpu_ns());
    else
        thread->sampler.paused_cpu_ns = thread_cpu_ns();
}

void sampler_pause(struct thread *thread)
{
    if (!thread || thread->sampler.paused)
        return;
    thread->sampler.paused = true;
    trigger_stop(&thread->sampler.trigger);
    thread->sampler.paused_cpu_ns = thread_cpu_ns();
}

/* The time of a pause is left out: no later stack stands for it. */
void sampler_resume(struct thread *thread)
{
    int64_t cpu_ns;

    if (!thread || !thread->sampler.paused)
        return;
    thread->sampler.paused = false;
    if (!thread->sampler.period_ns)
        return;
    cpu_ns = thread_cpu_ns();
    thread->row->sampled_cpu_ns += cpu_ns - thread->sampler.paused_cpu_ns;
    arm(thread, cpu_ns);
}

static void add_sample(struct thread *thread, uint32_t node, int64_t weight_ns)
{
    struct probe_row *row = thread->row;
    struct probe_cell key = {.node = node,
                             .tag = row->marks.tag,
                             .row = row - probe.tables->rows,
                             .phase = atomic_load(&probe.region->mpi_phase)};
    uint32_t index = node ? tree_add_cell(&key) : 0;
    struct probe_cell *cell = &probe.tables->cells[index];

    if (!index) {
        row->lost++;
        return;
    }
    cell->weight_ns += weight_ns;
    atomic_thread_fence(memory_order_release);
    cell->count++;
    if (!key.tag)
        return;
    if (cell->fresh_count++ == 0) {
        cell->next_fresh = thread->sampler.fresh_cell;
        thread->sampler.fresh_cell = index;
    }
    cell->fresh_weight_ns += weight_ns;
    row->marks.fresh = 1;
}

void sampler_note_loading(struct thread *thread)
{
    struct probe_row *row = thread->row;
    int64_t cpu_ns = thread_cpu_ns();

    if (!row || !probe.period_ns ||
        cpu_ns - row->sampled_cpu_ns < probe.period_ns)
        return;
    if (clock_now_ns() >= probe.region->measure_from_ns)
        add_sample(thread, tree_add_root(PLACE_LOADING),
                   cpu_ns - row->sampled_cpu_ns);
    row->sampled_cpu_ns = cpu_ns;
}

/* The first samples read tables from disk and fill the caches, and are spared.
 * Nor can one slow sample decide.
 */
static void judge_rate(struct sampler *sampler, int64_t cost_ns)
{
    int64_t present = sampler->period_ns / probe.period_ns;
    int64_t most_ns = MAX_SAMPLE_BUDGETS * BUDGET_NS * present;
    int64_t slowdown = 1;

    sampler->judged_cost_ns += cost_ns < most_ns ? cost_ns : most_ns;
    if (++sampler->judged_samples < MIN_SAMPLES_PER_JUDGEMENT ||
        sampler->judged_samples * present < PERIODS_PER_JUDGEMENT)
        return;
    while (sampler->warm && slowdown < MAX_SLOWDOWN &&
           sampler->judged_cost_ns >
               slowdown * BUDGET_NS * sampler->judged_samples)
        slowdown *= 2;
    sampler->warm = true;
    sampler->judged_samples = 0;
    sampler->judged_cost_ns = 0;
    sampler->period_ns = slowdown * probe.period_ns;
    if (slowdown >= NOTABLE_SLOWDOWN)
        probe_notify(NOTICE_SLOWED);
}

static void take(struct thread *thread, const ucontext_t *context)
{
    struct probe_row *row = thread->row;
    int64_t now_ns = clock_now_ns();
    int64_t cpu_ns = thread_cpu_ns();
    int64_t weight_ns = cpu_ns - row->sampled_cpu_ns;
    struct registers regs;
    int64_t cost_ns;

    /* A perf event cannot be slowed, so its surplus signals are dropped. */
    if (weight_ns <= 0 ||
        (thread->sampler.trigger.event &&
         weight_ns < thread->sampler.period_ns - probe.period_ns / 2))
        return;
    row->sampled_cpu_ns = cpu_ns;
    arm_next(thread, cpu_ns);
    if (now_ns < probe.region->measure_from_ns)
        return;
    registers_from_context(&regs, context);
    row->last_node = stack_node(&thread->reader, &regs);
    row->last_ns = now_ns;
    add_sample(thread, row->last_node, weight_ns);
    cost_ns = clock_now_ns() - now_ns;
    if (cost_ns > SUSPECT_COST_NS)
        cost_ns = thread_cpu_ns() - cpu_ns;
    row->cost_ns += cost_ns;
    judge_rate(&thread->sampler, cost_ns);
}

void sampler_take(struct thread *thread, const ucontext_t *context)
{
    if (!thread_enter(thread))
        return;
    if (thread->sampler.period_ns && !thread->sampler.paused)
        take(thread, context);
    thread_leave(thread);
}

static void retag(struct probe_cell *from, uint32_t flags)
{
    struct probe_cell key = *from;
    struct probe_cell *to;
    uint32_t index;

    key.tag |= flags;
    if (key.tag == from->tag || !(index = tree_add_cell(&key)))
        return;
    to = &probe.tables->cells[index];
    from->count -= from->fresh_count;
    from->weight_ns -= from->fresh_weight_ns;
    to->weight_ns += from->fresh_weight_ns;
    to->count += from->fresh_count;
}

static void settle_cells(struct thread *thread, uint32_t flags)
{
    struct probe_cell *cell = &probe.tables->cells[thread->sampler.fresh_cell];

    thread->sampler.fresh_cell = 0;
    for (; cell->fresh_count;
         cell = &probe.tables->cells[cell->next_fresh % PROBE_CELLS]) {
        retag(cell, flags);
        cell->fresh_count = 0;
        cell->fresh_weight_ns = 0;
    }
}

void sampler_forget_fresh(struct thread *thread)
{
    settle_cells(thread, 0);
}

/* The agent settles the samples that it took of this thread's sleep. */
void sampler_settle(struct thread *thread, uint32_t flags)
{
    struct probe_row *row = thread ? thread->row : NULL;

    if (!row || !thread_enter(thread))
        return;
    row->marks.fresh = 0;
    row->settle_flags[atomic_load(&row->settles) % PROBE_SETTLE_HISTORY] =
        flags >> PROBE_FLAG_SHIFT;
    atomic_fetch_add(&row->settles, 1);
    settle_cells(thread, flags);
    thread_leave(thread);
}
