/* steps.c - ranks that do the same thing in every step, and then meet. */
#include <fcntl.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "work.h"

#define BLOCK_BYTES (8 << 20)

static char outgoing[BLOCK_BYTES];
static char incoming[BLOCK_BYTES];

static NOINLINE void compute(int microseconds)
{
    WORK_US(microseconds);
}

static NOINLINE void doze(int microseconds)
{
    if (usleep(microseconds) < 0)
        perror("usleep");
}

static NOINLINE void write_log(int rank, int lines)
{
    char name[32];
    int fd;

    snprintf(name, sizeof(name), "log.%d", rank);
    fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    for (int i = 0; i < lines; i++)
        if (write(fd, outgoing, 16) < 0)
            MPI_Abort(MPI_COMM_WORLD, 1);
    close(fd);
}

static NOINLINE void swap_blocks(int rank, int size)
{
    if (MPI_Sendrecv(outgoing, BLOCK_BYTES, MPI_BYTE, (rank + 1) % size, 0,
                     incoming, BLOCK_BYTES, MPI_BYTE, (rank + size - 1) % size,
                     0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS)
        exit(1);
}

int main(int argc, char **argv)
{
    int rank;
    int size;
    int amount;

    if (argc != 4) {
        fputs("usage: steps compute|doze|log|swap STEPS AMOUNT\n", stderr);
        return 2;
    }
    amount = (int)strtol(argv[3], NULL, 10);
    memset(outgoing, 1, sizeof(outgoing));
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (long step = strtol(argv[2], NULL, 10); step > 0; step--) {
        if (strcmp(argv[1], "compute") == 0)
            compute(amount);
        else if (strcmp(argv[1], "doze") == 0)
            doze(amount);
        else if (strcmp(argv[1], "log") == 0)
            write_log(rank, amount);
        else
            swap_blocks(rank, size);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
