/* collectives.c - hooks for collectives, and for making communicators. */
#include "plugins/mpi/abi/hooks.h"

static const uint8_t roles[] = {
    [PATTERN_BARRIER] = RECORD_BARRIER, [PATTERN_ALL] = RECORD_N_TO_N,
    [PATTERN_SOME] = RECORD_N_TO_N,     [PATTERN_BROADCAST] = RECORD_BROADCAST,
    [PATTERN_REDUCE] = RECORD_REDUCE,
};

/* A late rank runs through the collectives that do not hold it, so the time
 * since its previous one may be far less than the others' wait. The time since
 * its previous one of the same class is not.
 */
static int class_of(enum pattern pattern, int root)
{
    if (pattern <= PATTERN_SOME)
        return pattern == PATTERN_SOME;
    return 2 + (pattern == PATTERN_REDUCE) * ROOT_CLASSES +
           (root > 0 ? root % ROOT_CLASSES : 0);
}

void collective_post(struct wrapped *self, struct comm *comm,
                     enum pattern pattern, int root)
{
    struct operation *operation = &self->post.operation;
    int64_t *last_post;

    self->post.comm = comm;
    self->post.kind = POST_OPAQUE;
    *operation = (struct operation){.role = roles[pattern]};
    if (!comm || !comm->id)
        return;
    self->post.kind = POST_COLLECTIVE;
    operation->key = operation_key(comm->id, ++comm->collectives);
    last_post = &comm->last_posts[class_of(pattern, root)];
    operation->previous = *last_post ? *last_post : comm->created;
    operation->posted = call_moment(&self->call);
    operation->peer = comm->members;
    if (is_root(self, root))
        operation->flags = RECORD_ROOT;
    if (pattern <= PATTERN_ALL && !comm->is_inter &&
        self->form == FORM_BLOCKING)
        operation->flags = RECORD_SYNCHRONISES;
    *last_post = self->call.start;
    if (comm->shared)
        comm->shared->collectives = comm->collectives;
    self->call.thread->open->collective = comm->id;
}

void collective_begin(struct wrapped *self, MPI_Comm comm, enum pattern pattern,
                      int root)
{
    collective_post(self, comm_find(comm), pattern, root);
}

void collective_end(struct wrapped *self)
{
    struct operation *operation = &self->post.operation;

    /* With nothing to exchange, MPI may return at once. */
    if (operation->role != RECORD_BARRIER && self->call.bytes == 0)
        operation->flags &= ~RECORD_SYNCHRONISES;
    post_end(self);
}

void derive_end(struct wrapped *self, const MPI_Comm *made)
{
    const struct comm *parent = self->post.comm;

    if (self->ok && parent)
        comm_derive(*made, self->form == FORM_BLOCKING ? *made : parent->handle,
                    self->post.operation.key);
    collective_end(self);
}

void gather_end(struct wrapped *self, const MPI_Comm *made, int tag)
{
    static int64_t last_start;
    struct comm *comm = self->ok ? comm_gather(*made, tag) : NULL;

    if (!comm || !comm->id)
        return;
    /* The call is judged as the first collective of what it made. */
    comm->created = last_start ? last_start : recorder.section->origin.ticks;
    last_start = self->call.start;
    collective_begin(self, *made, PATTERN_SOME, NO_ROOT);
    collective_end(self);
}

void comm_free_begin(struct wrapped *self, const MPI_Comm *comm)
{
    (void)self;
    if (comm && *comm != library.world && *comm != library.self)
        comm_forget(*comm);
}
