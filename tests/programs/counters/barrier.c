/* barrier.c - rank 0 computes for 0.3 s while the others wait for it. */
#include <mpi.h>
#include <stdio.h>

__attribute__((noinline)) static void spin(void)
{
    double until = MPI_Wtime() + 0.3;

    while (MPI_Wtime() < until)
        for (volatile int i = 0; i < 200000; i++)
            continue;
}

int main(int argc, char **argv)
{
    int rounds = argc > 1 ? 100 : 1; /* with an argument: for long */
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc > 1 && rank == 0) {
        puts("started");
        fflush(stdout);
    }
    while (rounds-- > 0) {
        if (rank == 0)
            spin();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
