/* machine.h - a node's cores and NUMA domains, as hwloc finds them. */
#ifndef HPCPROF_NODE_MACHINE_H
#define HPCPROF_NODE_MACHINE_H

#include "common/model/placement.h"

struct machine;

/* Returns NULL if hwloc fails, or the build has none. */
struct machine *machine_load(void);
void machine_destroy(struct machine *machine);

/* Fill in all of 'topology' but the model's name. */
void machine_describe(const struct machine *machine, struct topology *topology);

/* Work out a placement's cores and NUMA domains. -1 if memory ran out. */
int machine_place(const struct machine *machine, struct placement *placement);

#endif
