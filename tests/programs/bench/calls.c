/* calls.c - what a preloaded tool adds to an MPI call, in nanoseconds.
 *
 * Short batches through the tool alternate with batches that go straight
 * to Open MPI's library. The least of each is free of the machine's noise.
 */
#include <dlfcn.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>

#include "common/base/clock.h"

#define BATCHES 600
#define CALLS 500

#define KEEP_LEAST(least_ns, call)                                             \
    do {                                                                       \
        int64_t start_ns = clock_now_ns();                                     \
                                                                               \
        for (int i = 0; i < CALLS; i++)                                        \
            (call);                                                            \
        (least_ns) =                                                           \
            fmin(least_ns, (double)(clock_now_ns() - start_ns) / CALLS);       \
    } while (0)

#define MESSAGE                                                                \
    &sent, 1, MPI_INT, 0, 0, &received, 1, MPI_INT, 0, 0, MPI_COMM_WORLD,      \
        MPI_STATUS_IGNORE
#define POLL 0, 0, MPI_COMM_WORLD, &received, MPI_STATUS_IGNORE

int main(int argc, char **argv)
{
    double ns[5] = {INFINITY, INFINITY, INFINITY, INFINITY, INFINITY};
    int sent = 0;
    int received;
    void *library = dlopen("libmpi.so.40", RTLD_NOW);
    __typeof__(MPI_Sendrecv) *bare_sendrecv = dlsym(library, "PMPI_Sendrecv");
    __typeof__(MPI_Iprobe) *bare_iprobe = dlsym(library, "PMPI_Iprobe");

    if (!library || !bare_sendrecv || !bare_iprobe)
        return 1;
    MPI_Init(&argc, &argv);
    for (int batch = 0; batch < BATCHES; batch++) {
        KEEP_LEAST(ns[0], MPI_Sendrecv(MESSAGE));
        KEEP_LEAST(ns[1], bare_sendrecv(MESSAGE));
        KEEP_LEAST(ns[2], MPI_Iprobe(POLL));
        KEEP_LEAST(ns[3], bare_iprobe(POLL));
        KEEP_LEAST(ns[4], clock_now_ns());
    }
    printf("{\"call\": %.1f, \"poll\": %.1f, \"clock\": %.1f}\n", ns[0] - ns[1],
           ns[2] - ns[3], ns[4]);
    MPI_Finalize();
    return 0;
}
