/* source.c - the source of stacks: running, sleeping and crashed. */
#include <sys/mman.h>
#include <sys/utsname.h>

#include "agent/sampling/census.h"
#include "agent/sampling/crash.h"
#include "agent/sampling/summary.h"
#include "common/base/clock.h"
#include "common/base/hash.h"

/* Polls take one part in so many of the time at 100 Hz: more in a young run,
 * which has few samples yet. Waking up costs about as much as a small poll.
 */
#define YOUNG_THRIFT 250
#define OLD_THRIFT 2500
#define AGE_PER_THRIFT_NS (3 * NS_PER_MS)
#define THRIFT_PERIOD_NS (10 * NS_PER_MS)
#define WAKE_UP_NS (25 * NS_PER_US)
#define MAX_INTERVAL_NS (2 * NS_PER_S)

#define POLLS_PER_CENSUS_PRELOADED 16
#define POLLS_PER_CENSUS 3

/* From this release on, CPU timers never interrupt a system call. */
#ifdef __aarch64__
#define QUIET_TIMERS_SINCE (5 * 1000 + 16)
#else
#define QUIET_TIMERS_SINCE (5 * 1000 + 10)
#endif

struct sampler {
    const struct target *target;
    struct warnings *warnings;
    struct probe_tables *tables;
    struct watch watch;
    struct census census;
    struct nodes nodes;
    int64_t period_ns;
    int64_t poll_cost_ns; /* a moving mean */
    uint64_t polls;
};

static bool timers_interrupt_calls(void)
{
    struct utsname system;
    char *at = system.release;
    long release;

    if (uname(&system) < 0)
        return false;
    release = 1000 * strtol(at, &at, 10);
    release += *at == '.' ? strtol(at + 1, NULL, 10) : 0;
    return release < QUIET_TIMERS_SINCE;
}

static bool prefers_perf(void)
{
    const char *trigger = getenv("HPCPROF_TRIGGER");

    if (trigger && strcmp(trigger, "timer") == 0)
        return false;
    return (trigger && strcmp(trigger, "perf") == 0) ||
           timers_interrupt_calls();
}

static struct probe_tables *find_tables(const struct target *target)
{
    void *own;

