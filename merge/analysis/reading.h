/* reading.h - what a thread is doing when its stack is a given path. */
#ifndef HPCPROF_READING_H
#define HPCPROF_READING_H

#include "common/model/calltree.h"

enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,     /* anywhere below an MPI call or library */
    ACTIVITY_BARRIER, /* in an OpenMP runtime, with no user code below it */
    ACTIVITY_DEVICE,  /* waiting for CUDA, HIP or NCCL */
    ACTIVITY_FILE_IO, /* by the call's name, so pipes and sockets too */
    ACTIVITY_CHILD,   /* waiting for a child process */
};

struct reading {
    /* The deepest part of the path that ends in the user's own code, outside
     * MPI and the C++ standard library; 0 if none does.
     */
    uint32_t user_path;
    uint32_t mpi_path; /* the part that ends in the MPI call, or 0 */
    uint8_t kind;      /* enum code_kind, of the innermost frame */
    uint8_t activity;  /* enum activity */
    /* Leave the innermost frame out of stacks: it is hpcprof's own, or another
     * name for the MPI call above it.
     */
    bool hidden;
    bool truncated;  /* the stack was not unwound to its end */
    bool stalled;    /* on a lock, in a timed sleep, or in file I/O */
    bool listening;  /* waiting for a socket or a device */
    bool unsampled;  /* it stands for time that has no stack */
    bool in_program; /* a frame is the executable's or an interpreter's */
    bool in_openmp;  /* a frame is an OpenMP runtime's */
    bool mpi_edge;   /* inside MPI_Init or MPI_Finalize */
};

/* One reading per path, to be freed. NULL if memory ran out. */
struct reading *readings_create(const struct calltree *tree);

#endif
