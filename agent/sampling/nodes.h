/* nodes.h - turning the nodes of the probe's tree into a profile's paths. */
#ifndef HPCPROF_SAMPLING_NODES_H
#define HPCPROF_SAMPLING_NODES_H

#include "agent/source.h"
#include "common/tables/probe.h"

/* Set the first two members and zero the rest. Answers are remembered, so the
 * tree must be the same at every call.
 */
struct nodes {
    const struct target *target;
    const struct probe_tables *tables;
    ARRAY(uint32_t) paths;   /* by node; 0 where not yet known */
    ARRAY(uint32_t) modules; /* by entry of region.modules, likewise */
};

/* Returns 0 for node 0, for one that is not valid, or if memory ran out. */
uint32_t nodes_path(struct nodes *nodes, uint32_t node, struct calltree *tree);

/* The path below 'parent' for a PLACE. */
uint32_t nodes_call(struct nodes *nodes, uint32_t parent, uint64_t place,
                    struct calltree *tree);

void nodes_clear(struct nodes *nodes);

#endif
