/* whole_node.c - the subject of -a: whatever runs on any CPU. */
#include <unistd.h>

#include "agent/attach/lineage.h"
#include "agent/attach/subject.h"
#include "agent/attach/tenants.h"
#include "agent/counters/tally.h"
#include "agent/perf/outcome.h"
#include "common/shipping/wait.h"

#define ESTIMATED "estimated from samples"

struct whole_node {
    const struct options *options;
    const struct events *events;
    struct harvest *harvest;
    struct lineage *lineage;
    struct tenants tenants;
    int64_t start_ns;
    int64_t stop_ns; /* 0 until then */
};

static void admit(struct whole_node *node, struct lineage *entry,
                  int64_t now_ns)
{
    if (!stranger_identify(&entry->who, entry->pid))
        snprintf(entry->who.program, sizeof(entry->who.program), "%s",
                 entry->name[0] ? entry->name : "[ended]");
    entry->row = tenants_admit(&node->tenants, entry->who,
                               entry->is_new ? now_ns : node->start_ns);
}

static void take_hit(const struct hit *hit, void *self)
{
    struct whole_node *node = self;
    struct lineage *entry = lineage_of(&node->lineage, hit->pid);
    int64_t spent_ns = hit->event ? 0 : (int64_t)hit->weight;
    struct tenant *tenant;

    if (entry && !entry->row)
        admit(node, entry, later(hit->time_ns - spent_ns, node->start_ns));
    tenant = entry ? entry->row : NULL;
    if (!tenant)
        return;
    ledger_add(&tenant->ledger, hit, PHASE_BEFORE);
    tenant->seen_ns = later(tenant->seen_ns, hit->time_ns);
    tenant->cpu_ns += spent_ns;
    entry->cpu_ns += spent_ns;
    /* A rank is named after its busiest process, and not its wrapper. */
    if (tenant->who.job[0] && entry->cpu_ns > tenant->program_cpu_ns) {
        tenant->program_cpu_ns = entry->cpu_ns;
        tenant->who = entry->who;
    }
}

static void take_change(pid_t pid, pid_t parent, const char *name, void *self)
{
    struct whole_node *node = self;
    struct lineage *entry = lineage_change(&node->lineage, pid, parent, name);

    if (entry && !entry->ended) {
        entry->row = NULL;
        entry->cpu_ns = 0;
    }
}

static void node_destroy(void *self)
{
    struct whole_node *node = self;

    if (!node)
        return;
    harvest_destroy(node->harvest);
    lineage_clear(&node->lineage);
    tenants_clear(&node->tenants);
    free(node);
}

static void *node_create(const struct options *options,
                         const struct events *events, struct error *err)
{
    struct whole_node *node = calloc(1, sizeof(*node));
    const struct channel *clock;

    error_set(err, "out of memory");
    if (!node)
        return NULL;
    *node = (struct whole_node){
        .options = options, .events = events, .start_ns = clock_now_ns()};
    node->harvest = harvest_create(&(struct harvest_plan){
        .reach = REACH_NODE,
        .with_time = true,
        .events = events,
        .rate_hz = options->frequency_hz,
        .on_hit = take_hit,
        .on_change = take_change,
        .context = node,
    });
    clock = node->harvest ? harvest_channel(node->harvest, NULL) : NULL;
    if (clock && clock->is_open)
        return node;
    if (clock)
        error_set(err,
                  "cannot measure the whole node: %s; -p measures your own "
                  "processes",
                  clock->refusal.why);
    node_destroy(node);
    return NULL;
}

static struct gauge gauge_of(const struct tenant *tenant, int64_t now_ns)
{
    return (struct gauge){.at_ns = now_ns,
                          .cpu_ns = tenant->cpu_ns,
                          .mpi_ns = UNMEASURED,
                          .rss_bytes = UNMEASURED};
}

static int64_t node_poll(void *self, int64_t now_ns)
{
    struct whole_node *node = self;
    int64_t next_ns = harvest_poll(node->harvest);

    ARRAY_EACH (row, &node->tenants.list) {
        struct tenant *tenant = *row;
        struct timeline *timeline = &tenant->timeline;
        struct gauge gauge = gauge_of(tenant, now_ns);

        if (timeline->count == 0)
            timeline_add(timeline, &(struct gauge){.at_ns = tenant->start_ns,
                                                   .mpi_ns = UNMEASURED,
                                                   .rss_bytes = UNMEASURED});
        /* A row that has fallen silent needs no more points. */
        else if (timeline->due_ns <= now_ns &&
                 timeline->points[timeline->count - 1].at_ns < tenant->seen_ns)
            timeline_add(timeline, &gauge);
    }
    return next_ns;
}

