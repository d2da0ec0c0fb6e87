/* counts.h - a rank's events: the usual ones, and those that -e names.
 *
 * Where perf events are refused, or would miss the kernel's part, the kernel's
 * accounts stand in for the software events.
 */
#ifndef HPCPROF_COUNTERS_COUNTS_H
#define HPCPROF_COUNTERS_COUNTS_H

#include "agent/counters/family.h"
#include "agent/events/events.h"
#include "agent/source.h"

struct counts;

/* Whether the accounts can stand in for it. */
bool event_is_accounted(const struct event *event);

/* Asks 'family' for what it needs of the accounts. Returns NULL if memory ran
 * out.
 */
struct counts *counts_create(const struct target *target, bool attached,
                             struct family *family, struct warnings *warnings);
void counts_destroy(struct counts *counts);

/* Leave out all that has been counted so far. */
void counts_restart(struct counts *counts);

/* Append the counters to the rank. 'accounts' covers the same time. */
int counts_read(const struct counts *counts, const struct accounts *accounts,
                struct rank *rank);

#endif
