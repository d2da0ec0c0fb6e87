/* main.c - hpcprof-synth: the journals of a large job, made up from a real one.
 */
#include <getopt.h>
#include <stdio.h>
#include <sys/stat.h>

#include "merge/analysis/tally.h"
#include "tests/bench/synth/synth.h"

static const char usage[] =
    "usage: hpcprof-synth --ranks N [--per-node N] [--culprit RANK]\n"
    "                     [--cyclic 1] REAL_RESULT NEW_DIRECTORY\n"
    "Writes a journal per node, and prints what was planted as JSON.\n";

static int run(struct model *model, const char *real, const char *directory,
               struct error *err)
{
    struct node_costs costs = {0};
    uint32_t nodes = model_nodes(model);
    double wait_share = 0;

    if (model_load(model, real, err) < 0 || node_pretend_hardware(model) < 0)
        return -1;
    if (mkdir(directory, 0777) < 0)
        return error_errno(err, "cannot make %s", directory);
    for (uint32_t node = 0; node < nodes; node++)
        if (node_make(model, node, directory, &costs, err) < 0)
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
        wait_share * WINDOW_S, mpi_sample_capacity(model->size),
        costs.journal_bytes, seconds(costs.cpu_ns) / nodes);
    return 0;
}

static bool parse(struct model *model, int argc, char **argv)
{
    static const struct option options[] = {
        {.name = "ranks", .has_arg = required_argument},
        {.name = "per-node", .has_arg = required_argument},
        {.name = "culprit", .has_arg = required_argument},
        {.name = "cyclic", .has_arg = required_argument},
        {0}};
    uint32_t *const values[] = {&model->size, &model->per_node, &model->culprit,
                                &model->cyclic};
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
           model->per_node > 0 && model->culprit < model->size;
}

int main(int argc, char **argv)
{
    struct model model = {.per_node = 50, .culprit = UINT32_MAX};
    struct error err;
    int status;

    if (!parse(&model, argc, argv)) {
        fputs(usage, stderr);
        return 2;
    }
    status = run(&model, argv[optind], argv[optind + 1], &err);
    if (status < 0)
        fprintf(stderr, "hpcprof-synth: %s\n", err.text);
    model_clear(&model);
    return status < 0;
}