static void node_stop(void *self)
{
    struct whole_node *node = self;

    node->stop_ns = clock_now_ns();
    harvest_stop(node->harvest);
}

static void note_living(struct whole_node *node, int64_t now_ns)
{
    for (struct lineage *entry = node->lineage; entry; entry = entry->hh.next) {
        struct tenant *tenant = entry->row;
        int64_t peak_bytes;
        int64_t swap_bytes;

        if (!tenant || entry->ended)
            continue;
        tenant->seen_ns = later(tenant->seen_ns, now_ns);
        if (procfs_memory(entry->pid, &peak_bytes, &swap_bytes) &&
            peak_bytes > tenant->peak_rss_bytes)
            tenant->peak_rss_bytes = peak_bytes;
    }
    lineage_prune(&node->lineage);
}

static int add_estimate(const struct whole_node *node,
                        const struct tenant *tenant, const struct event *event,
                        struct rank *rank)
{
    const struct channel *channel = harvest_channel(node->harvest, event);
    struct reading reading = {.value = ledger_weight(&tenant->ledger, event)};
    struct counter *counter =
        counter_add(&rank->counters, event ? event->name : "task-clock",
                    !event || event_is_clock(event) ? "ns" : "count");

    if (!counter)
        return -1;
    counter->status = channel->refusal.status;
    if (channel->is_open)
        reading_scale(reading, counter);
    return counter_annotate(counter, channel->is_open ? ESTIMATED
                                                      : channel->refusal.why);
}

static int add_rank(const struct whole_node *node, const struct tenant *tenant,
                    const uint32_t *paths, struct profile *profile)
{
    struct rank *rank = schema_push(&rank_schema, &profile->ranks);
    struct gauge last = gauge_of(tenant, tenant->seen_ns);

    if (!rank || stranger_describe(&tenant->who, rank) < 0 ||
        timeline_copy(&tenant->timeline, &last, rank) < 0)
        return -1;
    rank->start_ns = tenant->start_ns;
    rank->observed_ns = tenant->seen_ns;
    rank->usage.cpu_ns = tenant->cpu_ns;
    rank->usage.peak_rss_bytes = tenant->peak_rss_bytes;
    if (!events_find(node->events, "task-clock") &&
        add_estimate(node, tenant, NULL, rank) < 0)
        return -1;
    ARRAY_EACH (event, &node->events->list)
        if (add_estimate(node, tenant, event, rank) < 0)
            return -1;
    if (node->options->stat)
        return 0;
    if (ledger_write(&tenant->ledger, paths, rank) < 0)
        return -1;
    return outcome_explain(node->harvest, rank, &profile->tree);
}

static void warn(const struct whole_node *node, struct warnings *warnings)
{
    harvest_warn(node->harvest, warnings);
    ARRAY_EACH (event, &node->events->list) {
        const struct channel *channel = harvest_channel(node->harvest, event);

        if (!channel->is_open)
            warnings_add(warnings, "event_missing", "cannot count %s: %s%s",
                         event->name, channel->refusal.why,
                         event_is_cycles(event) ? "; " TIME_STANDS_IN : "");
    }
}

static int node_snapshot(void *self, struct profile *profile)
{
    struct whole_node *node = self;
    struct lineage *own = lineage_of(&node->lineage, getpid());
    uint32_t *paths;
    int status;

    harvest_poll(node->harvest);
    /* So that even an idle node has a row that spans the measurement. */
    if (own && !own->row)
        admit(node, own, node->start_ns);
    note_living(node, node->stop_ns ? node->stop_ns : clock_now_ns());
    tenants_sort(&node->tenants);
    warn(node, &profile->warnings);
    paths = calltree_absorb(&profile->tree, harvest_tree(node->harvest));
    status = paths && node->tenants.list.count > 0 ? 0 : -1;
    ARRAY_EACH (tenant, &node->tenants.list)
        if (status == 0)
            status = add_rank(node, *tenant, paths, profile);
    if (status == 0)
        profile->ranks.items[0].sampling.lost += harvest_lost(node->harvest);
    free(paths);
    return status;
}

const struct subject subject_node = {
    .mode = LAUNCH_NODE,
    .create = node_create,
    .destroy = node_destroy,
    .poll = node_poll,
    .stop = node_stop,
    .snapshot = node_snapshot,
};
