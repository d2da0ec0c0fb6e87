/* recorder.c - driving a rank's sources, and taking its snapshots. */
#include "agent/rank/recorder.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "agent/rank/checks.h"
#include "agent/rank/memory.h"
#include "common/model/timeline.h"
#include "common/shipping/names.h"

static const struct source *const sources[] = {
    &source_counters,
    &source_sampling,
    &source_perf,
    &source_mpi,
};

#define SOURCE_COUNT COUNT_OF(sources)

struct recorder {
    const struct brief *brief;
    struct target target;
    void *states[SOURCE_COUNT];
    int64_t due_ns[SOURCE_COUNT];
    struct profile profile; /* keeps its tree from snapshot to snapshot */
    struct warnings warnings;
    struct timeline timeline;
    struct memory_watch memory;
    struct start start;
    struct ending end;
    int64_t ended_ns;
    struct digest digest;
};

static void warn_of_start(struct recorder *recorder)
{
    const struct brief *brief = recorder->brief;

    if (brief->not_preloaded_code[0])
        warnings_add(&recorder->warnings, brief->not_preloaded_code,
                     "nothing was preloaded, so MPI calls are not timed and "
                     "stacks need perf events: %s",
                     brief->why_not_preloaded);
    if (brief->late)
        warnings_add(&recorder->warnings, "agent_lost",
                     "hpcprof-agent died during the run; its rank has no "
                     "timeline, and may lack sleeping time and counts");
}

struct recorder *recorder_create(const struct options *options,
                                 const struct brief *brief,
                                 struct region *region)
{
    struct recorder *recorder = calloc(1, sizeof(*recorder));

    if (!recorder)
        return NULL;
    if (profile_init(&recorder->profile) < 0) {
        recorder_destroy(recorder);
        return NULL;
    }
    recorder->brief = brief;
    recorder->target = (struct target){
        .options = options,
        .pid = brief->pid,
        .sampled = rank_is_sampled(options, brief->identity.rank),
        .preloaded = brief->preloaded,
        .why_not_preloaded = brief->preloaded ? NULL : brief->why_not_preloaded,
        .rank = brief->identity.rank,
        .measure_from_ns = brief->measure_from_ns,
        .region = region,
        .late = brief->late};
    schema_init(&ending_schema, &recorder->end);
    memory_watch_init(&recorder->memory, "");
    recorder->end.memory_limit_bytes = recorder->memory.limit_bytes;
    warn_of_start(recorder);
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        recorder->states[i] =
            sources[i]->create(&recorder->target, &recorder->warnings);
    return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
    if (!recorder)
        return;
    for (size_t i = SOURCE_COUNT; i-- > 0;)
        if (recorder->states[i])
            sources[i]->destroy(recorder->states[i]);
    profile_clear(&recorder->profile);
    warnings_clear(&recorder->warnings);
    free(recorder);
}

void recorder_started(struct recorder *recorder, const struct start *start)
{
    recorder->start = *start;
    recorder->timeline.due_ns = recorder->target.measure_from_ns;
}

void recorder_told(struct recorder *recorder, int signal_number)
{
    if (recorder->end.told_signal)
        return;
    recorder->end.told_signal = signal_number;
    recorder->digest.end.told_signal = signal_number;
    if (!recorder->target.late)
        recorder->end.told_ns = clock_now_ns();
}

void recorder_ended(struct recorder *recorder, const struct outcome *outcome)
{
    recorder->target.ended = true;
    recorder->target.rusage = outcome->rusage;
    recorder->ended_ns = outcome->at_ns;
    recorder->end.state = outcome->signal ? ENDING_SIGNALED : ENDING_EXITED;
    recorder->end.exit_code = outcome->exit_code;
    recorder->end.signal = outcome->signal;
    /* A shell reports its child's death as an exit status. */
    if (outcome->signal == SIGKILL || outcome->exit_code == 128 + SIGKILL)
        recorder->end.oom_killed = memory_watch_saw_kill(&recorder->memory);
}

