/* placement.h - where a rank was allowed to run, and on what. */
#ifndef HPCPROF_MODEL_PLACEMENT_H
#define HPCPROF_MODEL_PLACEMENT_H

#include "common/codec/schema.h"

/* Lists read "0-3,8"; NULL where unknown. */
struct placement {
    char *cpus;       /* the union of its threads' bindings */
    char *cores;      /* the cores that those CPUs belong to */
    char *numa_nodes; /* the NUMA domains that they span */
};

/* Counts are 0 where unknown. */
struct topology {
    char *cpu_model;
    uint32_t cpus;
    uint32_t cores;
    uint32_t packages;
    uint32_t numa_nodes;
    int64_t memory_bytes; /* may be UNMEASURED */
};

extern const struct schema placement_schema;
extern const struct schema topology_schema;

#endif
