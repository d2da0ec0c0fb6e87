/* posts.c - numbering messages alike at both ends. */
#include "plugins/mpi/abi/posts.h"

#include "plugins/mpi/abi/routes.h"

void post_describe(struct post *post, enum record_role role, struct comm *comm,
                   int partner, int tag)
{
    post->comm = comm;
    post->operation.key = 0;
    post->operation.role = role;
    post->operation.flags = 0;
    post->operation.tag = tag;
    post->operation.peer = comm_world_rank(comm, partner);
    if (partner == MPI_PROC_NULL)
        post->kind = POST_LOCAL;
    else if (!comm || !comm->id)
        post->kind = POST_OPAQUE;
    else if (post->operation.peer != NO_RANK && tag >= 0)
        post->kind = POST_MESSAGE;
    else
        post->kind = role == RECORD_SEND ? POST_OPAQUE : POST_WILDCARD;
}

static uint64_t first_key(const struct post *post)
{
    uint64_t own = recorder.section->world_rank;
    uint64_t peer = post->operation.peer;
    uint64_t ends = post->operation.role == RECORD_SEND ? own << 32 | peer
                                                        : peer << 32 | own;

    return hash_mix(hash_mix(post->comm->id ^ ends) +
                    (uint32_t)post->operation.tag % TAG_CLASSES);
}

/* NULL unless the post is a message that can be numbered. */
static struct channel *find_channel(const struct post *post)
{
    const struct channel *slots;
    struct channel *channel;

    if (post->kind != POST_MESSAGE)
        return NULL;
    slots = post->comm->channels.slots;
    channel =
        channel_find(&post->comm->channels, post->operation.peer,
                     post->operation.tag, post->operation.role == RECORD_SEND);
    if (UNLIKELY(channel && !channel->key))
        channel->key = first_key(post);
    if (UNLIKELY(post->comm->channels.slots != slots))
        routes_forget();
    return channel;
}

static void take_number(struct operation *operation, struct channel *channel)
{
    if (!channel)
        return;
    operation->key = channel->key;
    /* A wildcard may have been posted before the channel's last post. */
    operation->previous = channel->last_post < operation->posted.at
                              ? channel->last_post
                              : operation->posted.at;
    if (operation->role != RECORD_PROBE) {
        channel->key += KEY_STEP;
        channel->last_post = operation->posted.at;
    }
}

void post_number(struct post *post, const struct call *call)
{
    post->operation.posted = call_moment(call);
    take_number(&post->operation, find_channel(post));
}

/* Fills the route, and returns the kind of post that takes it. */
static __attribute__((noinline)) enum post_kind
find_route(struct route *route, enum record_role role, MPI_Comm handle,
           int partner, int tag)
{
    struct post post = {0};
    struct channel *channel;

    post_describe(&post, role, comm_find(handle), partner, tag);
    channel = find_channel(&post);
    *route = (struct route){.handle = handle,
                            .partner = partner,
                            .tag = tag,
                            .peer = post.operation.peer,
                            .comm = post.comm,
                            .channel = channel};
    return post.kind;
}

void post_message(struct post *post, enum record_role role, MPI_Comm handle,
                  int partner, int tag, const struct call *call)
{
    struct route *route = route_slot(role == RECORD_SEND, partner, tag);

    post->kind = POST_MESSAGE;
    post->operation.key = 0;
    post->operation.previous = 0;
    if (UNLIKELY(!route_fits(route, handle, partner, tag)))
        post->kind = find_route(route, role, handle, partner, tag);
    post->operation.posted = call_moment(call);
    post->comm = route->comm;
    post->operation.role = role;
    post->operation.flags = 0;
    post->operation.tag = tag;
    post->operation.peer = route->peer;
    take_number(&post->operation, route->channel);
}

void post_resolve(struct post *post, const MPI_Status *status)
{
    post_describe(post, post->operation.role, post->comm, status->MPI_SOURCE,
                  status->MPI_TAG);
    take_number(&post->operation, find_channel(post));
}

void post_withdraw(struct post *post)
{
    struct channel *channel = find_channel(post);

    if (channel)
        channel->key -= KEY_STEP;
    post->kind = POST_LOCAL;
    post->operation.key = 0;
}

void post_decide(struct post *post, struct call *call)
{
    call->peer = post_peer(post);
    if (post->kind == POST_LOCAL)
        call->verdict = VERDICT_LOCAL;
    else
        keeper_decide(&post->operation, call);
}
