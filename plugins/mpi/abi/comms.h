/* comms.h - communicators, under identities that their members agree on
 * without talking.
 */
#ifndef HPCPROF_MPI_COMMS_H
#define HPCPROF_MPI_COMMS_H

#include "plugins/mpi/abi/library.h"
#include "plugins/mpi/recorder/channels.h"

#pragma GCC visibility push(hidden)

#define ROOT_CLASSES 4
#define COLLECTIVE_CLASSES (2 + 2 * ROOT_CLASSES)

struct comm {
    MPI_Comm handle;
    uint64_t id; /* 0 if its origin is unknown: then its calls are opaque */
    int rank;
    int size;
    int partners; /* the ranks that can be addressed */
    int members;  /* of both groups, in an intercommunicator */
    bool is_inter;
    bool is_world;
    bool is_freed; /* only requests hold it */
    uint32_t holders;
    MPI_Group group;      /* of the partners */
    int32_t *world_ranks; /* 2 + each partner's; 0 until it is asked for */
    uint64_t collectives;
    int64_t created;
    int64_t last_posts[COLLECTIVE_CLASSES]; /* 0 before a class's first */
    struct section_communicator *shared;    /* may be NULL */
    struct channels channels;
    struct comm *older; /* in the same bucket */
};

/* Registers MPI_COMM_WORLD and MPI_COMM_SELF. */
bool comms_start(void);
void comms_stop(void);

/* NULL for MPI_COMM_NULL, or if memory ran out. */
__attribute__((noinline)) struct comm *comm_search(MPI_Comm handle);

/* Register a communicator that a collective with this key has made. It has the
 * groups of 'like', which is another handle while 'handle' is not yet usable.
 */
void comm_derive(MPI_Comm handle, MPI_Comm like, uint64_t key);

/* Register a communicator that only its own members took part in making.
 * Returns as comm_search does.
 */
struct comm *comm_gather(MPI_Comm handle, int tag);

void comm_forget(MPI_Comm handle);

/* A request keeps its communicator beyond MPI_Comm_free. NULL is accepted. */
void comm_release(struct comm *comm);

RARE int32_t comm_translate(struct comm *comm, int partner);

extern struct comm *comm_latest;

static inline struct comm *comm_find(MPI_Comm handle)
{
    if (comm_latest && comm_latest->handle == handle)
        return comm_latest;
    return comm_search(handle);
}

/* A partner's rank in MPI_COMM_WORLD; NO_RANK if it is not a rank there. */
static inline int32_t comm_world_rank(struct comm *comm, int partner)
{
    if (!comm || partner < 0 || partner >= comm->partners)
        return NO_RANK;
    if (comm->is_world)
        return partner;
    if (comm->world_ranks[partner])
        return comm->world_ranks[partner] - 2;
    return comm_translate(comm, partner);
}

#pragma GCC visibility pop

#endif
