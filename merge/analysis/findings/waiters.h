/* waiters.h - evidence of who waits for the culprits, and where. */
#ifndef HPCPROF_FINDINGS_WAITERS_H
#define HPCPROF_FINDINGS_WAITERS_H

#include "merge/analysis/findings/inquiry.h"

/* Add the costliest wait that goes back to 'culprits'. Where no waits are
 * derived, name the call site that takes the most time instead.
 */
void show_waiters(struct inquiry *inquiry, struct job_finding *finding,
                  const struct ranklist *culprits);

#endif