    if (target->region)
        return (void *)((char *)target->region + REGION_PROBE_OFFSET);
    own = mmap(NULL, sizeof(struct probe_tables), PROT_READ | PROT_WRITE,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return own == MAP_FAILED ? NULL : own;
}

static void destroy(void *self)
{
    struct sampler *sampler = self;

    if (!sampler)
        return;
    watch_clear(&sampler->watch);
    census_clear(&sampler->census);
    nodes_clear(&sampler->nodes);
    if (sampler->tables && !sampler->target->region)
        munmap(sampler->tables, sizeof(*sampler->tables));
    free(sampler);
}

static void *create(const struct target *target, struct warnings *warnings)
{
    struct sampler *sampler = calloc(1, sizeof(*sampler));

    if (!sampler)
        goto fail;
    sampler->target = target;
    sampler->warnings = warnings;
    sampler->tables = find_tables(target);
    if (watch_init(&sampler->watch, target, sampler->tables) < 0 ||
        !sampler->tables)
        goto fail;
    sampler->nodes =
        (struct nodes){.target = target, .tables = sampler->tables};
    sampler->period_ns = (int64_t)(NS_PER_S / target->options->frequency_hz);
    sampler->tables->prefer_perf = prefers_perf();
    if (target->sampled && probe_row_count(sampler->tables) == 0)
        watch_adopt(&sampler->watch, target->pid, target->pid,
                    sampler->watch.created_ns);
    return sampler;
fail:
    warnings_add(warnings, "sampling_failed",
                 "There are no stacks, because memory ran out.");
    destroy(sampler);
    return NULL;
}

/* Intervals vary at random, so that they fall in step with no loop. */
static int64_t next_interval_ns(const struct sampler *sampler, int64_t now_ns)
{
    int64_t thrift =
        YOUNG_THRIFT + (now_ns - sampler->watch.created_ns) / AGE_PER_THRIFT_NS;
    int64_t interval_ns = (sampler->poll_cost_ns + WAKE_UP_NS) *
                          (thrift < OLD_THRIFT ? thrift : OLD_THRIFT);

    if (sampler->period_ns < THRIFT_PERIOD_NS)
        interval_ns = interval_ns * sampler->period_ns / THRIFT_PERIOD_NS;
    if (interval_ns < sampler->period_ns)
        interval_ns = sampler->period_ns;
    if (interval_ns > MAX_INTERVAL_NS)
        interval_ns = MAX_INTERVAL_NS;
    return interval_ns / 2 + (int64_t)(hash_mix(now_ns) % (interval_ns + 1));
}

/* One slow poll, which opened files or read mappings, moves the mean little. */
static void note_cost(struct sampler *sampler, int64_t cost_ns)
{
    int64_t most_ns = 4 * (sampler->poll_cost_ns + WAKE_UP_NS);

    sampler->poll_cost_ns +=
        ((cost_ns < most_ns ? cost_ns : most_ns) - sampler->poll_cost_ns) / 8;
}

static int64_t poll_threads(void *self, int64_t now_ns)
{
    struct sampler *sampler = self;
    const struct target *target = sampler->target;
    uint64_t polls_per_census =
        target->preloaded ? POLLS_PER_CENSUS_PRELOADED : POLLS_PER_CENSUS;
    int64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t next_ns;

    if (!target->sampled)
        return INT64_MAX;
    if (sampler->polls++ % polls_per_census == 0)
        census_take(&sampler->census, &sampler->watch, now_ns);
    watch_poll(&sampler->watch, now_ns);
    note_cost(sampler, clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    next_ns = now_ns + next_interval_ns(sampler, now_ns);
    return now_ns < target->measure_from_ns && target->measure_from_ns < next_ns
               ? target->measure_from_ns
               : next_ns;
}

static const char *why_absent(const struct sampler *sampler, uint32_t notices)
{
    const struct target *target = sampler->target;

    if (!target->sampled)
        return target->options->stat ? "--stat takes no samples"
                                     : "--sample-ranks left it out";
    if (!target->preloaded)
        return "the probe was not preloaded";
    if (notices & NOTICE_SANITIZER)
        return "the program is built with a sanitizer";
    if (!target->region || atomic_load(&target->region->probes) == 0)
        return "the probe did not start in the program";
    return "the kernel gave no CPU timer (see ulimit -i)";
}

static void warn(const struct sampler *sampler, uint32_t notices)
{
    struct warnings *warnings = sampler->warnings;

    if (notices & NOTICE_SANITIZER)
        warnings_add(warnings, "sanitizer_child",
                     "A program that is built with a sanitizer ran without the "
                     "probe, so its CPU time has no stacks. --no-preload "
                     "samples it with perf events.");
    if (notices & NOTICE_SLOWED)
        warnings_add(warnings, "sampling_slowed",
                     "Some threads were sampled less often than asked, because "
                     "their stacks take long to unwind. Times stay right, with "
                     "more noise.");
    if (notices & NOTICE_CROWDED)
        warnings_add(warnings, "stack_table_full",
                     "The program has more than %u different call paths. Later "
                     "ones keep only their innermost frames, under %s. A lower "
                     "-F leaves more room.",
                     PROBE_NODES / 2, FUNCTION_TRUNCATED);
    if (notices & NOTICE_TIMER && timers_interrupt_calls())
        warnings_add(warnings, "timers_may_interrupt",
                     "On this old kernel a sample can make a call such as poll "
                     "or nanosleep fail with EINTR. Allow perf events "
                     "(kernel.perf_event_paranoid=2), or use --stat.");
}

static int describe(const struct sampler *sampler, struct sampling *sampling)
{
    uint32_t notices = atomic_load(&sampler->tables->notices);

    warn(sampler, notices);
    if (!(notices & (NOTICE_TIMER | NOTICE_PERF))) {
        sampling->absent_why = strdup(why_absent(sampler, notices));
        return sampling->absent_why ? 0 : -1;
    }
    sampling->method = strdup(notices & NOTICE_PERF ? "perf" : "timer");
    sampling->period_ns = sampler->period_ns;
    /* CPU timers are looked at once in each of the kernel's ticks. */
    if (!(notices & NOTICE_PERF)) {
        struct timespec tick = {0};

        clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
        if (tick.tv_nsec > sampling->period_ns)
            sampling->period_ns = tick.tv_nsec;
    }
    return sampling->method ? 0 : -1;
}

/* Without samples, a thread's only known stack is the one that it flushed. */
static void place_flush(struct sampler *sampler, struct sampling *sampling,
                        struct calltree *tree)
{
    for (uint32_t i = 0; i < probe_row_count(sampler->tables); i++) {
        const struct probe_row *row = &sampler->tables->rows[i];

        if (row->flushed && row->last_ns > 0) {
            sampling->last_path =
                nodes_path(&sampler->nodes, row->last_node, tree);
            sampling->last_seen_ns = row->last_ns;
        }
    }
}

static int snapshot(void *self, struct rank *rank, struct calltree *tree)
{
    struct sampler *sampler = self;
    int64_t now_ns = sampler->target->ended && rank->observed_ns > 0
                         ? rank->observed_ns
                         : clock_now_ns();

    crash_fill(rank, tree, &sampler->nodes, sampler->warnings);
    if (describe(sampler, &rank->sampling) < 0)
        return -1;
    if (!sampler->target->sampled) {
        place_flush(sampler, &rank->sampling, tree);
        return 0;
    }
    watch_start_at(&sampler->watch, rank->start_ns);
    if (watch_poll(&sampler->watch, now_ns) < 0)
        return -1;
    return summary_fill(&rank->sampling, tree, &sampler->watch, &sampler->nodes,
                        sampler->warnings);
}

const struct source source_sampling = {
    .name = "sampling",
    .create = create,
    .destroy = destroy,
    .poll = poll_threads,
    .snapshot = snapshot,
};
