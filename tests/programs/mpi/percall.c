/* percall.c - the least time per call, over many short batches, on one rank.
 *
 *     percall [CALLS]
 *
 * Prints nanoseconds as JSON. Calls through the library's handle go round any
 * preloaded tool, so one run times both the bare and the wrapped call.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "quiet.h"

#define BATCH 2000

#define CALLS(X)                                                               \
    X(Sendrecv) X(Allreduce) X(Iprobe) X(Test) X(Irecv) X(Isend) X(Waitall)

struct mpi {
#define X(name) __typeof__(MPI_##name) *(name);
    CALLS(X)
#undef X
};

static int out;
static int in;
static MPI_Request never;

static void sendrecv(const struct mpi *mpi)
{
    mpi->Sendrecv(&out, 1, MPI_INT, 0, 0, &in, 1, MPI_INT, 0, 0, MPI_COMM_SELF,
                  MPI_STATUS_IGNORE);
}

static void allreduce(const struct mpi *mpi)
{
    mpi->Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
}

static void exchange(const struct mpi *mpi)
{
    MPI_Request requests[2];

    mpi->Irecv(&in, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[0]);
    mpi->Isend(&out, 1, MPI_INT, 0, 0, MPI_COMM_SELF, &requests[1]);
    mpi->Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void iprobe(const struct mpi *mpi)
{
    mpi->Iprobe(0, 1, MPI_COMM_SELF, &in, MPI_STATUS_IGNORE);
}

static void test(const struct mpi *mpi)
{
    mpi->Test(&never, &in, MPI_STATUS_IGNORE);
}

static const struct {
    const char *name;
    void (*run)(const struct mpi *mpi);
    int calls;
} cases[] = {
    {"sendrecv", sendrecv, 1}, {"allreduce", allreduce, 1},
    {"exchange", exchange, 3}, {"iprobe", iprobe, 1},
    {"test", test, 1},
};

static double now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void time_batch(void (*run)(const struct mpi *), const struct mpi *mpi,
                       double *least_ns)
{
    double ns = now_ns();

    for (int i = 0; i < BATCH; i++)
        run(mpi);
    ns = (now_ns() - ns) / BATCH;
    if (ns < *least_ns)
        *least_ns = ns;
}

int main(int argc, char **argv)
{
    long calls = argc > 1 ? strtol(argv[1], NULL, 10) : 1000000;
    struct mpi wrapped;
    struct mpi bare;
    Dl_info info;
    void *library;

    MPI_Init(&argc, &argv);
    dladdr(dlsym(RTLD_NEXT, "PMPI_Comm_rank"), &info);
    library = dlopen(info.dli_fname, RTLD_LAZY);
#define X(name)                                                                \
    wrapped.name = MPI_##name;                                                 \
    bare.name = dlsym(library, "PMPI_" #name);
    CALLS(X)
#undef X
    MPI_Irecv(&out, 1, MPI_INT, 0, 2, MPI_COMM_WORLD, &never);
    for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
        double bare_ns = 1e9;
        double wrapped_ns = 1e9;

        for (long done = 0; done < calls; done += BATCH) {
            time_batch(cases[i].run, &bare, &bare_ns);
            time_batch(cases[i].run, &wrapped, &wrapped_ns);
        }
        printf("%s\"%s\": {\"bare\": %.1f, \"added\": %.1f}", i ? ", " : "{",
               cases[i].name, bare_ns / cases[i].calls,
               (wrapped_ns - bare_ns) / cases[i].calls);
    }
    puts("}");
    MPI_Cancel(&never);
    MPI_Wait(&never, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
