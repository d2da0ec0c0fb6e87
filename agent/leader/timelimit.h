/* timelimit.h - when the batch job's time is up. */
#ifndef HPCPROF_LEADER_TIMELIMIT_H
#define HPCPROF_LEADER_TIMELIMIT_H

#include <stdint.h>

/* Both return an instant of the wall clock in nanoseconds, or UNMEASURED. */

/* From the variables of Slurm 23.02 and later. */
int64_t time_limit_from_environment(void);

/* From squeue, which costs Slurm's controller a request, and up to 0.5 s. */
int64_t time_limit_from_slurm(void);

#endif