void recorder_cut_off(struct recorder *recorder)
{
    recorder->end.cut_off = true;
    recorder->end.oom_killed = memory_watch_saw_kill(&recorder->memory);
}

static struct gauge read_gauge(struct recorder *recorder, int64_t at_ns)
{
    struct gauge gauge;

    schema_init(&gauge_schema, &gauge);
    gauge.at_ns = at_ns;
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        if (recorder->states[i] && sources[i]->gauge)
            sources[i]->gauge(recorder->states[i], &gauge);
    return gauge;
}

int64_t recorder_poll(struct recorder *recorder, int64_t now_ns)
{
    struct timeline *timeline = &recorder->timeline;
    int64_t next_ns = NEVER;

    for (size_t i = 0; i < SOURCE_COUNT; i++) {
        if (!recorder->states[i] || !sources[i]->poll)
            continue;
        if (recorder->due_ns[i] <= now_ns)
            recorder->due_ns[i] = sources[i]->poll(recorder->states[i], now_ns);
        next_ns = earlier(next_ns, recorder->due_ns[i]);
    }
    if (timeline_wants(timeline, now_ns)) {
        struct gauge gauge = read_gauge(recorder, now_ns);

        timeline_add(timeline, &gauge);
    }
    return earlier(next_ns, timeline->due_ns);
}

static int describe(struct recorder *recorder, struct rank *rank)
{
    const struct target *target = &recorder->target;
    int64_t now_ns = clock_now_ns();
    int64_t left_out_ns = target->measure_from_ns - recorder->start.at_ns;

    rank->rank = target->rank;
    /* The clock goes on rising when an agent is replaced. */
    rank->sequence = (uint64_t)now_ns;
    rank->pid = target->pid;
    rank->observed_ns = target->ended ? recorder->ended_ns : now_ns;
    if (left_out_ns < 0 || rank->observed_ns < target->measure_from_ns)
        left_out_ns = 0;
    rank->start_ns = recorder->start.at_ns + left_out_ns;
    rank->start_unix_ns = recorder->start.unix_ns + left_out_ns;
    rank->end = recorder->end;
    rank->host = strdup(name_of_host());
    rank->program =
        strdup(name_of_path(target->options->operands.list.items[0]));
    return rank->host && rank->program ? 0 : -1;
}

static int fill(struct recorder *recorder, struct rank *rank)
{
    struct gauge last;

    if (describe(recorder, rank) < 0)
        return -1;
    for (size_t i = 0; i < SOURCE_COUNT; i++)
        if (recorder->states[i] &&
            sources[i]->snapshot(recorder->states[i], rank,
                                 &recorder->profile.tree) < 0)
            return -1;
    last = read_gauge(recorder, rank->observed_ns);
    check_for_launcher(&recorder->target, rank, &recorder->warnings);
    check_size(&recorder->brief->identity, rank, &recorder->warnings);
    if (!recorder->target.late)
        rank->agent_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    recorder->digest = (struct digest){
        .end = rank->end,
        .start_ns = recorder->start.at_ns,
        .mpi_start_ns = rank->mpi.window_start_ns,
        .mpi_aborted = rank->mpi.aborted,
        .mpi_unfinished = rank->mpi.window_start_ns != UNMEASURED &&
                          rank->mpi.window_end_ns == UNMEASURED};
    if (timeline_copy(&recorder->timeline, &last, rank) < 0)
        return -1;
    return warnings_add_all(&rank->warnings, &recorder->warnings);
}

int recorder_snapshot(struct recorder *recorder, struct bytes *block)
{
    struct profile *profile = &recorder->profile;
    struct rank *rank = schema_push(&rank_schema, &profile->ranks);
    int status;

    if (!rank)
        return -1;
    status = fill(recorder, rank);
    if (status == 0)
        status = profile_encode(profile, BLOCK_PROFILE, block, NULL);
    schema_clear(&rank_schema, rank);
    profile->ranks.count = 0;
    return status;
}

struct warnings *recorder_warnings(struct recorder *recorder)
{
    return &recorder->warnings;
}

const struct digest *recorder_digest(const struct recorder *recorder)
{
    return &recorder->digest;
}
