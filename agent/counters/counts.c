/* counts.c - a rank's events: the usual ones, and those that -e names. */
#include "agent/counters/counts.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agent/counters/tally.h"

#define ALWAYS                                                                 \
    "task-clock,page-faults,context-switches,cpu-migrations,cycles,"           \
    "instructions"

/* More than these and the user's own would have to share the counters. */
#define WITH_STAT "branches,branch-misses,cache-references,cache-misses"

#define USUAL_EVENTS 10

struct counts {
    struct events asked;
    struct events usual;
    bool attached;
    bool frugal; /* it opens nothing that the accounts have */
    size_t count;
    struct tally *tallies; /* those that were asked for come first */
};

/* Whether the accounts have this event; '*value' may still be UNMEASURED. */
static bool is_accounted(const struct event *event,
                         const struct accounts *accounts, int64_t *value)
{
    const struct costs *costs = &accounts->costs;

    if (event->type != PERF_TYPE_SOFTWARE || event->modes)
        return false;
    if (event_is_clock(event))
        *value = costs->cpu_ns;
    else if (event->config[0] == PERF_COUNT_SW_PAGE_FAULTS)
        *value = costs->minor_faults + costs->major_faults;
    else if (event->config[0] == PERF_COUNT_SW_PAGE_FAULTS_MIN)
        *value = costs->minor_faults;
    else if (event->config[0] == PERF_COUNT_SW_PAGE_FAULTS_MAJ)
        *value = costs->major_faults;
    else if (event->config[0] == PERF_COUNT_SW_CONTEXT_SWITCHES)
        *value = accounts->switches;
    else if (event->config[0] == PERF_COUNT_SW_CPU_MIGRATIONS)
        *value = accounts->migrations;
    else
        return false;
    return true;
}

bool event_is_accounted(const struct event *event)
{
    int64_t unused;

    return is_accounted(event, &(struct accounts){0}, &unused);
}

static bool is_migrations(const struct event *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           event->config[0] == PERF_COUNT_SW_CPU_MIGRATIONS;
}

static void open_thread(pid_t tid, void *context)
{
    struct counts *counts = context;
    int leader_fd = -1;

    for (size_t i = 0; i < counts->count; i++) {
        struct tally *tally = &counts->tallies[i];
        int fd;

        if (counts->frugal && event_is_accounted(tally->event))
            continue;
        if (!tally->event->follows)
            leader_fd = -1;
        fd = tally_add(tally, tid, !counts->attached, leader_fd);
        if (leader_fd < 0)
            leader_fd = fd;
    }
}

static void open_all(struct counts *counts, const struct target *target,
                     const struct family *family)
{
    size_t count;
    const pid_t *pids = family_pids(family, &count);

    if (!counts->attached)
        open_thread(target->pid, counts);
    for (size_t i = 0; counts->attached && i < count; i++)
        procfs_each(pids[i], open_thread, counts);
}

static void refuse_all(struct counts *counts)
{
    for (size_t i = 0; i < counts->count; i++)
        counts->tallies[i].refusal =
            (struct refusal){.status = COUNTER_NOT_COUNTED,
                             .why = "its count was lost with the agent"};
}

static int choose_events(struct counts *counts, const struct options *options)
{
    if (events_from_options(&counts->asked, options, NULL) < 0 ||
        events_parse(&counts->usual, ALWAYS, NULL) < 0)
        return -1;
    if (options->stat && counts->asked.list.count == 0 &&
        events_parse(&counts->usual, WITH_STAT, NULL) < 0)
        return -1;
    counts->tallies = calloc(counts->asked.list.count + USUAL_EVENTS,
                             sizeof(*counts->tallies));
    counts->count = 0;
    if (!counts->tallies)
        return -1;
    ARRAY_EACH (event, &counts->asked.list)
        counts->tallies[counts->count++].event = event;
    ARRAY_EACH (event, &counts->usual.list)
        if (!events_find(&counts->asked, event->name))
            counts->tallies[counts->count++].event = event;
    return 0;
}

static const struct tally *tally_of(const struct counts *counts,
                                    const char *name)
{
    for (size_t i = 0; i < counts->count; i++)
        if (strcmp(counts->tallies[i].event->name, name) == 0)
            return &counts->tallies[i];
    return NULL;
}

static bool is_missing(const struct tally *tally)
{
    return tally->fds.count == 0 && !event_is_accounted(tally->event);
}

