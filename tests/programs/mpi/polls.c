/* polls.c - a loop of empty polls on one rank, with or without work between.
 *
 *     polls iprobe|test single|multiple POLLS WORK_NS
 *
 * Prints the seconds that the loop took, and those of its work.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/clock.h"

static int64_t work(int64_t length_ns)
{
    int64_t start_ns = clock_now_ns();
    int64_t took_ns = 0;

    while (took_ns < length_ns)
        took_ns = clock_now_ns() - start_ns;
    return took_ns;
}

static void run_loop(int probing, long polls, int64_t work_ns)
{
    int64_t start_ns = clock_now_ns();
    int64_t worked_ns = 0;
    MPI_Request request;
    int found = 0;
    int in;

    MPI_Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
    for (long i = 0; i < polls; i++) {
        if (probing)
            MPI_Iprobe(0, 1, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        else
            MPI_Test(&request, &found, MPI_STATUS_IGNORE);
        if (work_ns > 0)
            worked_ns += work(work_ns);
    }
    MPI_Send(&found, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    printf("%f %f\n", (double)(clock_now_ns() - start_ns) / 1e9,
           (double)worked_ns / 1e9);
}

int main(int argc, char **argv)
{
    int level;

    if (argc != 5)
        return 2;
    level = strcmp(argv[2], "single") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE;
    MPI_Init_thread(&argc, &argv, level, &level);
    run_loop(strcmp(argv[1], "iprobe") == 0, strtol(argv[3], NULL, 10),
             strtol(argv[4], NULL, 10));
    return MPI_Finalize();
}
