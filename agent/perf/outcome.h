/* outcome.h - saying in a rank what was sampled, and why the rest was not. */
#ifndef HPCPROF_PERF_OUTCOME_H
#define HPCPROF_PERF_OUTCOME_H

#include "agent/perf/ledger.h"

/* Both take a rank that has its counters and its samples, and return -1 if
 * memory ran out.
 */

/* Name perf events as the source of time's samples, or say why there are none.
 * CPU time that the samples miss is added, without a stack.
 */
int outcome_of_time(const struct harvest *harvest, struct rank *rank,
                    struct calltree *tree);

/* Mark an event as sampled, and explain an absence of samples. Where cycles
 * cannot be sampled, CPU time stands in.
 */
int outcome_of_event(const struct harvest *harvest, const struct event *event,
                     struct rank *rank);

#endif
