/* crash.h - whether the crash that the probe recorded is how the rank ended. */
#ifndef HPCPROF_SAMPLING_CRASH_H
#define HPCPROF_SAMPLING_CRASH_H

#include "agent/sampling/nodes.h"

/* Fill in rank->end's crash, given the rest of it and rank->observed_ns. */
void crash_fill(struct rank *rank, struct calltree *tree, struct nodes *nodes,
                struct warnings *warnings);

#endif
