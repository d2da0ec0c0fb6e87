/* posts.c - numbering messages alike at both ends. */
#include "plugins/mpi/abi/posts.h"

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

static struct channel *find_channel(const struct post *post)
{
    return channel_find(&post->comm->channels, post->operation.peer,
                        post->operation.tag,
                        post->operation.role == RECORD_SEND);
}

static RARE uint64_t channel_id(const struct comm *comm, uint64_t peer,
                                uint32_t tag, bool sending)
{
    uint64_t own = recorder.section->world_rank;
    uint64_t ends = sending ? own << 32 | peer : peer << 32 | own;

    return hash_mix(hash_mix(comm->id ^ ends) + tag % TAG_CLASSES) | 1;
}

static void take_number(struct post *post)
{
    struct operation *operation = &post->operation;
    struct channel *channel = find_channel(post);

    if (UNLIKELY(!channel))
        return;
    if (UNLIKELY(!channel->id))
        channel->id = channel_id(post->comm, operation->peer, operation->tag,
                                 operation->role == RECORD_SEND);
    operation->key = operation_key(channel->id, channel->sequence);
    /* A wildcard may have been posted before the channel's last post. */
    operation->previous = channel->last_post < operation->posted.at
                              ? channel->last_post
                              : operation->posted.at;
    if (operation->role != RECORD_PROBE) {
        channel->sequence++;
        channel->last_post = operation->posted.at;
    }
}

void post_number(struct post *post, const struct call *call)
{
    post->operation.posted = call_moment(call);
    if (post->kind == POST_MESSAGE)
        take_number(post);
}

void post_resolve(struct post *post, const MPI_Status *status)
{
    post_describe(post, post->operation.role, post->comm, status->MPI_SOURCE,
                  status->MPI_TAG);
    if (post->kind == POST_MESSAGE)
        take_number(post);
}

void post_withdraw(struct post *post)
{
    struct channel *channel =
        post->kind == POST_MESSAGE ? find_channel(post) : NULL;

    if (channel)
        channel->sequence--;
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
