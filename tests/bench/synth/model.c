/* model.c - made-up ranks with the stacks, threads and counters of real ones.
 */
#include <stdio.h>

#include "merge/analysis/crew.h"
#include "merge/analysis/tally.h"
#include "merge/directory.h"
#include "merge/pile.h"
#include "tests/bench/synth/synth.h"

#define PERIOD_NS 1e7
#define GAUGES 64
#define NEIGHBOURS 6

/* Longer runs meet lines that the real one did not, and not all the same. */
#define RARE_SHARE 0.03
#define RARE_LINES 50

static const char *const call_names[] = {"MPI_Send", "MPI_Wait",
                                         "MPI_Allreduce"};

static int64_t to_ns(double seconds)
{
    return (int64_t)(seconds * 1e9);
}

static int keep_rank(const struct rank *rank, void *context)
{
    struct profile *real = context;
    struct rank *copy = ARRAY_PUSH(&real->ranks);

    return copy ? schema_copy(&rank_schema, copy, rank) : -1;
}

static bool is_work(const struct model *model, const struct sample *sample)
{
    return sample->state == SAMPLE_ON_CPU && sample->event == 0 &&
           sample_activity(sample, model->readings) == ACTIVITY_WORK;
}

static void find_hottest(struct model *model)
{
    uint64_t most = 0;

    ARRAY_EACH (rank, &model->real.ranks)
        ARRAY_EACH (sample, &rank->sampling.samples)
            if (is_work(model, sample) && sample->weight > most) {
                most = sample->weight;
                model->hottest = sample->path;
            }
}

/* The step's calls are made by the caller of the hottest function. */
static void place_calls(struct model *model)
{
    struct calltree *tree = &model->real.tree;
    uint32_t caller = tree->paths.items[model->hottest].parent;
    uint32_t library = calltree_module(tree, "libmpi.so", NULL);

    for (size_t i = 0; i < CALL_COUNT; i++) {
        model->sites[i] =
            calltree_path(tree, 0, tree->paths.items[caller].frame);
        model->stacks[i] =
            calltree_call_name(tree, caller, library, call_names[i]);
    }
}

int model_load(struct model *model, const char *named, struct error *err)
{
    const struct pile_reader reader = {.visit = keep_rank,
                                       .context = &model->real};
    struct pile *pile = pile_create();
    char directory[PATH_MAX];
    int status = -1;

    error_set(err, "out of memory");
    if (pile && directory_resolve(named, directory, err) == 0 &&
        pile_add_directory(pile, directory, false, err) == 0 &&
        pile_survey(pile, NULL, err) == 0 &&
        schema_copy(&profile_schema, &model->real, &pile->common) == 0)
        status = pile_read(pile, &reader, err);
    pile_destroy(pile);
    if (status < 0 || !(model->readings = readings_create(&model->real.tree)))
        return -1;
    find_hottest(model);
    if (!model->hottest || model->real.nodes.count == 0)
        return error_set(err, "%s has no samples of work", named);
    place_calls(model);
    model->real.launch.size = model->size;
    return model->real.tree.failed ? -1 : 0;
}

void model_clear(struct model *model)
{
    profile_clear(&model->real);
    free(model->readings);
}

double model_work_share(const struct model *model, uint32_t rank)
{
    if (rank == model->culprit)
        return CULPRIT_SHARE;
    return WORK_SHARE * (0.98 + 0.04 * draw(rank, 0));
}

static void weigh(struct sample *sample, double ns)
{
    sample->weight = (uint64_t)ns;
    sample->count = (uint64_t)ceil(ns / PERIOD_NS);
}

static int add_sample(struct rank *rank, uint32_t path, uint32_t tag,
                      double share)
{
    struct sample *sample = ARRAY_PUSH(&rank->sampling.samples);

    if (!sample)
        return -1;
    *sample = (struct sample){.path = path, .phase = PHASE_WINDOW, .tag = tag};
    weigh(sample, share * WINDOW_S * 1e9);
    return 0;
}

