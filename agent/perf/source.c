/* source.c - a rank's samples of events, and of time if it has no probe. */
#include <stdlib.h>

#include "agent/perf/outcome.h"
#include "agent/source.h"

struct perf_sampling {
    const struct target *target;
    struct warnings *warnings;
    struct events events;
    struct harvest *harvest;
    struct ledger ledger;
};

static void take_hit(const struct hit *hit, void *self)
{
    struct perf_sampling *perf = self;
    const struct region *region = perf->target->region;

    ledger_add(&perf->ledger, hit,
               region ? atomic_load(&region->mpi_phase) : PHASE_BEFORE);
}

static void perf_destroy(void *self)
{
    struct perf_sampling *perf = self;

    if (!perf)
        return;
    harvest_destroy(perf->harvest);
    ledger_clear(&perf->ledger);
    events_clear(&perf->events);
    free(perf);
}

static void *perf_create(const struct target *target, struct warnings *warnings)
{
    const struct options *options = target->options;
    struct perf_sampling *perf;

    if (!target->sampled || target->late ||
        (target->preloaded && options->events.list.count == 0))
        return NULL;
    perf = calloc(1, sizeof(*perf));
    if (!perf || events_from_options(&perf->events, options, NULL) < 0)
        goto fail;
    perf->target = target;
    perf->warnings = warnings;
    perf->harvest = harvest_create(&(struct harvest_plan){
        .reach = REACH_HELD,
        .pids = &target->pid,
        .pid_count = 1,
        .with_time = !target->preloaded,
        .events = &perf->events,
        .rate_hz = options->frequency_hz,
        .from_ns = target->measure_from_ns,
        .on_hit = take_hit,
        .context = perf,
    });
    if (perf->harvest)
        return perf;
fail:
    warnings_add(warnings, "event_unsampled",
                 "perf events are not sampled: out of memory");
    perf_destroy(perf);
    return NULL;
}

static int64_t perf_poll(void *self, int64_t now_ns)
{
    struct perf_sampling *perf = self;

    (void)now_ns;
    return harvest_poll(perf->harvest);
}

static int perf_snapshot(void *self, struct rank *rank, struct calltree *tree)
{
    struct perf_sampling *perf = self;
    uint32_t *paths;
    int status;

    harvest_poll(perf->harvest);
    harvest_warn(perf->harvest, perf->warnings);
    paths = calltree_absorb(tree, harvest_tree(perf->harvest));
    status = paths ? ledger_write(&perf->ledger, paths, rank) : -1;
    free(paths);
    rank->sampling.lost += harvest_lost(perf->harvest);
    if (status < 0 || warnings_add_all(&rank->warnings, perf->warnings) < 0)
        return -1;
    return outcome_explain(perf->harvest, rank, tree);
}

const struct source source_perf = {
    .name = "perf",
    .create = perf_create,
    .destroy = perf_destroy,
    .poll = perf_poll,
    .snapshot = perf_snapshot,
};
