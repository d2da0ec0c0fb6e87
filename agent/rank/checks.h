/* checks.h - signs that a profile is not of what the user thinks. */
#ifndef HPCPROF_RANK_CHECKS_H
#define HPCPROF_RANK_CHECKS_H

#include "agent/source.h"
#include "common/shipping/identity.h"

/* Warn if the application, being a script, has started a launcher. */
void check_for_launcher(const struct target *target, const struct rank *rank,
                        struct warnings *warnings);

/* Warn if MPI and the launcher disagree on the number of ranks. */
void check_size(const struct identity *identity, const struct rank *rank,
                struct warnings *warnings);

#endif
