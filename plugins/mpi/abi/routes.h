/* routes.h - a cache from a message's arguments to its channel. */
#ifndef HPCPROF_MPI_ROUTES_H
#define HPCPROF_MPI_ROUTES_H

#include "plugins/mpi/abi/comms.h"

#pragma GCC visibility push(hidden)

#define ROUTE_BITS 7

struct route {
    MPI_Comm handle;
    int partner;
    int tag;
    int32_t peer;
    struct comm *comm;
    struct channel *channel; /* NULL in a free entry */
};

extern struct route routes[2][1 << ROUTE_BITS];

/* Must be called when a communicator goes, or its channels move. */
void routes_forget(void);

/* The entry for these arguments, which may hold others. */
static inline struct route *route_slot(bool sending, int partner, int tag)
{
    return &routes[sending]
                  [((uint32_t)partner * 5 + (uint32_t)tag) % (1 << ROUTE_BITS)];
}

static inline bool route_fits(const struct route *route, MPI_Comm handle,
                              int partner, int tag)
{
    return route->handle == handle && route->partner == partner &&
           route->tag == tag && route->channel;
}

#pragma GCC visibility pop

#endif
