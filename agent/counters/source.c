/* source.c - a rank's usage, counters and CPU binding. */
#include "agent/counters/source.h"

#include <math.h>
#include <stdlib.h>

#include "agent/counters/counts.h"
#include "agent/counters/plugins.h"
#include "common/base/clock.h"

/* Looks start often, for the sake of short runs, and grow rarer. */
#define FIRST_INTERVAL_NS (20 * NS_PER_MS)
#define LAST_INTERVAL_NS NS_PER_S

/* They take at most this fraction of a core, however many threads there are. */
#define COST_FRACTION 2500

struct counting {
    const struct target *target;
    struct warnings *warnings;
    struct counts *counts;
    struct family *family;
    struct plugins *plugins;
    bool measuring;       /* --delay is over */
    struct accounts base; /* what came before that */
    int64_t interval_ns;
    int64_t next_ns;
};

static void counting_destroy(void *self)
{
    struct counting *counting = self;

    if (!counting)
        return;
    plugins_destroy(counting->plugins);
    family_destroy(counting->family);
    counts_destroy(counting->counts);
    free(counting);
}

static void read_plugins(struct counting *counting)
{
    size_t count;
    const pid_t *pids = family_pids(counting->family, &count);

    if (count > 0 && !counting->target->late)
        plugins_read(counting->plugins, pids, count);
}

static void start_measuring(struct counting *counting)
{
    counts_restart(counting->counts);
    family_update(counting->family);
    counting->base = *family_accounts(counting->family);
    read_plugins(counting);
    plugins_restart(counting->plugins);
    counting->measuring = true;
}

static void *create(const struct target *target, bool attached,
                    struct warnings *warnings)
{
    struct counting *counting = calloc(1, sizeof(*counting));

    if (!counting)
        goto fail;
    counting->target = target;
    counting->warnings = warnings;
    counting->family = family_create(target->pid, attached);
    if (!counting->family)
        goto fail;
    counting->counts =
        counts_create(target, attached, counting->family, warnings);
    counting->plugins = plugins_create(HPCPROF_SCOPE_RANK, warnings);
    if (!counting->counts || !counting->plugins)
        goto fail;
    /* A late agent has only the totals of the whole run. */
    if (target->late)
        counting->measuring = true;
    else if (target->options->delay_s <= 0)
        start_measuring(counting);
    counting->interval_ns = FIRST_INTERVAL_NS;
    counting->next_ns = clock_now_ns() + FIRST_INTERVAL_NS;
    return counting;
fail:
    warnings_add(warnings, "no_counters", "nothing is counted: out of memory");
    counting_destroy(counting);
    return NULL;
}

static void *counting_create(const struct target *target,
                             struct warnings *warnings)
{
    return create(target, false, warnings);
}

void *counters_attach(const struct target *target, struct warnings *warnings)
{
    return create(target, true, warnings);
}

const pid_t *counters_pids(const void *self, size_t *count)
{
    return family_pids(((const struct counting *)self)->family, count);
}

static void look(struct counting *counting, int64_t now_ns)
{
    int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    int64_t affordable_ns;

    family_update(counting->family);
    affordable_ns =
        (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) * COST_FRACTION;
    counting->interval_ns *= 2;
    if (counting->interval_ns > LAST_INTERVAL_NS)
        counting->interval_ns =
            affordable_ns > LAST_INTERVAL_NS ? affordable_ns : LAST_INTERVAL_NS;
    counting->next_ns = now_ns + counting->interval_ns;
}

static int64_t counting_poll(void *self, int64_t now_ns)
{
    struct counting *counting = self;
    int64_t from_ns = counting->target->measure_from_ns;

    if (!counting->measuring && now_ns >= from_ns)
        start_measuring(counting);
    if (now_ns >= counting->next_ns)
        look(counting, now_ns);
    if (!counting->measuring && from_ns < counting->next_ns)
        return from_ns;
    return counting->next_ns;
}

static void subtract(int64_t *total, int64_t base)
{
    if (*total != UNMEASURED && base != UNMEASURED)
        *total -= base;
}

/* The accounts without what came before the measurement. */
static struct accounts measured(const struct counting *counting)
{
    struct accounts now = *family_accounts(counting->family);
    const struct accounts *base = &counting->base;

    subtract(&now.costs.cpu_ns, base->costs.cpu_ns);
    subtract(&now.costs.system_ns, base->costs.system_ns);
    subtract(&now.costs.minor_faults, base->costs.minor_faults);
    subtract(&now.costs.major_faults, base->costs.major_faults);
    subtract(&now.runqueue_ns, base->runqueue_ns);
    subtract(&now.switches, base->switches);
    subtract(&now.migrations, base->migrations);
    /* The kernel splits the time by ticks, and more coarsely than it sums. */
    if (now.costs.system_ns > now.costs.cpu_ns)
        now.costs.system_ns = now.costs.cpu_ns;
    return now;
}

static void counting_gauge(void *self, struct gauge *gauge)
{
    struct counting *counting = self;
    struct accounts accounts;

    family_glance(counting->family);
    accounts = measured(counting);
    gauge->cpu_ns = counting->measuring ? accounts.costs.cpu_ns : 0;
    gauge->rss_bytes = accounts.rss_bytes;
}

static int withhold(struct counting *counting, struct rank *rank)
{
    if (counting->target->ended)
        warnings_add(counting->warnings, "ended_in_delay",
                     "the program ended before --delay did, so nothing was "
                     "measured");
    ARRAY_EACH (counter, &rank->counters) {
        if (isnan(counter->value))
            continue;
        counter->status = COUNTER_NOT_COUNTED;
        counter->value = NAN;
        counter->coverage = 0;
        if (counter_annotate(counter, "--delay had not passed") < 0)
            return -1;
    }
    return 0;
}

static int counting_snapshot(void *self, struct rank *rank,
                             struct calltree *tree)
{
    struct counting *counting = self;
    struct accounts accounts;

    (void)tree;
    if (counting->target->ended)
        family_finish(counting->family, &counting->target->rusage);
    else
        family_update(counting->family);
    read_plugins(counting);
    /* This was a look too. */
    counting->next_ns = clock_now_ns() + counting->interval_ns;
    accounts = measured(counting);
    rank->placement.cpus = family_cpus(counting->family);
    rank->usage.peak_rss_bytes = accounts.peak_rss_bytes;
    rank->usage.peak_swap_bytes = accounts.peak_swap_bytes;
    if (counts_read(counting->counts, &accounts, rank) < 0 ||
        plugins_report(counting->plugins, &rank->counters) < 0)
        return -1;
    if (!counting->measuring)
        return withhold(counting, rank);
    rank->usage.cpu_ns = accounts.costs.cpu_ns;
    rank->usage.system_ns = accounts.costs.system_ns;
    rank->usage.major_faults = accounts.costs.major_faults;
    rank->usage.runqueue_ns = accounts.runqueue_ns;
    return 0;
}

const struct source source_counters = {
    .name = "counters",
    .create = counting_create,
    .destroy = counting_destroy,
    .poll = counting_poll,
    .gauge = counting_gauge,
    .snapshot = counting_snapshot,
};
