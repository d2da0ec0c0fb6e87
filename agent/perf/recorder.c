/* recorder.c - call paths from perf events. */
#include "agent/perf/recorder.h"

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

struct recorder {
    struct recording recording;
    struct event clock;
    struct channels channels;
    struct channel refused; /* stands for all channels if there are no rings */
    struct unwinder *unwinder;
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

static int open_channels(struct recorder *recorder)
{
    const struct recording *recording = &recorder->recording;
    struct channels *channels = &recorder->channels;
    pid_t bound = recording->pid_count == 1 && recording->reach == REACH_HELD
                      ? recording->pids[0]
                      : 0;

    channels->reach = recording->reach;
    channels->rate_hz = recording->rate_hz;
    recorder->interval_ns = NS_PER_S;
    if (rings_open(&channels->rings, bound, &recorder->refused.refusal) < 0)
        return 0;
    if (recording->reach == REACH_NODE)
        add_thread(-1, channels);
    for (size_t i = 0; i < recording->pid_count; i++)
        if (!procfs_each(recording->pids[i], add_thread, channels))
            add_thread(recording->pids[i], channels);
    if (recording->with_time && !channels_add(channels, &recorder->clock))
        return -1;
    ARRAY_EACH (event, &recording->events->list)
        if (!channels_add(channels, event))
            return -1;
    recorder->interval_ns = choose_interval_ns(channels);
    return 0;
}

struct recorder *recorder_create(const struct recording *recording)
{
    struct recorder *recorder = calloc(1, sizeof(*recorder));

    if (!recorder)
        return NULL;
    recorder->recording = *recording;
    recorder->clock = (struct event){
        .name = "CPU time",
        .type = PERF_TYPE_SOFTWARE,
        .config = {recording->reach == REACH_NODE ? PERF_COUNT_SW_CPU_CLOCK
                                                  : PERF_COUNT_SW_TASK_CLOCK}};
    recorder->unwinder = unwinder_create();
    if (calltree_init(&recorder->tree) < 0 || !recorder->unwinder ||
        open_channels(recorder) < 0) {
        recorder_destroy(recorder);
        return NULL;
    }
    return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    channels_clear(&recorder->channels);
    unwinder_destroy(recorder->unwinder);
    calltree_clear(&recorder->tree);
    free(recorder);
}

const struct channel *recorder_channel(const struct recorder *recorder,
                                       const struct event *event)
{
    ARRAY_EACH (channel, &recorder->channels.list)
        if (channel->event == (event ? event : &recorder->clock))
            return channel;
    return &recorder->refused;
}

static uint32_t path_of(struct recorder *recorder, struct sample_record *sample)
{
    struct calltree *tree = &recorder->tree;

    if (!sample->has_registers)
        return calltree_call_name(tree, 0, 0, "[kernel]");
    if (tree->paths.count >= MOST_PATHS)
        return calltree_call_name(tree, 0, 0, FUNCTION_TRUNCATED);
    if (tree->paths.count >= MOST_DEEP_PATHS)
        sample->stack.size = 0;
    return unwinder_path(recorder->unwinder, sample->pid, &sample->registers,
                         &sample->stack, tree);
}

static void take_sample(struct recorder *recorder,
                        const struct perf_event_header *record)
{
    const struct recording *recording = &recorder->recording;
    const struct channel *channel =
        channels_find(&recorder->channels, record_sample_id(record));
    struct sample_record sample;
    struct hit hit;

    /* Id 0 is the idle task, or a process in another PID namespace. */
    if (!channel || !record_parse_sample(record, !channel->period, &sample) ||
        sample.pid <= 0 || sample.time_ns < recording->from_ns)
        return;
    hit = (struct hit){
        .pid = sample.pid,
        .tid = sample.tid,
        .event = channel->event == &recorder->clock ? NULL : channel->event,
        .path = path_of(recorder, &sample),
        .weight = channel->period ? channel->period : sample.period,
        .time_ns = sample.time_ns,
    };
    if (hit.path)
        recording->on_hit(&hit, recording->context);
    else
        recorder->lost++;
}

static void take_change(struct recorder *recorder, pid_t pid, pid_t parent,
                        const char *name)
{
    const struct recording *recording = &recorder->recording;

    unwinder_forget(recorder->unwinder, pid);
    if (parent)
        unwinder_fork(recorder->unwinder, parent, pid);
    if (recording->on_change)
        recording->on_change(pid, parent, name, recording->context);
}

static void take_record(const struct perf_event_header *record, void *context)
{
    struct recorder *recorder = context;
    const struct mmap_record *map = (const void *)record;
    const struct comm_record *comm = (const void *)record;
    const struct task_record *task = (const void *)record;

    switch (record->type) {
    case PERF_RECORD_SAMPLE:
        take_sample(recorder, record);
        break;
    case PERF_RECORD_MMAP:
        unwinder_map(recorder->unwinder, (pid_t)map->pid, map->start, map->size,
                     map->file_offset, map->path);
        break;
    case PERF_RECORD_COMM:
        if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
            take_change(recorder, (pid_t)comm->pid, 0, comm->name);
        break;
    case PERF_RECORD_FORK:
        if (task->pid == task->tid)
            take_change(recorder, (pid_t)task->pid, (pid_t)task->parent, NULL);
        break;
    case PERF_RECORD_EXIT:
        if (task->pid == task->tid)
            take_change(recorder, (pid_t)task->pid, 0, NULL);
        break;
    case PERF_RECORD_LOST:
        recorder->lost += ((const struct lost_record *)record)->count;
        break;
    default:
        break;
    }
}

int64_t recorder_poll(struct recorder *recorder)
{
    int64_t now_ns = clock_now_ns();

    rings_drain(&recorder->channels.rings, now_ns, take_record, recorder);
    return now_ns + recorder->interval_ns;
}

void recorder_stop(struct recorder *recorder)
{
    channels_stop(&recorder->channels);
    recorder_poll(recorder);
}

const struct calltree *recorder_tree(const struct recorder *recorder)
{
    return &recorder->tree;
}

uint64_t recorder_lost(const struct recorder *recorder)
{
    return recorder->lost;
}

void recorder_warn(const struct recorder *recorder, struct warnings *warnings)
{
    const struct rings *rings = &recorder->channels.rings;

    if (rings->list.count > 0 && rings->cramped &&
        channels_stack_bytes(rings->bytes) < channels_stack_bytes(SIZE_MAX))
        warnings_add(warnings, "small_buffers",
                     "deep stacks from perf events are cut short, since too "
                     "little memory may be locked (raise ulimit -l)");
    if (recorder->tree.paths.count >= MOST_DEEP_PATHS)
        warnings_add(warnings, "too_many_paths",
                     "after %d call paths, samples kept no callers; measure "
                     "for a shorter time",
                     MOST_DEEP_PATHS);
    ARRAY_EACH (channel, &recorder->channels.list)
        if (channel->is_open && channel->refusal.why[0])
            warnings_add(warnings, "partly_sampled",
                         "%s is not sampled on every thread and CPU: %s",
                         channel->event->name, channel->refusal.why);
}