/* One warning for all that are missing for this reason. */
static void warn_of_reason(const struct counts *counts, const char *why,
                           bool sampled, struct warnings *warnings)
{
    bool stands_in = false;
    char names[256] = "";

    for (size_t i = 0; i < counts->asked.list.count; i++) {
        const struct tally *tally = &counts->tallies[i];
        size_t used = strlen(names);

        if (!is_missing(tally) || strcmp(tally->refusal.why, why) != 0)
            continue;
        snprintf(names + used, sizeof(names) - used, "%s%s", used ? ", " : "",
                 tally->event->name);
        stands_in |= sampled && event_is_cycles(tally->event);
    }
    warnings_add(warnings, "event_missing", "cannot count %s: %s%s", names, why,
                 stands_in ? "; " TIME_STANDS_IN : "");
}

static void warn(const struct counts *counts, bool sampled,
                 struct warnings *warnings)
{
    const struct tally *cycles = tally_of(counts, "cycles");
    bool stands_in = false;

    if (!cycles || (cycles->refusal.status != COUNTER_NOT_PERMITTED &&
                    cycles->refusal.code != ENOSYS)) {
        for (size_t i = 0; i < counts->asked.list.count; i++)
            if (is_missing(&counts->tallies[i]))
                warn_of_reason(counts, counts->tallies[i].refusal.why, sampled,
                               warnings);
        return;
    }
    ARRAY_EACH (event, &counts->asked.list)
        stands_in |= sampled && event_is_cycles(event);
    warnings_add(warnings, WARNING_NO_PERF,
                 "no hardware counters, and no samples from perf events: %s%s",
                 cycles->refusal.why, stands_in ? "; " TIME_STANDS_IN : "");
}

/* An attached process may have too many threads for a descriptor each. And a
 * node's first perf event waits some 10 ms for RCU, which a run that is left on
 * for every job should not pay for the software events alone.
 */
static bool is_frugal(const struct counts *counts, const struct target *target)
{
    struct refusal unused;

    return counts->attached ||
           (!target->options->stat && counts->asked.list.count == 0 &&
            !event_try(events_find(&counts->usual, "cycles"), &unused));
}

struct counts *counts_create(const struct target *target, bool attached,
                             struct family *family, struct warnings *warnings)
{
    struct counts *counts = calloc(1, sizeof(*counts));
    const struct tally *migrations;

    if (!counts || choose_events(counts, target->options) < 0) {
        counts_destroy(counts);
        return NULL;
    }
    counts->attached = attached;
    counts->frugal = is_frugal(counts, target);
    if (target->late) {
        refuse_all(counts);
    } else {
        open_all(counts, target, family);
        warn(counts, !target->options->stat, warnings);
    }
    migrations = tally_of(counts, "cpu-migrations");
    if (!migrations || migrations->fds.count == 0)
        family_want_migrations(family);
    return counts;
}

void counts_destroy(struct counts *counts)
{
    if (!counts)
        return;
    for (size_t i = 0; i < counts->count; i++)
        tally_close(&counts->tallies[i]);
    free(counts->tallies);
    events_clear(&counts->asked);
    events_clear(&counts->usual);
    free(counts);
}

void counts_restart(struct counts *counts)
{
    for (size_t i = 0; i < counts->count; i++)
        tally_restart(&counts->tallies[i]);
}

/* Fill in the counter's numbers, and return its note or NULL. */
static const char *measure(const struct tally *tally,
                           const struct accounts *accounts,
                           struct counter *counter)
{
    int64_t value = UNMEASURED;
    bool accounted = is_accounted(tally->event, accounts, &value);

    if (tally->fds.count > 0 && !(tally->user_only && accounted)) {
        reading_scale(tally_read(tally), counter);
        if (counter->status == COUNTER_NOT_COUNTED)
            return "it never got a counter: ask for fewer events, or for "
                   "smaller groups";
        return tally->user_only ? "user mode only" : NULL;
    }
    if (!accounted) {
        counter->status = tally->refusal.status;
        return tally->refusal.why;
    }
    if (value < 0) {
        counter->status = COUNTER_NOT_SUPPORTED;
        return "neither perf events nor /proc give it here";
    }
    reading_scale((struct reading){.value = value}, counter);
    return is_migrations(tally->event)
               ? "from /proc, without the last moments of ended threads"
               : NULL;
}

/* Nobody asked for these, so their absence is not worth a row. */
static bool is_dispensable(const struct counts *counts, size_t index)
{
    const struct tally *tally = &counts->tallies[index];

    return index >= counts->asked.list.count && tally->fds.count == 0 &&
           strstr(WITH_STAT, tally->event->name);
}

int counts_read(const struct counts *counts, const struct accounts *accounts,
                struct rank *rank)
{
    for (size_t i = 0; i < counts->count; i++) {
        const struct tally *tally = &counts->tallies[i];
        struct counter *counter;

        if (is_dispensable(counts, i))
            continue;
        counter = counter_add(&rank->counters, tally->event->name,
                              event_is_clock(tally->event) ? "ns" : "count");
        if (!counter ||
            counter_annotate(counter, measure(tally, accounts, counter)) < 0)
            return -1;
    }
    return 0;
}
