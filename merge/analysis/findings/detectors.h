/* detectors.h - each kind of trouble, in the order that they are looked for. */
#ifndef HPCPROF_FINDINGS_DETECTORS_H
#define HPCPROF_FINDINGS_DETECTORS_H

#include "merge/analysis/findings/excess.h"
#include "merge/analysis/findings/losses.h"
#include "merge/analysis/findings/outcome.h"

/* How the job ended. */
void find_crash(struct inquiry *inquiry, const struct outcome *outcome);
bool find_hang(struct inquiry *inquiry);
void find_kill(struct inquiry *inquiry, const struct outcome *outcome);

/* Time that ranks spent on one another. Each claims its part of the losses. */
void find_imbalance(struct inquiry *inquiry, struct losses *losses);
void find_coupling(struct inquiry *inquiry, struct losses *losses);
void find_shifting(struct inquiry *inquiry, struct losses *losses);
void find_starvation(struct inquiry *inquiry, struct losses *losses);
void find_communication(struct inquiry *inquiry, const struct losses *losses);

/* Time and memory that ranks spent by themselves. */
void find_binding(struct inquiry *inquiry);
void find_idle_threads(struct inquiry *inquiry);
void find_io(struct inquiry *inquiry, const struct losses *losses);
void find_swapping(struct inquiry *inquiry);
void find_memory_shortage(struct inquiry *inquiry);

void name_wait_causes(struct inquiry *inquiry);

/* The findings must be in their order. */
void give_verdict(struct inquiry *inquiry, const struct outcome *outcome);

#endif
