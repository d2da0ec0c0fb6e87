/* waiters.h - evidence of who waits for the culprits, and where. */
#ifndef HPCPROF_FINDINGS_WAITERS_H
#define HPCPROF_FINDINGS_WAITERS_H

#include "merge/analysis/findings/inquiry.h"

/* Add the costliest wait that goes back to 'culprits'. Where little or
 * none is derived, name the call site with the most time that may be waiting.
 */
void show_waiters(struct inquiry *inquiry, struct job_finding *finding,
                  const struct ranklist *culprits);

#endif
