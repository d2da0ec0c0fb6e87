/* summary.c - a rank's threads and samples, from the probe and the watch. */
#include "agent/sampling/summary.h"

#include <math.h>

#include "common/base/clock.h"

/* Less time than this without a stack, or less than this part of a thread's
 * life, gets no line: clocks lag, and a hypervisor's share looks like sleep.
 */
#define NOTABLE_NS (30 * NS_PER_MS)
#define NOTABLE_PART 100

/* More than this, and than a tenth of a thread's time, also gets a warning. */
#define ALARMING_NS (500 * NS_PER_MS)

/* A process that has used less only starts others, as a script does. */
#define IDLE_NS (50 * NS_PER_MS)

#define NO_THREAD UINT32_MAX

/* What is worked out for each row. */
struct account {
    uint32_t thread; /* its index in sampling.threads, or NO_THREAD */
    uint64_t sampled_cpu_ns;
    double sleep_scale;
};

struct summary {
    struct sampling *sampling;
    struct calltree *tree;
    const struct watch *watch;
    struct nodes *nodes;
    struct warnings *warnings;
    uint32_t *sleep_paths; /* from the watch's tree to 'tree' */
    struct account *accounts;
};

static int64_t clamp(int64_t value, int64_t most)
{
    return value < 0 || most < 0 ? 0 : value < most ? value : most;
}

/* Time that was not watched is split as the watched time was, unless it is most
 * of the time.
 */
static void split_times(struct thread *thread, struct times times)
{
    int64_t off_ns;

    thread->cpu_ns = clamp(times.cpu_ns, INT64_MAX);
    thread->wall_ns =
        times.wall_ns > thread->cpu_ns ? times.wall_ns : thread->cpu_ns;
    off_ns = thread->wall_ns - thread->cpu_ns;
    if (times.watched_ns <= 0 || times.watched_ns < times.wall_ns / 2)
        return;
    thread->runqueue_ns =
        clamp((int64_t)fmin((double)times.runqueue_ns * times.wall_ns /
                                times.watched_ns,
                            (double)off_ns),
              off_ns);
    thread->sleep_ns = off_ns - thread->runqueue_ns;
}

static void place_last(struct summary *s, struct thread *thread, uint32_t index)
{
    const struct probe_row *row = &s->watch->tables->rows[index];
    const struct watched *watched = &s->watch->rows.items[index];

    if (watched->last_ns > row->last_ns) {
        thread->last_path = s->sleep_paths[watched->last_path];
        thread->last_seen_ns = watched->last_ns;
    } else if (row->last_ns > 0) {
        thread->last_path = nodes_path(s->nodes, row->last_node, s->tree);
        thread->last_seen_ns = row->last_ns;
    }
}

static int add_thread(struct summary *s, uint32_t index)
{
    struct probe_row *row = &s->watch->tables->rows[index];
    struct times times = watch_times(s->watch, index);
    struct thread *thread;

    s->accounts[index].thread = NO_THREAD;
    if (!s->watch->measuring || (times.wall_ns <= 0 && row->last_ns <= 0))
        return 0;
    s->accounts[index].thread = s->sampling->threads.count;
    thread = schema_push(&thread_schema, &s->sampling->threads);
    if (atomic_load(&row->holder) > 0 || row->pid == s->watch->target->pid)
        task_read_name(row->pid, row->tid, row->name);
    if (!thread || !(thread->name = strndup(row->name, sizeof(row->name))))
        return -1;
    thread->pid = row->pid;
    thread->tid = row->tid;
    thread->count = row->holders;
    thread->is_main = row->is_main != 0;
    if (row->start_place)
        thread->start_path = nodes_call(s->nodes, 0, row->start_place, s->tree);
    split_times(thread, times);
    place_last(s, thread, index);
    s->sampling->lost += row->lost;
    s->sampling->cost_ns += clamp(row->cost_ns, thread->cpu_ns);
    if (row->period_ns > s->sampling->period_ns)
        s->sampling->period_ns = row->period_ns;
    return 0;
}

static int add_sample(struct summary *s, struct sample sample)
{
    struct sample *added = ARRAY_PUSH(&s->sampling->samples);

    if (added)
        *added = sample;
    return added ? 0 : -1;
}

static int add_cells(struct summary *s)
{
    const struct probe_tables *tables = s->watch->tables;
    uint32_t count = atomic_load(&tables->cell_count);

    for (uint32_t i = 1; i <= count && i < PROBE_CELLS; i++) {
        struct probe_cell cell = tables->cells[i];
        struct sample sample = {.phase = cell.phase,
                                .tag = cell.tag,
                                .count = cell.count,
                                .weight = cell.weight_ns};

        if (!cell.count || cell.row >= s->watch->rows.count ||
            (sample.thread = s->accounts[cell.row].thread) == NO_THREAD ||
            !(sample.path = nodes_path(s->nodes, cell.node, s->tree)))
            continue;
        s->accounts[cell.row].sampled_cpu_ns += cell.weight_ns;
        if (add_sample(s, sample) < 0)
            return -1;
    }
    return 0;
}

static int add_unsampled(struct summary *s, uint32_t thread,
                         enum sample_state state, int64_t weight_ns)
{
    if (weight_ns < NOTABLE_NS ||
        weight_ns < s->sampling->threads.items[thread].wall_ns / NOTABLE_PART)
        return 0;
    return add_sample(s, (struct sample){.path = calltree_call_name(
                                             s->tree, 0, 0, FUNCTION_UNSAMPLED),
                                         .thread = thread,
                                         .state = state,
                                         .weight = weight_ns});
}

static bool is_alarming(int64_t missing_ns, int64_t total_ns)
{
    return missing_ns > ALARMING_NS && missing_ns > total_ns / 10;
}

