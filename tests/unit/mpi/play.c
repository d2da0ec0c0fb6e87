/* play.c - a simulated MPI job, whose true waits are known. */
#include "tests/unit/mpi/play.h"

#include <math.h>
#include <stdio.h>

#include "common/base/hash.h"
#include "tests/unit/unit.h"

#define WORK_NS 1e6
#define LATENCY_NS 2e3
#define HELD_STEP 100

struct actor {
    double now;
    double previous_post;
    double previous_end;
};

static double chance(uint64_t a, uint64_t b)
{
    return mpi_key_draw(hash_mix(hash_mix(a + 1) + b));
}

static int64_t on_clock(const struct script *script, uint32_t rank, double time)
{
    uint32_t node = rank / script->ranks_per_node;

    return (int64_t)(time + node * (script->offset_ns + script->drift * time));
}

/* 'call' has the key, role, flags and peer, and perhaps the prior call. */
static void record(struct play *play, uint32_t rank, struct mpi_record call,
                   double since, double start, double end)
{
    struct mpi_profile *mpi = &play->ranks[rank].mpi;
    struct mpi_record *kept;

    call.site = call.step_site = PLAY_SITE;
    call.flags |= RECORD_DECIDES;
    call.end_ns = on_clock(&play->script, rank, end);
    call.busy_ns = call.post_ago_ns = call.resume_ago_ns = llround(end - start);
    call.weight_ns = llround(end - since);
    mpi->mpi_ns += call.busy_ns;
    mpi->sites.items[0].time_ns = mpi->sites.items[0].judged_ns = mpi->mpi_ns;
    if (end - since < (double)mpi->sample.threshold_ns * mpi_key_draw(call.key))
        return;
    kept = ARRAY_PUSH(&mpi->sample.records);
    require(kept);
    *kept = call;
}

static void collective(struct play *play, struct actor *actors, uint32_t step)
{
    bool rooted = play->script.plot == PLOT_BROADCAST;
    double last = actors[0].now;

    for (uint32_t r = 0; !rooted && r < play->script.ranks; r++)
        last = fmax(last, actors[r].now);
    for (uint32_t r = 0; r < play->script.ranks; r++) {
        double start = actors[r].now;
        bool held = r + 1 == play->script.ranks && step == HELD_STEP;
        double end = fmax(start, last) + LATENCY_NS * (1 + chance(r, step)) +
                     held * play->script.held_ns;
        struct mpi_record call = {
            .key = hash_mix(step + 1),
            .role = rooted ? RECORD_BROADCAST : RECORD_N_TO_N,
            .flags = !rooted  ? RECORD_SYNCHRONISES
                     : r == 0 ? RECORD_ROOT
                              : 0,
            .peer = (int32_t)play->script.ranks,
            .prior_site = PLAY_SITE,
            .prior_peer = NO_RANK,
            .prior_ns =
                llround(actors[r].previous_end - actors[r].previous_post),
            .prior_ago_ns = llround(end - actors[r].previous_end)};

        play->true_wait_ns[r] += fdim(last, start);
        record(play, r, call, actors[r].previous_post, start, end);
        actors[r] = (struct actor){
            .now = end, .previous_post = start, .previous_end = end};
    }
}

static void pipeline(struct play *play, struct actor *actors, uint32_t step)
{
    double sent = 0;

    for (uint32_t r = 0; r < play->script.ranks; r++) {
        double start = actors[r].now;
        double got = r > 0 ? fmax(start, sent) + LATENCY_NS : start;
        struct mpi_record receive = {.key = hash_mix((uint64_t)r << 32 | step),
                                     .role = RECORD_RECEIVE,
                                     .peer = (int32_t)r - 1};
        struct mpi_record send = {.key =
                                      hash_mix((r + UINT64_C(1)) << 32 | step),
                                  .role = RECORD_SEND,
                                  .peer = (int32_t)r + 1,
                                  .prior_site = PLAY_SITE,
                                  .prior_peer = receive.peer,
                                  .prior_ns = llround(got - start)};

        if (r > 0) {
            play->true_wait_ns[r] += fdim(sent, start);
            record(play, r, receive, actors[r].previous_post, start, got);
        }
        if (r + 1 < play->script.ranks)
            record(play, r, send, actors[r].previous_post, got, got);
        sent = got;
        actors[r] = (struct actor){.now = got, .previous_post = start};
    }
}

static void cast(struct rank *rank, uint32_t number,
                 const struct script *script)
{
    struct mpi_site *site;

    schema_init(&rank_schema, rank);
    rank->rank = number;
    require(asprintf(&rank->host, "n%u", number / script->ranks_per_node) > 0);
    rank->end.state = ENDING_EXITED;
    rank->mpi.intercepted = true;
    rank->mpi.window_end_ns = rank->mpi.mpi_ns = 0;
    rank->mpi.sample.threshold_ns =
        llround(5 * WORK_NS * script->steps / script->kept);
    site = schema_push(&mpi_site_schema, &rank->mpi.sites);
    require(site);
    site->id = PLAY_SITE;
}

struct play play_run(struct script script)
{
    struct actor *actors = calloc(script.ranks, sizeof(*actors));
    struct play play = {.script = script,
                        .ranks = calloc(script.ranks, sizeof(*play.ranks)),
                        .true_wait_ns = calloc(script.ranks, sizeof(double))};

    require(actors && play.ranks && play.true_wait_ns);
    for (uint32_t r = 0; r < script.ranks; r++)
        cast(&play.ranks[r], r, &script);
    for (uint32_t step = 0; step < script.steps; step++) {
        uint32_t culprit = script.culprit == PLAY_ROTATING
                               ? step % script.ranks
                               : (uint32_t)script.culprit;

        for (uint32_t r = 0; r < script.ranks; r++)
            actors[r].now +=
                WORK_NS * ((r == culprit ? 3 : 1) + 0.2 * chance(step, r));
        (script.plot == PLOT_PIPELINE ? pipeline : collective)(&play, actors,
                                                               step);
    }
    play.length_ns = actors[script.ranks - 1].now;
    for (uint32_t r = 0; r < script.ranks; r++)
        play.ranks[r].observed_ns = on_clock(&script, r, play.length_ns);
    free(actors);
    return play;
}

void play_clear(struct play *play)
{
    for (uint32_t r = 0; r < play->script.ranks; r++)
        schema_clear(&rank_schema, &play->ranks[r]);
    free(play->ranks);
    free(play->true_wait_ns);
}

void play_solve(struct play *play, int32_t absent, bool backwards)
{
    uint32_t size = play->script.ranks;
    struct waits *waits = waits_create(size);
    struct warnings warnings = {0};

    require(waits);
    for (uint32_t i = 0; i < size; i++) {
        uint32_t r = backwards ? size - 1 - i : i;

        require((int32_t)r == absent || waits_add(waits, &play->ranks[r]) == 0);
    }
    require(waits_solve(waits, &warnings) == 0);
    for (uint32_t r = 0; r < size; r++)
        require(waits_apply(waits, &play->ranks[r]) == 0);
    warnings_clear(&warnings);
    waits_destroy(waits);
}

double play_blame(const struct play *play, int32_t rank)
{
    double blamed = 0;
    double all = 0;

    for (uint32_t r = 0; r < play->script.ranks; r++) {
        ARRAY_EACH (wait, &play->ranks[r].mpi.waits) {
            all += (double)wait->wait_ns;
            blamed += wait->cause == rank ? (double)wait->wait_ns : 0;
        }
    }
    return blamed / all;
}
