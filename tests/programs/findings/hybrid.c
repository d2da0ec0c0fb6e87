/* hybrid.c - two OpenMP threads that idle for the reason named. */
#include <mpi.h>
#include <omp.h>
#include <string.h>

#include "work.h"

static NOINLINE void serial_part(void)
{
    WORK_US(15000);
}

/* With equal bodies, the compiler would fold the two into one. */
static NOINLINE void uneven_part(void)
{
    WORK_US(16000);
}

static NOINLINE void even_part(void)
{
    WORK_US(5000);
}

int main(int argc, char **argv)
{
    const char *how = argc > 1 ? argv[1] : "";
    int provided;

    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    for (int step = 0; step < 40; step++) {
#pragma omp parallel num_threads(2)
        {
            even_part();
            if (strcmp(how, "uneven") == 0 && omp_get_thread_num() == 1)
                uneven_part();
        }
        if (strcmp(how, "serial") == 0)
            serial_part();
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
