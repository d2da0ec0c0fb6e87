/* mpi.h - what one rank did in MPI. Peers are ranks of MPI_COMM_WORLD. */
#ifndef HPCPROF_MODEL_MPI_H
#define HPCPROF_MODEL_MPI_H

#include "common/codec/schema.h"
#include "common/model/mpi_sample.h"

enum mpi_phase {
    PHASE_BEFORE, /* MPI_Init has not returned, or the program has no MPI */
    PHASE_WINDOW, /* the time that the efficiencies judge */
    PHASE_PAUSED, /* by MPI_Pcontrol */
    PHASE_AFTER,  /* MPI_Finalize has been entered */
};

/* A sample's tag: the id of the site of its thread's latest MPI call (0 if it
 * has made none), and flags.
 */
#define TAG_SITE_MASK 0x00ffffffU
#define TAG_INSIDE 0x01000000U /* the thread was still in that call */
/* The step after that call took longer than that site's steps do on average. */
#define TAG_LATE 0x02000000U

enum wait_kind {
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_BARRIER,
    WAIT_N_TO_N,
    WAIT_LATE_BROADCAST,
    WAIT_EARLY_REDUCE,
    WAIT_FINALIZE,
};

#define NO_RANK (-1)

/* One MPI function called from one place. Totals are exact, and of the window
 * alone: MPI_Init and MPI_Finalize have a call but no time.
 */
struct mpi_site {
    uint32_t id;   /* above 0 and unique in the rank */
    char *call;    /* "MPI_Send" */
    uint32_t path; /* one frame, or its inlined chain: the caller */
    uint64_t calls;
    uint64_t sent_bytes;
    int64_t time_ns;
    int64_t judged_ns; /* of time_ns: in calls that the sample stands for */
    int64_t local_ns;  /* of time_ns: in calls that need no partner */
    /* Derived by the merger; UNMEASURED until then. */
    int64_t wait_ns;
    int64_t unclassified_ns;
};

/* What the rank sent to one peer. */
struct mpi_peer {
    uint32_t rank;
    uint64_t messages;
    uint64_t sent_bytes;
};

/* A communicator that the rank belongs to. A member whose count is below
 * another's has not reached the collective call that the other is in.
 */
struct mpi_communicator {
    uint64_t id; /* the same in all of its members */
    uint32_t size;
    uint64_t collectives; /* those that this rank has entered */
};

/* Derived by the merger: waiting at one site, with one first cause. */
struct mpi_wait {
    uint32_t site;       /* the id of a site of this rank */
    uint32_t kind;       /* enum wait_kind */
    int32_t peer;        /* the rank waited for, or NO_RANK if several */
    int32_t cause;       /* the rank whose own work it goes back to */
    uint32_t cause_site; /* the id, in 'cause', of the call before that work */
    int64_t wait_ns;
};

struct mpi_profile {
    bool intercepted;
    bool loaded;   /* the application has an MPI library, intercepted or not */
    char *library; /* such as "Open MPI 4.1.4" */
    int64_t world_rank; /* these may be UNMEASURED */
    int64_t world_size;
    int64_t window_start_ns; /* MPI_Init returned */
    int64_t window_end_ns;   /* MPI_Finalize was entered */
    int64_t mpi_ns;    /* time in its window with any thread in MPI, so far */
    int64_t paused_ns; /* time in its window that MPI_Pcontrol left out */
    int64_t cost_ns;   /* the wrappers' own time, estimated */

    /* The call that the rank is in, keeps polling with, or died in. */
    uint32_t open_site; /* 0 if none */
    int64_t open_since_ns;
    int64_t open_peer;        /* for whom it waits, if that is one rank */
    uint64_t open_collective; /* the communicator's identity, in a collective */

    bool aborted; /* MPI_Abort was called, from open_site */
    int32_t abort_code;

    ARRAY(struct mpi_site) sites;
    ARRAY(struct mpi_peer) peers;
    ARRAY(struct mpi_communicator) communicators; /* until MPI_Finalize ends */
    struct mpi_sample sample;

    /* Derived by the merger; times are UNMEASURED until then. Neither wait_ns
     * nor 'waits' has the wait at finalize, which lies after window_end_ns.
     */
    int64_t clock_offset_ns; /* added to start_unix_ns, gives the lowest rank's
                                wall clock */
    bool clock_aligned;      /* the calls told that offset; else it is 0 */
    int64_t wait_ns;
    int64_t wait_error_ns;
    int64_t unclassified_ns;
    ARRAY(struct mpi_wait) waits;
};

extern const struct schema mpi_site_schema;
extern const struct schema mpi_peer_schema;
extern const struct schema mpi_communicator_schema;
extern const struct schema mpi_wait_schema;
extern const struct schema mpi_profile_schema;

#endif
