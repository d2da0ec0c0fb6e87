/* messages.c - hooks for the calls that send, receive and probe. */
#include "plugins/mpi/abi/hooks.h"
#include "plugins/mpi/recorder/peers.h"

void post_end(struct wrapped *self)
{
    struct call *call = &self->call;

    if (self->form == FORM_BLOCKING) {
        post_decide(&self->post, call);
        return;
    }
    call->verdict = VERDICT_LOCAL;
    if (self->ok && *self->request == library.instant_send &&
        self->post.operation.role == RECORD_SEND)
        keeper_offer(&self->post.operation, call);
    else if (self->ok)
        request_add(*self->request, &self->post, self->form == FORM_PERSISTENT,
                    call);
    if (self->form == FORM_PERSISTENT)
        call->bytes = 0; /* each start sends them */
}

static void unmatched_end(struct wrapped *self, enum post_kind kind)
{
    self->post = (struct post){.kind = kind, .operation.peer = NO_RANK};
    post_end(self);
}

void local_end(struct wrapped *self)
{
    unmatched_end(self, POST_LOCAL);
}

void opaque_end(struct wrapped *self)
{
    if (self->form == FORM_BLOCKING)
        return;
    unmatched_end(self, POST_OPAQUE);
    self->call.verdict = VERDICT_OPAQUE;
}

/* A message is numbered before the call, since one that is truncated fails
 * and is consumed all the same.
 */
static void begin(struct wrapped *self, struct post *post,
                  enum record_role role, MPI_Comm comm, int partner, int tag)
{
    if (self->form == FORM_PERSISTENT)
        post_describe(post, role, comm_find(comm), partner, tag);
    else
        post_message(post, role, comm, partner, tag, &self->call);
    if (self->form == FORM_BLOCKING && post == &self->post)
        call_awaits(&self->call, post->operation.peer);
}

static void count_message(const struct wrapped *self, const struct post *post)
{
    if (self->ok && self->form != FORM_PERSISTENT)
        peers_add(post->operation.peer, self->call.bytes);
}

void send_begin(struct wrapped *self, MPI_Comm comm, int dest, int tag)
{
    begin(self, &self->post, RECORD_SEND, comm, dest, tag);
}

void send_end(struct wrapped *self)
{
    count_message(self, &self->post);
    post_end(self);
}

/* The communicator is held while the status is awaited, as another thread may
 * free it meanwhile.
 */
void receive_begin(struct wrapped *self, MPI_Comm comm, int source, int tag,
                   MPI_Status **status)
{
    begin(self, &self->post, RECORD_RECEIVE, comm, source, tag);
    if (status && UNLIKELY(self->post.kind == POST_WILDCARD)) {
        poll_begin(self, status);
        self->post.comm->holders++;
    }
}

void receive_end(struct wrapped *self, const MPI_Status *status)
{
    if (self->form == FORM_BLOCKING &&
        UNLIKELY(self->post.kind == POST_WILDCARD)) {
        if (self->ok)
            post_resolve(&self->post, status);
        comm_release(self->post.comm);
    }
    post_end(self);
}

void exchange_begin(struct wrapped *self, MPI_Comm comm, int dest, int send_tag,
                    int source, int tag, MPI_Status **status)
{
    begin(self, &self->sent, RECORD_SEND, comm, dest, send_tag);
    receive_begin(self, comm, source, tag, status);
    if (UNLIKELY(self->post.kind == POST_LOCAL))
        call_awaits(&self->call, self->sent.operation.peer);
}

/* The receive stands for the call, if there is one. */
void exchange_end(struct wrapped *self, const MPI_Status *status)
{
    count_message(self, &self->sent);
    if (UNLIKELY(self->post.kind == POST_LOCAL)) {
        self->post = self->sent;
        post_end(self);
        return;
    }
    receive_end(self, status);
    keeper_offer(&self->sent.operation, &self->call);
}

void probe_begin(struct wrapped *self, MPI_Comm comm, int source,
                 MPI_Status **status)
{
    poll_begin(self, status);
    call_awaits(&self->call, comm_world_rank(comm_find(comm), source));
}

void probe_end(struct wrapped *self, MPI_Comm comm, const MPI_Status *status,
               enum record_role role)
{
    if (!self->ok)
        return;
    post_describe(&self->post, role, comm_find(comm), status->MPI_SOURCE,
                  status->MPI_TAG);
    post_number(&self->post, &self->call);
    post_decide(&self->post, &self->call);
}

void iprobe_end(struct wrapped *self, MPI_Comm comm, int source,
                const int *flag, const MPI_Status *status,
                enum record_role role)
{
    if (!self->ok || *flag) {
        probe_end(self, comm, status, role);
        return;
    }
    self->call.verdict = VERDICT_EMPTY;
    if (recorder.section->polling.site != self->call.site->id)
        self->call.peer = comm_world_rank(comm_find(comm), source);
}
