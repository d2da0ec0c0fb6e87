/* idle.c - an MPI job that reduces in a loop for argv[1] seconds, if given. */
#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    double end_s = argc > 1 ? strtod(argv[1], NULL) : 0;
    int going = argc > 1;

    MPI_Init(&argc, &argv);
    end_s += MPI_Wtime();
    while (going) {
        going = MPI_Wtime() < end_s;
        MPI_Allreduce(MPI_IN_PLACE, &going, 1, MPI_INT, MPI_LAND,
                      MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
