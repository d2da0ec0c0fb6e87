/* source.h - source_counters, for a process that hpcprof did not start. */
#ifndef HPCPROF_COUNTERS_SOURCE_H
#define HPCPROF_COUNTERS_SOURCE_H

#include "agent/source.h"

/* Takes the place of source_counters.create. */
void *counters_attach(const struct target *target, struct warnings *warnings);

/* The process and its descendants, until the source is called again. */
const pid_t *counters_pids(const void *self, size_t *count);

#endif
