/* fallback.h - libunwind, for the entries that the walker cannot interpret. */
#ifndef HPCPROF_UNWIND_FALLBACK_H
#define HPCPROF_UNWIND_FALLBACK_H

#include "agent/unwind/space.h"

/* A space's step_otherwise. Always fails in a build without libunwind. */
bool fallback_step(struct space *space, struct registers *regs, uint64_t pc);

#endif
