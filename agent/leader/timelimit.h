/* timelimit.h - when the batch job's time is up. */
#ifndef HPCPROF_LEADER_TIMELIMIT_H
#define HPCPROF_LEADER_TIMELIMIT_H

#include "common/codec/schema.h"

/* These return an instant of the wall clock in nanoseconds, or UNMEASURED. */

/* From the variables of Slurm 23.02 and later. */
int64_t time_limit_from_environment(void);

/* From squeue, which costs Slurm's controller a request, and up to 0.5 s. */
int64_t time_limit_from_slurm(void);

/* From squeue's answer: the start in seconds since 1970, and the limit. */
int64_t time_limit_parse(const char *text);

#endif
