/* harvest.c - call paths from perf events. */
#include "agent/perf/harvest.h"

#include <stdlib.h>

#include "agent/counters/procfs.h"
#include "agent/perf/records.h"
#include "common/base/clock.h"

/* Past the first, samples keep their innermost frame alone; past the second,
 * only their weight.
 */
#define MOST_DEEP_PATHS 200000
#define MOST_PATHS 300000

#define SHORTEST_INTERVAL_NS NS_PER_MS
#define LONGEST_INTERVAL_NS (50 * NS_PER_MS)

/* A ring is read when it should be this many times emptier than full. */
#define HEADROOM 6

/* A process whose first thread has ended. Its others may go on. */
struct leaver {
    pid_t pid;
    bool gone; /* at the last poll, so that no record of it is left to come */
};

struct harvest {
    struct harvest_plan plan;
    struct event clock;
    struct channels channels;
    struct channel refused; /* stands for all channels if there are no rings */
    struct unwinder *unwinder;
    ARRAY(struct leaver) leavers;
    struct calltree tree;
    int64_t interval_ns;
    uint64_t lost;
};

static void add_thread(pid_t tid, void *context)
{
    struct channels *channels = context;

    if (ARRAY_PUSH(&channels->tids))
        channels->tids.items[channels->tids.count - 1] = tid;
}

static int64_t choose_interval_ns(const struct channels *channels)
{
    size_t bytes = channels->rings.bytes;
    double room = (double)bytes / (double)channels_stack_bytes(bytes);
    double rate_hz = 0;
    double interval_ns;

    ARRAY_EACH (channel, &channels->list) {
        const struct event *event = channel->event;

        /* Nothing bounds the rate of an event with a fixed period. */
        if (channel->is_open && event->period)
            return SHORTEST_INTERVAL_NS;
        if (channel->is_open)
            rate_hz += event->rate_hz ? event->rate_hz : channels->rate_hz;
    }
    interval_ns = rate_hz > 0 ? room / rate_hz / HEADROOM * NS_PER_S : 0;
    if (rate_hz <= 0 || interval_ns > LONGEST_INTERVAL_NS)
        return LONGEST_INTERVAL_NS;
    return interval_ns < SHORTEST_INTERVAL_NS ? SHORTEST_INTERVAL_NS
                                              : (int64_t)interval_ns;
}

static int open_channels(struct harvest *harvest)
{
    const struct harvest_plan *plan = &harvest->plan;
    struct channels *channels = &harvest->channels;
    pid_t bound =
        plan->pid_count == 1 && plan->reach == REACH_HELD ? plan->pids[0] : 0;

    channels->reach = plan->reach;
    channels->rate_hz = plan->rate_hz;
    harvest->interval_ns = NS_PER_S;
    if (rings_open(&channels->rings, bound, &harvest->refused.refusal) < 0)
        return 0;
    if (plan->reach == REACH_NODE)
        add_thread(-1, channels);
    for (size_t i = 0; i < plan->pid_count; i++)
        if (!procfs_each(plan->pids[i], add_thread, channels))
            add_thread(plan->pids[i], channels);
    if (plan->with_time && !channels_add(channels, &harvest->clock))
        return -1;
    ARRAY_EACH (event, &plan->events->list)
        if (!channels_add(channels, event))
            return -1;
    harvest->interval_ns = choose_interval_ns(channels);
    return 0;
}

struct harvest *harvest_create(const struct harvest_plan *plan)
{
    struct harvest *harvest = calloc(1, sizeof(*harvest));

    if (!harvest)
        return NULL;
    harvest->plan = *plan;
    harvest->clock = (struct event){.name = "CPU time",
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = {plan->reach == REACH_NODE
                                                   ? PERF_COUNT_SW_CPU_CLOCK
                                                   : PERF_COUNT_SW_TASK_CLOCK}};
    harvest->unwinder = unwinder_create();
    if (calltree_init(&harvest->tree) < 0 || !harvest->unwinder ||
        open_channels(harvest) < 0) {
        harvest_destroy(harvest);
        return NULL;
    }
    return harvest;
}

void harvest_destroy(struct harvest *harvest)
{
    if (!harvest)
        return;
    channels_clear(&harvest->channels);
    unwinder_destroy(harvest->unwinder);
    ARRAY_CLEAR(&harvest->leavers);
    calltree_clear(&harvest->tree);
    free(harvest);
}

const struct channel *harvest_channel(const struct harvest *harvest,
                                      const struct event *event)
{
    ARRAY_EACH (channel, &harvest->channels.list)
        if (channel->event == (event ? event : &harvest->clock))
            return channel;
    return &harvest->refused;
}

static uint32_t path_of(struct harvest *harvest, struct sample_record *sample)
{
    struct calltree *tree = &harvest->tree;

    if (!sample->has_registers)
        return calltree_call_name(tree, 0, 0, "[kernel]");
    if (tree->paths.count >= MOST_PATHS)
        return calltree_call_name(tree, 0, 0, FUNCTION_TRUNCATED);
    if (tree->paths.count >= MOST_DEEP_PATHS)
        sample->stack.size = 0;
    return unwinder_path(harvest->unwinder, sample->pid, sample->tid,
                         &sample->registers, &sample->stack, tree);
}

