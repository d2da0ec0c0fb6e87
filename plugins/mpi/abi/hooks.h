/* hooks.h - what the generated wrappers call; calls.txt says which calls what.
 *
 * A hook that is given the address of a status argument may replace
 * MPI_STATUS_IGNORE with a status of its own.
 */
#ifndef HPCPROF_MPI_HOOKS_H
#define HPCPROF_MPI_HOOKS_H

#include "plugins/mpi/abi/requests.h"

#pragma GCC visibility push(hidden)

enum form {
    FORM_BLOCKING,
    FORM_REQUEST,
    FORM_PERSISTENT,
};

/* The requests given to a call, as they were before it. */
struct batch {
    int count;
    int decider; /* an index, or -1 if watching did not tell */
    const MPI_Request *live;
    MPI_Request *handles;
};

/* What a wrapper needs the address of. */
struct spare {
    MPI_Status status;
    MPI_Request request;
};

/* One call in its wrapper. Only what its hooks use is initialised. Functions
 * that are not inlined get copies of its parts, so that it can stay in
 * registers and its constants fold.
 */
struct wrapped {
    struct call call;
    enum form form;
    bool ok;
    MPI_Request *request; /* the one that it returns, unless it blocks */
    struct post post;
    struct post sent; /* the other half of an exchange */
    struct batch batch;
    struct spare *spare;
};

extern const shim_function wrappers[CALL_COUNT];

static inline bool wrapped_enter(struct wrapped *self, enum call_id id,
                                 enum form form, MPI_Request *request)
{
    self->form = form;
    self->request = request;
    return call_enter(&self->call, id);
}

static inline int wrapped_done(int result)
{
    THREAD.frame = 0;
    return result;
}

static inline bool wrapped_return(struct wrapped *self, int result, bool empty)
{
    self->ok = result == MPI_SUCCESS;
    return call_return(&self->call, empty);
}

/* Lets a hook read the status even if the application ignores it. */
static inline void poll_begin(struct wrapped *self, MPI_Status **status)
{
    if (*status == MPI_STATUS_IGNORE)
        *status = &self->spare->status;
}

/* lifecycle.c */
void finalize_begin(struct wrapped *self);
void finalize_end(struct wrapped *self);
void pcontrol_end(struct wrapped *self, int level);

/* messages.c */
void send_begin(struct wrapped *self, MPI_Comm comm, int dest, int tag);
void send_end(struct wrapped *self);
void receive_begin(struct wrapped *self, MPI_Comm comm, int source, int tag,
                   MPI_Status **status);
void receive_end(struct wrapped *self, const MPI_Status *status);
void exchange_begin(struct wrapped *self, MPI_Comm comm, int dest, int send_tag,
                    int source, int tag, MPI_Status **status);
void exchange_end(struct wrapped *self, const MPI_Status *status);
void probe_begin(struct wrapped *self, MPI_Comm comm, int source,
                 MPI_Status **status);
void probe_end(struct wrapped *self, MPI_Comm comm, const MPI_Status *status,
               enum record_role role);
void iprobe_end(struct wrapped *self, MPI_Comm comm, int source,
                const int *flag, const MPI_Status *status,
                enum record_role role);
void local_end(struct wrapped *self);
void opaque_end(struct wrapped *self);

/* Ends a call that has made self->post, in whichever form. */
void post_end(struct wrapped *self);

/* completions.c; 'flag' is NULL for a call that blocks. */
void start_end(struct wrapped *self, int count, const MPI_Request *requests);
void wait_begin(struct wrapped *self, const MPI_Request *request,
                MPI_Status **status);
void test_begin(struct wrapped *self, const MPI_Request *request,
                MPI_Status **status);
void wait_end(struct wrapped *self, const int *flag, const MPI_Status *status);
void any_begin(struct wrapped *self, int count, const MPI_Request *requests,
               MPI_Status **status);
void any_end(struct wrapped *self, const int *flag, const int *index,
             const MPI_Status *status);
void many_begin(struct wrapped *self, int count, const MPI_Request *requests,
                MPI_Status **statuses);
void waitall_begin(struct wrapped *self, int count, const MPI_Request *requests,
                   MPI_Status **statuses);
void all_end(struct wrapped *self, const int *flag, const MPI_Status *statuses);
void some_end(struct wrapped *self, const int *count, const int *indices,
              const MPI_Status *statuses);
void cancel_begin(struct wrapped *self, const MPI_Request *request);
void request_free_begin(struct wrapped *self, const MPI_Request *request);

/* watch.c: finding out which of the batch's requests holds a call up. */
void watch_until_complete(struct wrapped *self);
void watch_once(struct wrapped *self);

/* collectives.c */
enum pattern {
    PATTERN_BARRIER,
    PATTERN_ALL,  /* each member needs data from every other */
    PATTERN_SOME, /* each may need data from any other */
    PATTERN_BROADCAST,
    PATTERN_REDUCE,
};

#define NO_ROOT MPI_PROC_NULL

void collective_begin(struct wrapped *self, MPI_Comm comm, enum pattern pattern,
                      int root);
void collective_post(struct wrapped *self, struct comm *comm,
                     enum pattern pattern, int root);
void collective_end(struct wrapped *self);
void derive_end(struct wrapped *self, const MPI_Comm *made);
void gather_end(struct wrapped *self, const MPI_Comm *made, int tag);
void comm_free_begin(struct wrapped *self, const MPI_Comm *comm);

/* windows.c */
void window_end(struct wrapped *self, const MPI_Win *made);
void fence_begin(struct wrapped *self, MPI_Win handle);
void window_free_begin(struct wrapped *self, const MPI_Win *handle);

/* bytes.c, for a call that has succeeded. Those that take 'self' are for
 * collectives.
 */
bool is_root(const struct wrapped *self, int root);
int partners(const struct wrapped *self);
int own_rank(const struct wrapped *self);
int own_size(const struct wrapped *self);
int neighbours(MPI_Comm comm);
uint64_t bytes(MPI_Count count, MPI_Datatype type);
uint64_t bytes_v(int n, const void *counts, size_t width, MPI_Datatype type);
uint64_t bytes_w(int n, const void *counts, size_t width,
                 const MPI_Datatype *types);

#define BYTES_V(n, counts, type) bytes_v(n, counts, sizeof(*(counts)), type)
#define BYTES_W(n, counts, types) bytes_w(n, counts, sizeof(*(counts)), types)

#pragma GCC visibility pop

#endif
