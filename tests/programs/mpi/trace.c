/* trace.c - a PMPI tool that writes every operation to trace.RANK, for
 * tests/jobs/oracle.py. It shares no code with hpcprof.
 *
 * A line is: role, communicator, peer or root, tag, post, start and end of the
 * completing call, and when a receiver first blocked after its post.
 */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define MOST_PENDING 256

struct operation {
    const char *role;
    MPI_Comm comm;
    MPI_Request request;
    int peer;
    int tag;
    long post;
    long blocked;
};

static FILE *trace;
static struct operation pending[MOST_PENDING];
static int pending_count;

static long now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000L + now.tv_nsec;
}

/* The start of a call that blocks. */
static long block(void)
{
    long now = now_ns();

    for (int i = 0; i < pending_count; i++)
        if (!pending[i].blocked)
            pending[i].blocked = now;
    return now;
}

static int world_rank(MPI_Comm comm, int rank)
{
    MPI_Group group;
    MPI_Group world;

    if (comm == MPI_COMM_WORLD || rank < 0)
        return rank;
    PMPI_Comm_group(comm, &group);
    PMPI_Comm_group(MPI_COMM_WORLD, &world);
    PMPI_Group_translate_ranks(group, 1, (int[]){rank}, world, &rank);
    PMPI_Group_free(&group);
    PMPI_Group_free(&world);
    return rank;
}

/* A communicator goes by the set of its members. */
static void note(struct operation op, const MPI_Status *status, long start,
                 long end)
{
    unsigned long members = 0;
    int size;

    if (op.role[0] == 'r' && status) {
        op.peer = status->MPI_SOURCE;
        op.tag = status->MPI_TAG;
    }
    if (op.peer == MPI_PROC_NULL)
        return;
    PMPI_Comm_size(op.comm, &size);
    for (int i = 0; i < size; i++)
        members |= 1UL << world_rank(op.comm, i);
    fprintf(trace, "%s %lu %d %d %ld %ld %ld %ld\n", op.role, members,
            world_rank(op.comm, op.peer), op.tag, op.post, start, end,
            op.blocked ? op.blocked : op.post);
}

static void note_blocking(const char *role, MPI_Comm comm, int peer, int tag,
                          const MPI_Status *status, long start, long end)
{
    struct operation op = {
        .role = role, .comm = comm, .peer = peer, .tag = tag, .post = start};

    note(op, status, start, end);
}

static void post(const char *role, MPI_Comm comm, int peer, int tag,
                 MPI_Request request, long start)
{
    if (pending_count == MOST_PENDING)
        abort();
    pending[pending_count++] =
        (struct operation){role, comm, request, peer, tag, start, 0};
}

static void complete(MPI_Request request, const MPI_Status *status, long start,
                     long end)
{
    for (int i = 0; i < pending_count; i++) {
        if (pending[i].request == request) {
            note(pending[i], status, start, end);
            pending[i] = pending[--pending_count];
            return;
        }
    }
}

int MPI_Init(int *argc, char ***argv)
{
    int result = PMPI_Init(argc, argv);
    char name[32];
    int rank;

    PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
    snprintf(name, sizeof(name), "trace.%d", rank);
    trace = fopen(name, "w");
    if (!trace)
        abort();
    return result;
}

int MPI_Finalize(void)
{
    long start = now_ns();

    note_blocking("finalize", MPI_COMM_WORLD, 0, 0, NULL, start, start);
    return PMPI_Finalize() | fclose(trace);
}

#define BLOCKING(name, role, peer, tag, params, args)                          \
    int MPI_##name params                                                      \
    {                                                                          \
        long start = block();                                                  \
        int result = PMPI_##name args;                                         \
                                                                               \
        note_blocking(role, comm, peer, tag, NULL, start, now_ns());           \
        return result;                                                         \
    }

BLOCKING(Send, "send", to, tag,
         (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm comm),
         (b, n, t, to, tag, comm))
BLOCKING(Ssend, "send", to, tag,
         (const void *b, int n, MPI_Datatype t, int to, int tag, MPI_Comm comm),
         (b, n, t, to, tag, comm))
BLOCKING(Barrier, "all", 0, 0, (MPI_Comm comm), (comm))
BLOCKING(Allreduce, "all", 0, 0,
         (const void *b, void *r, int n, MPI_Datatype t, MPI_Op op,
          MPI_Comm comm),
         (b, r, n, t, op, comm))
BLOCKING(Bcast, "from", root, 0,
         (void *b, int n, MPI_Datatype t, int root, MPI_Comm comm),
         (b, n, t, root, comm))
BLOCKING(Reduce, "to", root, 0,
         (const void *b, void *r, int n, MPI_Datatype t, MPI_Op op, int root,
          MPI_Comm comm),
         (b, r, n, t, op, root, comm))

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int source, int tag,
             MPI_Comm comm, MPI_Status *status)
{
    MPI_Status own;
    long start = block();
    int result = PMPI_Recv(buffer, count, type, source, tag, comm, &own);

    note_blocking("receive", comm, source, tag, &own, start, now_ns());
    if (status != MPI_STATUS_IGNORE)
        *status = own;
    return result;
}

int MPI_Sendrecv(const void *out, int out_count, MPI_Datatype out_type,
                 int dest, int out_tag, void *in, int count, MPI_Datatype type,
                 int source, int tag, MPI_Comm comm, MPI_Status *status)
{
    MPI_Status own;
    long start = block();
    int result = PMPI_Sendrecv(out, out_count, out_type, dest, out_tag, in,
                               count, type, source, tag, comm, &own);
    long end = now_ns();

    note_blocking("send", comm, dest, out_tag, NULL, start, end);
    note_blocking("receive", comm, source, tag, &own, start, end);
    if (status != MPI_STATUS_IGNORE)
        *status = own;
    return result;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int dest,
              int tag, MPI_Comm comm, MPI_Request *request)
{
    long start = now_ns();
    int result = PMPI_Isend(buffer, count, type, dest, tag, comm, request);

    post("send", comm, dest, tag, *request, start);
    return result;
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int source, int tag,
              MPI_Comm comm, MPI_Request *request)
{
    long start = now_ns();
    int result = PMPI_Irecv(buffer, count, type, source, tag, comm, request);

    post("receive", comm, source, tag, *request, start);
    return result;
}

int MPI_Wait(MPI_Request *request, MPI_Status *status)
{
    MPI_Request handle = *request;
    MPI_Status own;
    long start = block();
    int result = PMPI_Wait(request, &own);

    complete(handle, &own, start, now_ns());
    if (status != MPI_STATUS_IGNORE)
        *status = own;
    return result;
}

int MPI_Waitall(int count, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Request handles[MOST_PENDING];
    MPI_Status own[MOST_PENDING];
    long start = block();
    long end;
    int result;

    for (int i = 0; i < count; i++)
        handles[i] = requests[i];
    result = PMPI_Waitall(count, requests, own);
    end = now_ns();
    for (int i = 0; i < count; i++) {
        complete(handles[i], &own[i], start, end);
        if (statuses != MPI_STATUSES_IGNORE)
            statuses[i] = own[i];
    }
    return result;
}
