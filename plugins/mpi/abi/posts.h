/* posts.h - an operation from its arguments to its key. */
#ifndef HPCPROF_MPI_POSTS_H
#define HPCPROF_MPI_POSTS_H

#include "plugins/mpi/abi/comms.h"

#pragma GCC visibility push(hidden)

enum post_kind {
    POST_OPAQUE, /* it cannot be matched with its partners' */
    POST_LOCAL,  /* it has no partner, or has been matched already */
    POST_MESSAGE,
    POST_WILDCARD, /* its source or tag is known only from its status */
    POST_COLLECTIVE,
};

struct post {
    struct operation operation;
    enum post_kind kind;
    struct comm *comm; /* may be NULL; whoever keeps a post holds it */
};

/* Describe a message to or from 'partner', which may be a wildcard. */
void post_describe(struct post *post, enum record_role role, struct comm *comm,
                   int partner, int tag);

/* 'call' posts the message: give it its number, if it can have one yet. */
void post_number(struct post *post, const struct call *call);

/* The two above in one, and quicker. */
void post_message(struct post *post, enum record_role role, MPI_Comm handle,
                  int partner, int tag, const struct call *call);

/* Number a wildcard receive or a probe, now that it has found a message. */
void post_resolve(struct post *post, const MPI_Status *status);

/* A cancelled message's number goes to the next. */
void post_withdraw(struct post *post);

/* 'call' has completed the post, which stands for the whole call. */
void post_decide(struct post *post, struct call *call);

static inline int32_t post_peer(const struct post *post)
{
    return post->kind == POST_MESSAGE ? post->operation.peer : NO_RANK;
}

#pragma GCC visibility pop

#endif
