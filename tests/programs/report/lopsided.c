/* lopsided.c - rank 0 solves for longer than the others, which wait for it.
 *
 * lopsided FIRST_MS OTHERS_MS: the time of each of ten steps. It goes by the
 * clock, so that equal runs are equal on a busy machine too.
 */
#include <mpi.h>
#include <stdlib.h>

#include "common/base/clock.h"

#define STEPS 10

void solve(int64_t duration_ns);
void oddly_named(int64_t duration_ns);

static volatile double sink;

__attribute__((noinline)) void solve(int64_t duration_ns)
{
    for (int64_t end_ns = clock_now_ns() + duration_ns;
         clock_now_ns() < end_ns;)
        for (int i = 0; i < 20000; i++)
            sink += i;
}

/* The tests rename this in the executable. */
__attribute__((noinline)) void oddly_named(int64_t duration_ns)
{
    solve(duration_ns);
    sink = 0;
}

int main(int argc, char **argv)
{
    char sent[1000] = "", received[sizeof(sent)];
    int rank, size;

    if (argc < 3)
        return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    for (int step = 0; step < STEPS; step++) {
        oddly_named(strtol(argv[rank ? 2 : 1], NULL, 10) * NS_PER_MS);
        MPI_Sendrecv(sent, sizeof(sent), MPI_CHAR, (rank + 1) % size, 0,
                     received, sizeof(received), MPI_CHAR,
                     (rank + size - 1) % size, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
    }
    return MPI_Finalize();
}
