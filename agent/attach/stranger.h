/* stranger.h - learning what a process is that hpcprof did not start. */
#ifndef HPCPROF_ATTACH_STRANGER_H
#define HPCPROF_ATTACH_STRANGER_H

#include "agent/counters/procfs.h"
#include "common/model/profile.h"

struct stranger {
    pid_t pid;
    char program[64];
    bool is_kernel;
    char job[96]; /* empty unless it is a rank of a parallel job */
    uint32_t rank;
};

/* Returns false if there is no such process. */
bool stranger_identify(struct stranger *stranger, pid_t pid);

/* Give the rank its program, label and process id. -1 if memory ran out. */
int stranger_describe(const struct stranger *stranger, struct rank *rank);

/* Make its command line the launch's. -1 if memory ran out. */
int stranger_command(const struct stranger *stranger, struct launch *launch);

#endif
