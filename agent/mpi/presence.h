/* presence.h - whether a rank has loaded an MPI library. */
#ifndef HPCPROF_AGENT_MPI_PRESENCE_H
#define HPCPROF_AGENT_MPI_PRESENCE_H

#include "agent/source.h"

enum presence {
    PRESENCE_NONE,
    PRESENCE_WITH_SHIM,
    PRESENCE_WITHOUT_SHIM,
};

/* Among the modules that the probe has seen, and that samples have. */
bool presence_in_region(const struct region *region);
bool presence_in_tree(const struct calltree *tree);

/* In a running process or its descendants. */
enum presence presence_in_processes(pid_t pid);

#endif