static void take_sample(struct harvest *harvest,
                        const struct perf_event_header *record)
{
    const struct harvest_plan *plan = &harvest->plan;
    const struct channel *channel =
        channels_find(&harvest->channels, record_sample_id(record));
    struct sample_record sample;
    struct hit hit;

    /* Id 0 is the idle task, or a process in another PID namespace. */
    if (!channel || !record_parse_sample(record, !channel->period, &sample) ||
        sample.pid <= 0 || sample.time_ns < plan->from_ns)
        return;
    hit = (struct hit){
        .pid = sample.pid,
        .tid = sample.tid,
        .event = channel->event == &harvest->clock ? NULL : channel->event,
        .path = path_of(harvest, &sample),
        .weight = channel->period ? channel->period : sample.period,
        .time_ns = sample.time_ns,
    };
    if (hit.path)
        plan->on_hit(&hit, plan->context);
    else
        harvest->lost++;
}

static void take_change(struct harvest *harvest, pid_t pid, pid_t parent,
                        const char *name)
{
    const struct harvest_plan *plan = &harvest->plan;
    struct leaver *leaver;

    if (parent)
        unwinder_fork(harvest->unwinder, parent, pid);
    else if (!name && (leaver = ARRAY_PUSH(&harvest->leavers)))
        *leaver = (struct leaver){.pid = pid};
    else
        unwinder_forget(harvest->unwinder, pid);
    if (plan->on_change)
        plan->on_change(pid, parent, name, plan->context);
}

static void take_record(const struct perf_event_header *record, void *context)
{
    struct harvest *harvest = context;
    const struct mmap_record *map = (const void *)record;
    const struct comm_record *comm = (const void *)record;
    const struct task_record *task = (const void *)record;

    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(harvest, record);
        break;
    case PERF_RECORD_MMAP:
        unwinder_map(harvest->unwinder, (pid_t)map->pid, map->start, map->size,
                     map->file_offset, map->path);
        break;
    case PERF_RECORD_COMM:
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            take_change(harvest, (pid_t)comm->pid, 0, comm->name);
        break;
    case PERF_RECORD_FORK:
        if (task->pid == task->tid)
            take_change(harvest, (pid_t)task->pid, (pid_t)task->parent, NULL);
        break;
    case PERF_RECORD_EXIT:
        if (task->pid == task->tid)
            take_change(harvest, (pid_t)task->pid, 0, NULL);
        break;
    case PERF_RECORD_LOST:
        harvest->lost += ((const struct lost_record *)record)->count;
        break;
    default:
        break;
    }
}

static void forget_leavers(struct harvest *harvest)
{
    size_t kept = 0;

    ARRAY_EACH (leaver, &harvest->leavers) {
        struct process_stat stat;

        if (leaver->gone) {
            unwinder_forget(harvest->unwinder, leaver->pid);
            continue;
        }
        leaver->gone = !procfs_process(leaver->pid, &stat) || stat.ended;
        harvest->leavers.items[kept++] = *leaver;
    }
    harvest->leavers.count = kept;
}

int64_t harvest_poll(struct harvest *harvest)
{
    int64_t now_ns = clock_now_ns();

    rings_drain(&harvest->channels.rings, now_ns, take_record, harvest);
    forget_leavers(harvest);
    return now_ns + harvest->interval_ns;
}

void harvest_stop(struct harvest *harvest)
{
    channels_stop(&harvest->channels);
    harvest_poll(harvest);
}

const struct harvest_plan *harvest_plan_of(const struct harvest *harvest)
{
    return &harvest->plan;
}

const struct calltree *harvest_tree(const struct harvest *harvest)
{
    return &harvest->tree;
}

uint64_t harvest_lost(const struct harvest *harvest)
{
    return harvest->lost;
}

void harvest_warn(const struct harvest *harvest, struct warnings *warnings)
{
    const struct rings *rings = &harvest->channels.rings;

    if (rings->list.count > 0 && rings->cramped &&
        channels_stack_bytes(rings->bytes) < channels_stack_bytes(SIZE_MAX))
        warnings_add(warnings, "small_buffers",
                     "deep stacks from perf events are cut short, since too "
                     "little memory may be locked (raise ulimit -l)");
    if (harvest->tree.paths.count >= MOST_DEEP_PATHS)
        warnings_add(warnings, "too_many_paths",
                     "after %d call paths, samples kept no callers; measure "
                     "for a shorter time",
                     MOST_DEEP_PATHS);
    ARRAY_EACH (channel, &harvest->channels.list)
        if (channel->is_open && channel->refusal.why[0])
            warnings_add(warnings, "partly_sampled",
                         "%s is not sampled on every thread and CPU: %s",
                         channel->event->name, channel->refusal.why);
}
