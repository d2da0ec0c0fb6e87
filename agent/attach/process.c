/* process.c - one attached process: its counts and its sleeping threads. */
#include "agent/attach/process.h"

#include <stdlib.h>
#include <unistd.h>

#include "agent/counters/source.h"
#include "common/base/file.h"
#include "common/shipping/protocol.h"

#define LIFE_CHECK_NS (100 * NS_PER_MS)

static const struct source *const sources[PROCESS_SOURCES] = {&source_counters,
                                                              &source_sampling};

static bool is_alive(pid_t pid)
{
    struct process_stat stat;

    return procfs_process(pid, &stat) && !stat.ended;
}

/* Anyone may read its CPU time, which alone makes no report. */
static bool is_out_of_reach(pid_t pid)
{
    const struct event nothing = {.type = PERF_TYPE_SOFTWARE,
                                  .config = {PERF_COUNT_SW_DUMMY}};
    struct perf_event_attr attr = event_attributes(&nothing);
    struct refusal refusal;
    char text[8];
    int fd;

    if (file_read_text(text, sizeof(text), "/proc/%d/maps", pid) >= 0)
        return false;
    fd = event_open(&nothing, &attr, pid, -1, -1, &refusal);
    if (fd >= 0)
        close(fd);
    return fd < 0;
}

int process_find(struct process *process, const char *id, struct error *err)
{
    char *end;
    long pid = strtol(id, &end, 10);

    if (end == id || (*end && *end != ',') || pid <= 0 || pid > INT32_MAX)
        return error_set(err, "-p takes process ids, not '%s'", id);
    if (!stranger_identify(&process->stranger, (pid_t)pid) ||
        !is_alive((pid_t)pid))
        return error_set(err, "no process %ld is running on this node", pid);
    if (!procfs_is_process((pid_t)pid))
        return error_set(err, "%ld is a thread; give its process's id", pid);
    if (is_out_of_reach((pid_t)pid))
        return error_set(err,
                         "process %ld is another user's, or protected; attach "
                         "as its owner or as root",
                         pid);
    return 0;
}

void process_start(struct process *process, const struct options *options,
                   uint32_t rank)
{
    process->target = (struct target){.options = options,
                                      .pid = process->stranger.pid,
                                      .sampled = rank_is_sampled(options, rank),
                                      .why_not_preloaded = "it was attached to",
                                      .rank = rank,
                                      .measure_from_ns = clock_now_ns()};
    process->states[0] = counters_attach(&process->target, &process->warnings);
    process->states[1] =
        source_sampling.create(&process->target, &process->warnings);
}

void process_clear(struct process *process)
{
    for (size_t i = 0; i < PROCESS_SOURCES; i++)
        if (process->states[i])
            sources[i]->destroy(process->states[i]);
    warnings_clear(&process->warnings);
    ledger_clear(&process->ledger);
}

const pid_t *process_pids(const struct process *process, size_t *count)
{
    *count = 1;
    return process->states[0] ? counters_pids(process->states[0], count)
                              : &process->target.pid;
}

static struct gauge read_gauge(struct process *process, int64_t now_ns)
{
    struct gauge gauge;

    schema_init(&gauge_schema, &gauge);
    gauge.at_ns = now_ns;
    if (process->states[0])
        source_counters.gauge(process->states[0], &gauge);
    return gauge;
}

int64_t process_poll(struct process *process, int64_t now_ns)
{
    int64_t next_ns;

    if (process->ended_ns)
        return NEVER;
    if (process->timeline.due_ns <= now_ns) {
        struct gauge gauge = read_gauge(process, now_ns);

        timeline_add(&process->timeline, &gauge);
    }
    if (process->check_ns <= now_ns) {
        process->check_ns = now_ns + LIFE_CHECK_NS;
        /* Its parent may reap it at any time, and its account with it. */
        read_gauge(process, now_ns);
        if (!is_alive(process->target.pid))
            process->ended_ns = now_ns;
    }
    next_ns = earlier(process->check_ns, process->timeline.due_ns);
    for (size_t i = 0; i < PROCESS_SOURCES; i++) {
        if (!process->states[i])
            continue;
        if (process->due_ns[i] <= now_ns)
            process->due_ns[i] = sources[i]->poll(process->states[i], now_ns);
        next_ns = earlier(next_ns, process->due_ns[i]);
    }
    return process->ended_ns ? NEVER : next_ns;
}

int process_snapshot(struct process *process, int64_t now_ns, struct rank *rank,
                     struct calltree *tree)
{
    struct gauge last;

    rank->start_ns = process->target.measure_from_ns;
    rank->observed_ns = process->ended_ns ? process->ended_ns : now_ns;
    for (size_t i = 0; i < PROCESS_SOURCES; i++)
        if (process->states[i] &&
            sources[i]->snapshot(process->states[i], rank, tree) < 0)
            return -1;
    last = read_gauge(process, rank->observed_ns);
    if (stranger_describe(&process->stranger, rank) < 0 ||
        timeline_copy(&process->timeline, &last, rank) < 0)
        return -1;
    return warnings_add_all(&rank->warnings, &process->warnings);
}
