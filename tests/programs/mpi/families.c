/* families.c - every family of MPI calls on two ranks, with checked results.
 *
 * It ends with a late message. That is judged only if the two ranks still
 * number their messages alike after wildcards, errors and cancellations.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "quiet.h"

#define WORLD MPI_COMM_WORLD
#define CHECK(condition)                                                       \
    ((condition)                                                               \
         ? (void)0                                                             \
         : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

static int rank;
static int other;

static void messages(void)
{
    int out[3] = {rank, 1, 2};
    int in[3];
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Status status;
    int index;
    int done = 0;

    MPI_Send(out, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(in, 3, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL);

    MPI_Irecv(in, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &requests[0]);
    MPI_Issend(out, 3, MPI_INT, other, 0, WORLD, &requests[1]);
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    while (!done)
        MPI_Testsome(2, requests, &done, &index, MPI_STATUSES_IGNORE);
    CHECK(in[0] == other);

    MPI_Isend(out, 2, MPI_INT, other, 0, WORLD, &requests[0]);
    MPI_Request_free(&requests[0]);
    MPI_Probe(MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Mprobe(other, 0, WORLD, &message, &status);
    MPI_Mrecv(in, 2, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK(status.MPI_SOURCE == other);

    MPI_Sendrecv_replace(out, 1, MPI_INT, other, 0, MPI_ANY_SOURCE, 0, WORLD,
                         MPI_STATUS_IGNORE);
    CHECK(out[0] == other);
    MPI_Barrier(WORLD);

    MPI_Irecv(in, 1, MPI_INT, other, 0, WORLD, &requests[0]);
    MPI_Cancel(&requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(WORLD);
}

static int handled;

static void count_error(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
    handled++;
}

/* Prints what MPI makes of errors, for comparison with a bare run. */
static void errors(void)
{
    int out[2] = {0};
    int in[2];
    MPI_Request requests[2];
    MPI_Status statuses[2] = {0};
    MPI_Errhandler handler;
    int classes[3];

    MPI_Comm_create_errhandler(count_error, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    MPI_Irecv(&in[0], 1, MPI_INT, other, 0, WORLD, &requests[0]);
    MPI_Irecv(&in[1], 1, MPI_INT, other, 0, WORLD, &requests[1]);
    MPI_Ssend(out, 1, MPI_INT, other, 0, WORLD);
    MPI_Ssend(out, 2, MPI_INT, other, 0, WORLD);
    MPI_Error_class(MPI_Waitall(2, requests, statuses), &classes[0]);
    MPI_Error_class(statuses[0].MPI_ERROR, &classes[1]);
    MPI_Error_class(statuses[1].MPI_ERROR, &classes[2]);
    CHECK(classes[2] == MPI_ERR_TRUNCATE);
    if (rank == 0)
        printf("errors %d %d %d, handled %d\n", classes[0], classes[1],
               classes[2], handled);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Errhandler_free(&handler);
}

static void collectives(void)
{
    int counts[2] = {1, 2};
    int places[2] = {0, 1};
    int data[4] = {rank + 1, rank + 1, rank + 1, rank + 1};
    int in[4];
    MPI_Datatype pair;
    MPI_Request request;

    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Alltoall(data, 1, pair, in, 1, pair, WORLD);
    CHECK(in[0] == 1 && in[3] == 2);
    MPI_Type_free(&pair);
    MPI_Type_contiguous(3, MPI_INT, &pair); /* perhaps the same handle */
    MPI_Type_commit(&pair);
    MPI_Bcast(in, 1, pair, 1, WORLD);
    MPI_Type_free(&pair);

    /* Arguments that matter only at the root are invalid elsewhere. */
    MPI_Scatterv(data, rank ? NULL : counts, rank ? NULL : places,
                 rank ? MPI_DATATYPE_NULL : MPI_INT, in, rank + 1, MPI_INT, 0,
                 WORLD);
    MPI_Gather(rank ? (void *)data : MPI_IN_PLACE, 1,
               rank ? MPI_INT : MPI_DATATYPE_NULL, in, 1, MPI_INT, 0, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, data, counts, places,
                   MPI_INT, WORLD);
    CHECK(data[0] == 1 && data[2] == 2);
    MPI_Iallreduce(&rank, in, 1, MPI_INT, MPI_SUM, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(in[0] == 1);
#if MPI_VERSION >= 4
    MPI_Allreduce_init_c(&rank, in, 1, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL,
                         &request);
    for (int i = 0; i < 2; i++) {
        MPI_Start(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
#endif
}

static void communicators(void)
{
    MPI_Comm reversed;
    MPI_Comm copy;
    MPI_Comm ring;
    MPI_Request requests[2];
    int in[2];

    MPI_Comm_split(WORLD, 0, other, &reversed);
    MPI_Comm_idup(reversed, &copy, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Irecv(in, 1, MPI_INT, MPI_ANY_SOURCE, 0, copy, &requests[0]);
    MPI_Isend(&rank, 1, MPI_INT, rank, 0, copy, &requests[1]);
    MPI_Comm_free(&copy);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    CHECK(in[0] == other);
    MPI_Comm_free(&reversed);

    MPI_Cart_create(WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(&rank, 1, MPI_INT, in, 1, MPI_INT, ring);
    CHECK(in[0] == other && in[1] == other);
    MPI_Comm_free(&ring);
}

static void windows_and_files(void)
{
    MPI_Win window;
    MPI_File file;
    int *cell;
    int in = -1;

    MPI_Win_allocate(16, sizeof(int), MPI_INFO_NULL, WORLD, &cell, &window);
    MPI_Win_fence(0, window);
    MPI_Put(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, window);
    MPI_Win_fence(0, window);
    CHECK(*cell == other);
    MPI_Win_free(&window);

    MPI_File_open(WORLD, "families.data", MPI_MODE_CREATE | MPI_MODE_RDWR,
                  MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, rank * sizeof(int), &rank, 1, MPI_INT,
                          MPI_STATUS_IGNORE);
    MPI_File_read_at(file, rank * sizeof(int), &in, 1, MPI_INT,
                     MPI_STATUS_IGNORE);
    CHECK(in == rank);
    MPI_File_close(&file);
}

static __attribute__((noinline)) void late_message(void)
{
    int value = 0;

    MPI_Barrier(WORLD);
    if (rank == 1) {
        usleep(100000);
        MPI_Send(&value, 1, MPI_INT, 0, 0, WORLD);
    } else {
        MPI_Recv(&value, 1, MPI_INT, 1, 0, WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(WORLD);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    messages();
    errors();
    collectives();
    communicators();
    windows_and_files();
    late_message();
    return MPI_Finalize();
}
