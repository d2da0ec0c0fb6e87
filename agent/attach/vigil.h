/* vigil.h - measuring with -p or -a, until it is time to stop. */
#ifndef HPCPROF_ATTACH_VIGIL_H
#define HPCPROF_ATTACH_VIGIL_H

#include "common/options/options.h"

/* Returns the exit status: that of the command, if one set the duration. */
int vigil_keep(const struct options *options);

#endif
