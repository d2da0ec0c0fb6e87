/* outcome.h - saying in a rank what was sampled, and why the rest was not. */
#ifndef HPCPROF_PERF_OUTCOME_H
#define HPCPROF_PERF_OUTCOME_H

#include "agent/perf/ledger.h"

/* For a rank that has its counters and its samples: explain every absence of
 * samples, add the CPU time that they miss, and let CPU time stand in for
 * cycles that cannot be sampled. Returns -1 if memory ran out.
 */
int outcome_explain(const struct harvest *harvest, struct rank *rank,
                    struct calltree *tree);

#endif
