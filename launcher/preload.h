/* preload.h - what goes into the application: the probe and its region. */
#ifndef HPCPROF_PRELOAD_H
#define HPCPROF_PRELOAD_H

#include "common/shipping/protocol.h"

struct preload {
    int region_fd; /* -1 if nothing is preloaded */
    char region_path[64];
    char libraries[2 * PATH_MAX + 1];
};

/* Decide whether to preload, and tell 'brief' the outcome and its reason. */
void preload_prepare(struct preload *preload, const struct options *options,
                     struct brief *brief);

/* Set the variables, in the process that will execute the application. */
void preload_export(const struct preload *preload);

/* Tell the application which process to ask for a flush; 0 for none. */
void preload_set_agent(const struct preload *preload, pid_t agent);

#endif
