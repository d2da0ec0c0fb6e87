/* placement.c - the stored form of bindings and topologies. */
#include "common/model/placement.h"

#define SELF struct placement
const struct schema placement_schema =
    SCHEMA(FIELD(TEXT, cpus), FIELD(TEXT, cores), FIELD(TEXT, numa_nodes));
#undef SELF

#define SELF struct topology
const struct schema topology_schema = SCHEMA(
    FIELD(TEXT, cpu_model), FIELD(U32, cpus), FIELD(U32, cores),
    FIELD(U32, packages), FIELD(U32, numa_nodes), FIELD(MEASURE, memory_bytes));
#undef SELF
