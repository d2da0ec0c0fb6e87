/* synth.h - a large job made up from a real one's ranks.
 *
 * In each step a rank exchanges a message with its neighbours in a ring, works,
 * and joins an MPI_Allreduce. One rank, the culprit, works half as long again,
 * all of the excess in the real job's hottest function.
 */
#ifndef HPCPROF_SYNTH_H
#define HPCPROF_SYNTH_H

#include "common/base/hash.h"
#include "merge/analysis/reading.h"
#include "merge/result.h"

#define WINDOW_S 60.0
#define EDGE_S 0.5 /* before and after the window */
#define STEPS 20000
#define HOST_FORMAT "node%05u"

/* Shares of a step. */
#define EXCHANGE_SHARE 0.02 /* for the send, and again for the receive */
#define REDUCE_SHARE 0.02
#define CULPRIT_SHARE (1 - 2 * EXCHANGE_SHARE - REDUCE_SHARE)
#define WORK_SHARE (CULPRIT_SHARE / 1.5)

enum synth_call {
    CALL_SEND,
    CALL_WAIT,
    CALL_ALLREDUCE,
    CALL_COUNT,
};

/* Their sites' ids, above any of the real job's. */
#define SITE_ID(call) (0xf000U + (call))

struct model {
    struct profile real; /* all of the real job's ranks */
    struct reading *readings;
    uint32_t hottest;           /* the path with the most work */
    uint32_t sites[CALL_COUNT]; /* paths of one frame */
    uint32_t stacks[CALL_COUNT];
    uint32_t size;
    uint32_t per_node;
    uint32_t culprit;
    uint32_t cyclic; /* whether ranks are dealt round the nodes */
};

/* Read the real job into a model whose last four members are set. */
int model_load(struct model *model, const char *directory, struct error *err);
void model_clear(struct model *model);

/* Make one rank, adding to 'tree', which starts as a copy of the real job's. */
int model_make_rank(const struct model *model, uint32_t number,
                    struct calltree *tree, struct rank *rank);

/* The share of each step in which the rank works. */
double model_work_share(const struct model *model, uint32_t rank);

/* Give a rank the sampled MPI calls that it would have kept. */
int records_make(const struct model *model, struct rank *rank);

/* What the nodes' leaders spent, in all. */
struct node_costs {
    int64_t cpu_ns;
    size_t journal_bytes;
};

/* Have hwloc show this process a core for each of a node's ranks. */
int node_pretend_hardware(const struct model *model);

/* Write one node's journal in 'directory', and add to 'costs'. */
int node_make(const struct model *model, uint32_t node, const char *directory,
              struct node_costs *costs, struct error *err);

static inline uint32_t model_nodes(const struct model *model)
{
    return (model->size - 1) / model->per_node + 1;
}

/* From 0 to 1, and always the same for the same arguments. */
static inline double draw(uint64_t a, uint64_t b)
{
    return (double)(hash_mix(hash_mix(a + 1) + b) >> 11) * 0x1p-53;
}

#endif
