/* hush.h - keeping error handlers quiet while requests are watched.
 *
 * In the MPICH family, MPI_Request_get_status reports a failed request to an
 * error handler, which then would run twice, or end the job from the wrong
 * call.
 */
#ifndef HPCPROF_MPI_HUSH_H
#define HPCPROF_MPI_HUSH_H

#include "plugins/mpi/abi/comms.h"

#define HUSH_COMMS 8

/* Starts zeroed. */
struct hush {
    const struct comm *latest;
    int count;
    MPI_Comm comms[HUSH_COMMS];
    MPI_Errhandler handlers[HUSH_COMMS];
};

/* False if errors of this communicator's requests cannot be kept quiet. */
bool hush_add(struct hush *hush, const struct comm *comm);

/* Gives every communicator its handler back. */
void hush_end(struct hush *hush);

#endif