static uint32_t rare_line(struct calltree *tree, uint32_t path, double luck)
{
    struct frame frame = *path_frame(tree, path);

    frame.line += 1 + (uint32_t)(luck * RARE_LINES);
    return calltree_path(tree, tree->paths.items[path].parent,
                         calltree_frame(tree, frame));
}

/* The real samples of work are stretched over the window, and the rest are
 * reduced to a few each.
 */
static int perturb_samples(const struct model *model, struct calltree *tree,
                           struct rank *rank)
{
    double share = model_work_share(model, rank->rank);
    double common_share = rank->rank == model->culprit ? WORK_SHARE : share;
    uint64_t seed = (uint64_t)rank->rank << 32;
    double work_ns = 0;

    ARRAY_EACH (sample, &rank->sampling.samples)
        if (is_work(model, sample))
            work_ns += (double)sample->weight;
    ARRAY_EACH (sample, &rank->sampling.samples) {
        double ns = PERIOD_NS * (0.2 + draw(++seed, 1));

        if (is_work(model, sample)) {
            ns = (double)sample->weight / work_ns * common_share * WINDOW_S *
                 1e9;
            ns = fmax(1, ns + sqrt(3 * ns * PERIOD_NS) * (draw(seed, 2) - 0.5));
            if (sample->tag)
                sample->tag = SITE_ID(CALL_WAIT);
        }
        weigh(sample, ns);
        if (sample->path && draw(seed, 3) < RARE_SHARE)
            sample->path = rare_line(tree, sample->path, draw(seed, 4));
    }
    if (rank->rank != model->culprit)
        return 0;
    return add_sample(rank, model->hottest, SITE_ID(CALL_WAIT),
                      share - common_share);
}

static int add_call(const struct model *model, struct rank *rank,
                    enum synth_call call, double share)
{
    struct mpi_site *site = schema_push(&mpi_site_schema, &rank->mpi.sites);

    if (!site || text_set(&site->call, call_names[call]) < 0)
        return -1;
    site->id = SITE_ID(call);
    site->path = model->sites[call];
    site->calls = STEPS;
    site->sent_bytes =
        call == CALL_SEND ? STEPS * (40000 + rank->rank % 997) : 0;
    site->time_ns = site->judged_ns = to_ns(share * WINDOW_S);
    rank->mpi.mpi_ns += site->time_ns;
    return add_sample(rank, model->stacks[call], site->id | TAG_INSIDE, share);
}

static int add_peers(const struct model *model, struct rank *rank)
{
    static const int32_t strides[NEIGHBOURS] = {1, -1, 20, -20, 400, -400};

    for (size_t i = 0;
         i < NEIGHBOURS && (uint32_t)abs(strides[i]) * 2 < model->size; i++) {
        struct mpi_peer *peer = ARRAY_PUSH(&rank->mpi.peers);

        if (!peer)
            return -1;
        peer->rank =
            (rank->rank + model->size + (uint32_t)strides[i]) % model->size;
        peer->messages = i == 0 ? STEPS : STEPS / 20;
        peer->sent_bytes =
            peer->messages * (uint64_t)(30000 + 20000 * draw(rank->rank, i));
    }
    return 0;
}

/* The real sites stay, as calls that took little time and needed no partner. */
static int make_mpi(const struct model *model, struct rank *rank)
{
    struct mpi_profile real = rank->mpi;
    struct mpi_profile *mpi = &rank->mpi;

    schema_init(&mpi_profile_schema, mpi);
    mpi->sites = real.sites;
    real.sites = (__typeof__(real.sites)){0};
    schema_clear(&mpi_profile_schema, &real);
    mpi->intercepted = mpi->loaded = true;
    mpi->world_rank = rank->rank;
    mpi->world_size = model->size;
    mpi->window_start_ns = rank->start_ns + to_ns(EDGE_S);
    mpi->window_end_ns = mpi->window_start_ns + to_ns(WINDOW_S);
    mpi->mpi_ns = 0;
    ARRAY_EACH (site, &mpi->sites) {
        site->time_ns = site->local_ns =
            (int64_t)(1e6 * draw(rank->rank, site->id));
        site->judged_ns = 0;
        site->wait_ns = site->unclassified_ns = UNMEASURED;
        mpi->mpi_ns += site->time_ns;
    }
    if (add_call(model, rank, CALL_SEND, EXCHANGE_SHARE) < 0 ||
        add_call(model, rank, CALL_WAIT, EXCHANGE_SHARE) < 0 ||
        add_call(model, rank, CALL_ALLREDUCE,
                 1 - 2 * EXCHANGE_SHARE - model_work_share(model, rank->rank)) <
            0 ||
        add_peers(model, rank) < 0)
        return -1;
    return records_make(model, rank);
}

