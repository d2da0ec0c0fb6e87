/* requests.h - the operations that have been posted and not yet completed. */
#ifndef HPCPROF_MPI_REQUESTS_H
#define HPCPROF_MPI_REQUESTS_H

#include "plugins/mpi/abi/posts.h"

#pragma GCC visibility push(hidden)

struct request {
    MPI_Request handle;
    struct post post;
    bool persistent;
    bool active;
    bool cancelled;    /* MPI_Cancel was called, perhaps too late */
    bool needs_status; /* to learn what it matched, if anything */
    int64_t seen_pending;
    /* What each start of a persistent request posts. */
    struct post pattern;
    uint64_t bytes;
    uint64_t starts;
    struct request *newer; /* in the same bucket */
};

/* How many requests need their status. */
extern uint32_t requests_needing_status;

/* Remember the post under 'handle'. NULL if memory ran out. */
struct request *request_add(MPI_Request handle, const struct post *post,
                            bool persistent, const struct call *call);

/* NULL if the handle is not known. */
struct request *request_find(MPI_Request handle);

void request_start(struct request *request, struct call *call);
void request_cancel(struct request *request);

/* Learn what the status tells; it may be NULL. */
void request_resolve(struct request *request, const MPI_Status *status);

/* The operation is over. This frees the request, unless it is persistent. */
void request_finish(struct request *request);
void request_remove(struct request *request);

void requests_stop(void);

#pragma GCC visibility pop

#endif
