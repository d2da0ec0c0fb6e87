/* requests.c - the table of requests. */
#include "plugins/mpi/abi/requests.h"

#include <stdlib.h>

#include "plugins/mpi/recorder/peers.h"

#define BUCKET_BITS 12
/* MPI may reuse a handle before the thread that completed it has come back. */
#define THREADED_TWINS 4

uint32_t requests_needing_status;

static struct request *buckets[1 << BUCKET_BITS];
static struct request *spare;

static struct request **bucket_of(MPI_Request handle)
{
    return &buckets[HANDLE_BUCKET(handle, BUCKET_BITS)];
}

struct request *request_find(MPI_Request handle)
{
    struct request *request = *bucket_of(handle);

    while (request && request->handle != handle)
        request = request->newer;
    return request;
}

static void set_needs_status(struct request *request, bool needs)
{
    requests_needing_status += needs - request->needs_status;
    request->needs_status = needs;
}

void request_remove(struct request *request)
{
    struct request **link = bucket_of(request->handle);

    while (*link != request)
        link = &(*link)->newer;
    *link = request->newer;
    set_needs_status(request, false);
    comm_release(request->post.comm);
    request->newer = spare;
    spare = request;
}

/* MPI may give all operations that complete at once the same handle, so an
 * earlier request with this one's handle is over.
 */
static RARE void retire_twins(MPI_Request handle, struct call call)
{
    int allowed = recorder.threaded ? THREADED_TWINS : 0;
    struct request *oldest = request_find(handle);

    for (struct request *at = oldest; at; at = at->newer)
        allowed -= at->handle == handle;
    if (!oldest || allowed >= 0)
        return;
    if (oldest->active)
        keeper_offer(&oldest->post.operation, &call);
    request_remove(oldest);
}

struct request *request_add(MPI_Request handle, const struct post *post,
                            bool persistent, const struct call *call)
{
    struct request **link = bucket_of(handle);
    struct request *request;

    if (UNLIKELY(*link))
        retire_twins(handle, *call);
    request = spare ? spare : malloc(sizeof(*request));
    if (!request)
        return NULL;
    if (request == spare)
        spare = request->newer;
    request->handle = handle;
    request->post = *post;
    request->persistent = persistent;
    request->active = !persistent;
    request->cancelled = request->needs_status = false;
    request->seen_pending = 0;
    request->newer = NULL;
    if (persistent) {
        request->pattern = *post;
        request->bytes = call->bytes;
        request->starts = 0;
    } else if (post->kind == POST_WILDCARD) {
        set_needs_status(request, true);
    }
    if (post->comm)
        post->comm->holders++;
    while (*link)
        link = &(*link)->newer;
    *link = request;
    return request;
}

void request_start(struct request *request, struct call *call)
{
    struct operation *pattern = &request->pattern.operation;
    struct post *post = &request->post;

    *post = request->pattern;
    post_number(post, call);
    /* A persistent collective is a channel of its own. */
    if (post->kind == POST_COLLECTIVE) {
        post->operation.key =
            operation_key(hash_mix(pattern->key), ++request->starts);
        pattern->previous = call->start;
    } else if (pattern->role == RECORD_SEND) {
        peers_add(pattern->peer, request->bytes);
    }
    call->bytes += request->bytes;
    request->active = true;
    request->cancelled = false;
    set_needs_status(request, post->kind == POST_WILDCARD);
}

void request_cancel(struct request *request)
{
    request->cancelled = true;
    set_needs_status(request, true);
}

void request_resolve(struct request *request, const MPI_Status *status)
{
    int cancelled = request->cancelled;

    if (LIKELY(!request->needs_status))
        return;
    if (cancelled && status)
        library.Test_cancelled(status, &cancelled);
    if (cancelled)
        post_withdraw(&request->post);
    else if (status && request->post.kind == POST_WILDCARD)
        post_resolve(&request->post, status);
    set_needs_status(request, false);
}

void request_finish(struct request *request)
{
    request->active = false;
    if (!request->persistent)
        request_remove(request);
}

void requests_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(buckets); i++)
        while (buckets[i])
            request_remove(buckets[i]);
    while (spare) {
        struct request *next = spare->newer;

        free(spare);
        spare = next;
    }
}