static int make_timeline(struct rank *rank)
{
    struct gauge *gauges;

    rank->timeline.count = 0;
    gauges = ARRAY_GROW(&rank->timeline, GAUGES);
    for (size_t i = 0; gauges && i < GAUGES; i++) {
        double done = (double)(i + 1) / GAUGES;
        double jitter = (draw(rank->rank, i) - 0.5) * 0.02 / GAUGES;

        gauges[i] = (struct gauge){
            .at_ns = rank->start_ns +
                     to_ns((done + jitter) * (WINDOW_S + 2 * EDGE_S)),
            .cpu_ns = (int64_t)(done * (double)rank->usage.cpu_ns),
            .mpi_ns = (int64_t)((done + jitter) * (double)rank->mpi.mpi_ns),
            .rss_bytes = (int64_t)((0.8 + 0.2 * done) *
                                   (double)rank->usage.peak_rss_bytes) &
                         ~4095};
    }
    return gauges ? 0 : -1;
}

/* Each rank has a core of its own, and each node its own monotonic clock. */
static int place(const struct model *model, struct rank *rank)
{
    uint32_t node = model->cyclic ? rank->rank % model_nodes(model)
                                  : rank->rank / model->per_node;
    int64_t wall_ns = to_ns(WINDOW_S + 2 * EDGE_S);
    char host[32];
    char core[16];

    snprintf(host, sizeof(host), HOST_FORMAT, node);
    snprintf(core, sizeof(core), "%u",
             model->cyclic ? rank->rank / model_nodes(model)
                           : rank->rank % model->per_node);
    rank->start_ns = to_ns(1000 + 1e6 * draw(node, 5));
    rank->start_unix_ns =
        model->real.ranks.items[0].start_unix_ns + to_ns(0.002 * draw(node, 6));
    rank->observed_ns = rank->sampling.last_seen_ns = rank->start_ns + wall_ns;
    rank->usage.cpu_ns = wall_ns - to_ns(EDGE_S * draw(rank->rank, 7));
    rank->usage.runqueue_ns = to_ns(0.05 * draw(rank->rank, 8));
    rank->usage.peak_rss_bytes += (int64_t)(4096 * 500 * draw(rank->rank, 9));
    ARRAY_EACH (thread, &rank->sampling.threads) {
        thread->wall_ns = wall_ns;
        thread->cpu_ns = thread->is_main ? rank->usage.cpu_ns : thread->cpu_ns;
        thread->runqueue_ns = thread->is_main ? rank->usage.runqueue_ns : 0;
        thread->sleep_ns = wall_ns - thread->cpu_ns;
        thread->last_seen_ns = rank->observed_ns;
    }
    ARRAY_EACH (counter, &rank->counters)
        counter->value =
            text_order(counter->name, "task-clock") == 0
                ? (double)rank->usage.cpu_ns
                : floor(counter->value * (1 + draw(rank->rank, 10) / 10));
    return text_set(&rank->host, host) | text_set(&rank->placement.cpus, core);
}

int model_make_rank(const struct model *model, uint32_t number,
                    struct calltree *tree, struct rank *rank)
{
    if (schema_copy(
            &rank_schema, rank,
            &model->real.ranks.items[number % model->real.ranks.count]) < 0)
        return -1;
    rank->rank = number;
    if (place(model, rank) < 0 || perturb_samples(model, tree, rank) < 0 ||
        make_mpi(model, rank) < 0 || tree->failed)
        return -1;
    return make_timeline(rank);
}
