/* nodes.c - the table of nodes, and the memory to ask for. */
#include "merge/analysis/pass.h"

#define MIB (INT64_C(1) << 20)

/* Room for the page cache, MPI's buffers and a somewhat larger input. */
#define MEMORY_HEADROOM 1.2

/* What a job that was killed for memory needed is not known, only exceeded. */
#define KILLED_HEADROOM 2.0

struct nodes {
    struct keys hosts; /* numbered as job.nodes */
    double exceeded_bytes;
    bool killed;
};

static int nodes_add(void *self, struct pass *pass, const struct rank *rank)
{
    struct nodes *nodes = self;
    struct job *job = pass->job;
    const char *host = rank->host ? rank->host : "";
    uint32_t index = keys_number(&nodes->hosts, NULL, 0, host);
    struct job_node *node;

    if (index == NO_KEY)
        return -1;
    if (index == job->nodes.count) {
        node = JOB_PUSH(job_node, &job->nodes);
        if (!node || text_set(&node->node.host, host) < 0)
            return -1;
    }
    node = &job->nodes.items[index];
    pass_row(pass)->node = index;
    add_count(&node->peak_rss_bytes, rank->usage.peak_rss_bytes);
    if (rank->end.oom_killed) {
        nodes->killed = true;
        nodes->exceeded_bytes =
            fmax(nodes->exceeded_bytes, (double)rank->end.memory_limit_bytes);
    }
    return ranklist_add(&node->ranks, rank->rank, rank->rank);
}

static int describe_nodes(struct nodes *nodes, const struct pass *pass)
{
    ARRAY_EACH (known, &pass->input.common->nodes) {
        uint32_t index = keys_number(&nodes->hosts, NULL, 0, known->host);
        struct node *node;

        if (index == NO_KEY)
            return -1;
        if (index >= pass->job->nodes.count)
            continue;
        node = &pass->job->nodes.items[index].node;
        schema_clear(&node_schema, node);
        if (schema_copy(&node_schema, node, known) < 0)
            return -1;
    }
    return 0;
}

static void advise_memory(const struct nodes *nodes, struct job *job)
{
    double needed = nodes->exceeded_bytes;
    double step;

    ARRAY_EACH (node, &job->nodes)
        needed = fmax(needed, (double)node->peak_rss_bytes);
    needed *= nodes->killed ? KILLED_HEADROOM : MEMORY_HEADROOM;
    if (job->selected.ranges.count > 0 || job->missing.ranges.count > 0)
        return;
    /* A job that failed for another reason may not have reached its peak. */
    if (!nodes->killed && strcmp(job->state, "failed") == 0)
        return;
    if (needed <= 0 || needed > 0x1p60 || job->launch.mode >= LAUNCH_ATTACH)
        return;
    step = (double)MIB * (needed > 4096 * MIB   ? 1024
                          : needed > 1024 * MIB ? 512
                                                : 64);
    job->advised_memory_bytes = (int64_t)(ceil(needed / step) * step);
}

static int nodes_finish(void *self, struct pass *pass)
{
    struct job *job = pass->job;

    ARRAY_EACH (row, &job->ranks) {
        struct job_node *node = &job->nodes.items[row->node];

        add_measured(&node->useful_s, row->useful_s);
        add_measured(&node->mpi_s, row->mpi_s);
        add_measured(&node->wait_s, row->wait_s);
        add_measured(&node->transfer_s, row->transfer_s);
    }
    ARRAY_EACH (node, &job->nodes) {
        double count = (double)ranklist_count(&node->ranks);

        node->useful_s /= count;
        node->mpi_s /= count;
        node->wait_s /= count;
        node->transfer_s /= count;
    }
    advise_memory(self, job);
    return describe_nodes(self, pass);
}

static void nodes_clear(void *self)
{
    keys_clear(&((struct nodes *)self)->hosts);
}

const struct part nodes_part = {.size = sizeof(struct nodes),
                                .add = nodes_add,
                                .finish = nodes_finish,
                                .clear = nodes_clear};
