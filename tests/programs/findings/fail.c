/* fail.c - an MPI job whose last rank fails, or hangs, in the way named. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

static int *volatile nowhere;
static volatile int deepest = 1 << 30;

static NOINLINE void write_nowhere(void)
{
    *nowhere = 1; /* the crash */
}

static NOINLINE int recurse(int depth)
{
    volatile char ballast[4096];

    ballast[depth % 4096] = 1;
    return depth < deepest ? recurse(depth + 1) + ballast[depth % 4096] : 0;
}

static NOINLINE void give_up(void)
{
    MPI_Abort(MPI_COMM_WORLD, 7); /* the abort */
    exit(1);
}

static NOINLINE void get_killed(void)
{
    WORK_US(300000);
    raise(SIGKILL);
}

static NOINLINE void never_return(void)
{
    for (;;)
        sleep(1);
}

static NOINLINE void receive_first(int peer)
{
    int value;

    MPI_Recv(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Send(&value, 1, MPI_INT, peer, 0, MPI_COMM_WORLD);
}

static void fail(const char *how)
{
    if (strcmp(how, "segv") == 0)
        write_nowhere();
    else if (strcmp(how, "overflow") == 0)
        printf("%d\n", recurse(0));
    else if (strcmp(how, "abort") == 0)
        give_up();
    else if (strcmp(how, "exit") == 0)
        exit(3);
    else if (strcmp(how, "kill") == 0)
        get_killed();
    else if (strcmp(how, "absent") == 0)
        never_return();
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    WORK_US(50000);
    MPI_Barrier(MPI_COMM_WORLD);
    if (strcmp(how, "deadlock") == 0)
        receive_first((rank + 1) % size);
    if (rank == size - 1)
        fail(how);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
    return 0;
}
