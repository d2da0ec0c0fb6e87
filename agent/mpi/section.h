/* section.h - turning the MPI section into a rank's profile. */
#ifndef HPCPROF_AGENT_MPI_SECTION_H
#define HPCPROF_AGENT_MPI_SECTION_H

#include "agent/source.h"
#include "common/tables/mpi_section.h"

/* The section of a rank that is being recorded, at one instant. */
struct reading {
    const struct target *target;
    const struct mpi_section *section;
    struct tick_mark now;
    double ns_per_tick;
};

/* 'until_ns' is when the rank ended, or 0 if it is still running. */
struct reading section_open(const struct target *target,
                            const struct mpi_section *section,
                            int64_t until_ns);

/* The time in the window with any thread in MPI, open calls included. */
int64_t section_busy_ns(const struct reading *reading);

/* Returns -1 if memory ran out. */
int section_read(const struct reading *reading, struct mpi_profile *mpi,
                 struct calltree *tree);

#endif
