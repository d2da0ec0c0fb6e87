/* record.h - running the application as one rank of a profile. */
#ifndef HPCPROF_RECORD_H
#define HPCPROF_RECORD_H

#include "common/options/options.h"

/* Returns the application's exit status, or dies of the signal that it did. */
int record(const struct options *options, char **argv);

#endif