/* A thread's latest period is never sampled, so that much is not missing. */
static int balance_cpu(struct summary *s, uint32_t index)
{
    const struct account *account = &s->accounts[index];
    const struct thread *thread = &s->sampling->threads.items[account->thread];
    int64_t missing_ns = (int64_t)(thread->cpu_ns - account->sampled_cpu_ns);

    if (!s->sampling->method ||
        missing_ns / 3 < s->watch->tables->rows[index].period_ns)
        return 0;
    if (is_alarming(missing_ns, thread->cpu_ns))
        warnings_add(
            s->warnings, "threads_unsampled",
            "Some CPU time has no stacks and is shown as %s. If a script "
            "replaces LD_PRELOAD or clears the environment, "
            "put " HPCPROF_COMMAND
            " inside it. Otherwise the program is static or very short, or its "
            "threads block SIGURG or bypass libc: use --no-preload.",
            FUNCTION_UNSAMPLED);
    return add_unsampled(s, account->thread, SAMPLE_ON_CPU, missing_ns);
}

/* Samples are scaled to the time that the thread slept, but no further than
 * three standard errors: beyond that they are not a fair sample of it.
 */
static int balance_sleep(struct summary *s, uint32_t index)
{
    const struct watched *watched = &s->watch->rows.items[index];
    struct account *account = &s->accounts[index];
    const struct thread *thread = &s->sampling->threads.items[account->thread];
    int64_t sleep_ns = thread->sleep_ns;

    if (sleep_ns == UNMEASURED)
        sleep_ns = clamp(watched->asleep_ns, thread->wall_ns - thread->cpu_ns);
    if (watched->asleep_count)
        account->sleep_scale = fmin((double)sleep_ns / watched->asleep_ns,
                                    1 + 3 / sqrt(watched->asleep_count));
    sleep_ns -= (int64_t)(account->sleep_scale * watched->asleep_ns);
    if (watched->hidden_polls > 1 && sleep_ns >= NOTABLE_NS)
        warnings_add(s->warnings, "sleep_stacks_denied",
                     "Sleeping time has no stacks and is shown as %s, because "
                     "the kernel would not let hpcprof read the process. It "
                     "needs kernel.yama.ptrace_scope at 0 or 1, and a program "
                     "that is neither setuid nor marked undumpable.",
                     FUNCTION_UNSAMPLED);
    return add_unsampled(s, account->thread, SAMPLE_OFF_CPU, sleep_ns);
}

static int add_sleeps(struct summary *s)
{
    for (const struct sleep *sleep = s->watch->sleeps.all; sleep;
         sleep = sleep->hh.next) {
        const struct account *account = &s->accounts[sleep->key.row];
        struct sample sample = {
            .path = s->sleep_paths[sleep->key.path],
            .thread = account->thread,
            .state = SAMPLE_OFF_CPU,
            .phase = sleep->key.phase,
            .tag = sleep->key.tag,
            .count = sleep->count,
            .weight = (uint64_t)(sleep->weight_ns * account->sleep_scale)};

        if (sample.count && sample.weight && add_sample(s, sample) < 0)
            return -1;
    }
    return 0;
}

/* The thread that tells most about the rank: one that called MPI_Abort, or is
 * in MPI, or has been; else the busiest first thread of a live process.
 */
static unsigned standing(const struct probe_row *row, bool ended)
{
    return (row->flushed != 0) << 4 | !!(row->marks.tag & TAG_INSIDE) << 3 |
           (row->marks.tag != 0) << 2 |
           (ended || atomic_load(&row->holder) > 0) << 1 | (row->is_main != 0);
}

static void place_rank(struct summary *s)
{
    const struct thread *best = NULL;
    unsigned best_standing = 0;

    for (uint32_t i = 0; i < s->watch->rows.count; i++) {
        unsigned own =
            standing(&s->watch->tables->rows[i], s->watch->target->ended);
        const struct thread *thread;

        if (s->accounts[i].thread == NO_THREAD)
            continue;
        thread = &s->sampling->threads.items[s->accounts[i].thread];
        if (thread->last_path &&
            (!best || own > best_standing ||
             (own == best_standing &&
              (thread->cpu_ns > best->cpu_ns || best->cpu_ns < IDLE_NS)))) {
            best = thread;
            best_standing = own;
        }
    }
    if (best) {
        s->sampling->last_path = best->last_path;
        s->sampling->last_seen_ns = best->last_seen_ns;
    }
}

static int fill(struct summary *s)
{
    size_t rows = s->watch->rows.count;

    s->sampling->lost = s->watch->lost;
    s->sampling->cost_ns = 0;
    for (uint32_t i = 0; i < rows; i++)
        if (add_thread(s, i) < 0)
            return -1;
    if (add_cells(s) < 0)
        return -1;
    for (uint32_t i = 0; i < rows; i++)
        if (s->accounts[i].thread != NO_THREAD &&
            (balance_cpu(s, i) < 0 || balance_sleep(s, i) < 0))
            return -1;
    place_rank(s);
    return add_sleeps(s);
}

int summary_fill(struct sampling *sampling, struct calltree *tree,
                 const struct watch *watch, struct nodes *nodes,
                 struct warnings *warnings)
{
    struct summary s = {
        .sampling = sampling,
        .tree = tree,
        .watch = watch,
        .nodes = nodes,
        .warnings = warnings,
        .sleep_paths = calltree_absorb(tree, &watch->tree),
        .accounts = calloc(watch->rows.count + 1, sizeof(struct account))};
    int status = s.sleep_paths && s.accounts ? fill(&s) : -1;

    free(s.sleep_paths);
    free(s.accounts);
    return status;
}
