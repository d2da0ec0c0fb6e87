/* main.c - hpcprof-synth: the journals of a large job, made up from a real one.
 */
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "common/base/clock.h"
#include "common/shipping/journal.h"
#include "merge/analysis/tally.h"
#include "tests/bench/synth/synth.h"

static const char usage[] =
    "usage: hpcprof-synth --ranks N [--per-node N] [--culprit RANK] [--reduce "
    "N]\n"
    "                     [--cyclic 1] REAL_RESULT NEW_DIRECTORY\n"
    "Writes a journal per node, and prints what was planted as JSON. The ranks "
    "of\n"
    "the first --reduce nodes (20) go through a node's reduction, which is "
    "timed;\n"
    "the others are made in the form that it would give them.\n";

struct synth {
    struct model model;
    const char *directory;
    uint32_t reduced_nodes;
    int64_t reduction_ns;
    size_t bytes;
};

/* A profile with the real job's launch and names, and no ranks. */
static int start_profile(const struct model *model, struct profile *profile)
{
    const struct profile empty = {.launch = model->real.launch,
                                  .tree = model->real.tree};

    return schema_copy(&profile_schema, profile, &empty);
}

static int add_rank(const struct model *model, uint32_t number,
                    struct profile *profile)
{
    struct rank *rank = schema_push(&rank_schema, &profile->ranks);

    return rank ? model_make_rank(model, number, &profile->tree, rank) : -1;
}

/* What a leader does with a snapshot whose frames it has named before. */
static int reduce(const struct bytes *snapshot, struct profile *node,
                  struct error *err)
{
    struct profile own;
    struct block block;
    struct rank *rank;
    uint32_t *map;

    if (block_parse(&block, snapshot->data.items, snapshot->data.count, err) !=
            BLOCK_OK ||
        profile_decode(&own, &block, snapshot->data.items + BLOCK_HEADER_BYTES,
                       err) < 0)
        return -1;
    map = calltree_absorb(&node->tree, &own.tree);
    rank = map ? ARRAY_PUSH(&node->ranks) : NULL;
    if (rank) {
        *rank = own.ranks.items[--own.ranks.count];
        rank_remap(rank, map);
    }
    free(map);
    profile_clear(&own);
    return rank ? 0 : -1;
}

static int ship_rank(struct synth *synth, uint32_t number, struct profile *node,
                     struct error *err)
{
    struct bytes snapshot = {0};
    struct profile own;
    int status = -1;

    if (start_profile(&synth->model, &own) == 0 &&
        add_rank(&synth->model, number, &own) == 0 &&
        profile_encode(&own, BLOCK_PROFILE, &snapshot, err) == 0) {
        synth->reduction_ns -= clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        status = reduce(&snapshot, node, err);
        synth->reduction_ns += clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    }
    ARRAY_CLEAR(&snapshot.data);
    profile_clear(&own);
    return status;
}

static int write_journal(struct synth *synth, struct profile *profile,
                         bool timed, struct error *err)
{
    struct node *node = schema_push(&node_schema, &profile->nodes);
    int64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    struct journal journal = {0};
    struct bytes blocks = {0};
    int status;

    if (!node ||
        schema_copy(&node_schema, node, synth->model.real.nodes.items) < 0 ||
        text_set(&node->host, profile->ranks.items[0].host) < 0)
        return -1;
    node->topology.cpus = node->topology.cores = synth->model.per_node;
    node->topology.memory_bytes = (int64_t)synth->model.per_node << 31;
    status = journal_encode(profile, &blocks, err);
    if (status == 0)
        status =
            journal_write(&journal, synth->directory, node->host, &blocks, err);
    if (timed)
        synth->reduction_ns +=
            clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns;
    synth->bytes += blocks.data.count;
    ARRAY_CLEAR(&blocks.data);
    return status;
}

static int make_node(struct synth *synth, uint32_t node, struct error *err)
{
    const struct model *model = &synth->model;
    bool reduced = node < synth->reduced_nodes;
    struct profile profile;
    int status = start_profile(model, &profile);

    for (uint32_t i = 0; status == 0 && i < model->per_node; i++) {
        uint32_t rank = model->cyclic ? node + i * model_nodes(model)
                                      : node * model->per_node + i;

        if (rank < model->size)
            status = reduced ? ship_rank(synth, rank, &profile, err)
                             : add_rank(model, rank, &profile);
    }
    if (status == 0)
        status = write_journal(synth, &profile, reduced, err);
    profile_clear(&profile);
    return status;
}

static int run(struct synth *synth, const char *real, struct error *err)
{
    const struct model *model = &synth->model;
    uint32_t nodes = model_nodes(model);
    double wait_share = 0;

    if (model_load(&synth->model, real, err) < 0)
        return -1;
    if (mkdir(synth->directory, 0777) < 0)
        return error_errno(err, "cannot make %s", synth->directory);
    for (uint32_t node = 0; node < nodes; node++)
        if (make_node(synth, node, err) < 0)
            return -1;
    for (uint32_t rank = 0; rank < model->size; rank++)
        wait_share +=
            (CULPRIT_SHARE - model_work_share(model, rank)) / model->size;
    printf(
        "{\"ranks\": %u, \"nodes\": %u, \"culprit\": %u, \"function\": \"%s\", "
        "\"mean_wait_s\": %.4f, \"kept_calls\": %u, \"journal_bytes\": %zu, "
        "\"node_reduction_s\": %.6f}\n",
        model->size, nodes, model->culprit,
        path_function(&model->real.tree, model->hottest)->name,
        wait_share * WINDOW_S, mpi_sample_capacity(model->size), synth->bytes,
        seconds(synth->reduction_ns) / fmin(nodes, synth->reduced_nodes));
    return 0;
}

static bool parse(struct synth *synth, int argc, char **argv)
{
    static const struct option options[] = {
        {.name = "ranks", .has_arg = required_argument},
        {.name = "per-node", .has_arg = required_argument},
        {.name = "culprit", .has_arg = required_argument},
        {.name = "reduce", .has_arg = required_argument},
        {.name = "cyclic", .has_arg = required_argument},
        {0}};
    struct model *model = &synth->model;
    uint32_t *const values[] = {&model->size, &model->per_node, &model->culprit,
                                &synth->reduced_nodes, &model->cyclic};
    int index;
    int found;

    while ((found = getopt_long(argc, argv, "", options, &index)) == 0) {
        char *end;
        unsigned long value = strtoul(optarg, &end, 10);

        if (*end || end == optarg || value > RANK_MAX)
            return false;
        *values[index] = (uint32_t)value;
    }
    if (model->culprit == UINT32_MAX)
        model->culprit = (uint32_t)(model->size * 0.618);
    return found == -1 && argc - optind == 2 && model->size > 1 &&
           model->per_node > 0 && model->culprit < model->size &&
           synth->reduced_nodes > 0;
}

int main(int argc, char **argv)
{
    struct synth synth = {.model = {.per_node = 50, .culprit = UINT32_MAX},
                          .reduced_nodes = 20};
    struct error err;
    int status;

    if (!parse(&synth, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    synth.directory = argv[optind + 1];
    status = run(&synth, argv[optind], &err);
    if (status < 0)
        fprintf(stderr, "hpcprof-synth: %s\n", err.text);
    model_clear(&synth.model);
    return status < 0;
}
