/* summary.h - a rank's threads and samples, from the probe and the watch. */
#ifndef HPCPROF_SAMPLING_SUMMARY_H
#define HPCPROF_SAMPLING_SUMMARY_H

#include "agent/sampling/nodes.h"
#include "agent/sampling/watch.h"

/* Fill in the threads, samples, costs and last stacks of 'sampling'. Returns -1
 * if memory ran out.
 */
int summary_fill(struct sampling *sampling, struct calltree *tree,
                 const struct watch *watch, struct nodes *nodes,
                 struct warnings *warnings);

#endif
