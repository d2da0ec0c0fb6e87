/* control.c - the less usual ways to use MPI, on two ranks.
 *
 *     control threads|pause|escape|handle|abort|mismatch|deadlock|truncation
 *     control many CALLS
 */
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "quiet.h"

#define WORLD MPI_COMM_WORLD
#define THREADS 4
#define ROUNDS 200

static int rank;
static long count;

static void *exchange(void *thread)
{
    int tag = (int)(long)thread;

    for (int i = 0; i < ROUNDS; i++) {
        MPI_Request requests[2];
        int in = -1;

        MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, tag, WORLD, &requests[0]);
        MPI_Isend(&i, 1, MPI_INT, 1 - rank, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (in != i)
            abort();
    }
    return NULL;
}

/* All of rank 0's threads wait at once for rank 1 to start. */
static void threads(void)
{
    pthread_t all[THREADS];

    if (rank == 1)
        usleep(300000);
    for (long i = 0; i < THREADS; i++)
        pthread_create(&all[i], NULL, exchange, (void *)i);
    for (int i = 0; i < THREADS; i++)
        pthread_join(all[i], NULL);
}

static void late_barrier(useconds_t delay_us)
{
    if (rank == 1)
        usleep(delay_us);
    MPI_Barrier(WORLD);
}

static void pause_once(void)
{
    double start;

    MPI_Pcontrol(0);
    late_barrier(300000);
    MPI_Pcontrol(1);
    start = MPI_Wtime();
    late_barrier(100000);
    if (rank == 0)
        printf("%f\n", MPI_Wtime() - start);
}

static jmp_buf way_out;

static void jump(MPI_Comm *comm, int *code, ...)
{
    (void)comm;
    (void)code;
    longjmp(way_out, 1);
}

static void escape(void)
{
    MPI_Errhandler handler;

    MPI_Comm_create_errhandler(jump, &handler);
    MPI_Comm_set_errhandler(WORLD, handler);
    if (!setjmp(way_out))
        MPI_Send(&rank, 1, MPI_INT, 99, 0, WORLD);
    late_barrier(0);
}

/* The second message is too long, which is fatal. */
static void truncation(void)
{
    MPI_Request requests[2];
    int data[2] = {0};
    int in[2];

    for (int i = 0; i < 2; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, 0, i, MPI_COMM_SELF, &requests[i]);
    for (int i = 0; i < 2; i++)
        MPI_Send(data, 1 + i, MPI_INT, 0, i, MPI_COMM_SELF);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
}

static void give_up(void)
{
    if (rank == 1)
        MPI_Abort(WORLD, 42);
    MPI_Barrier(WORLD);
}

/* Rank 1 never reaches the barrier. */
static void mismatch(void)
{
    MPI_Barrier(WORLD);
    if (rank == 1)
        pause();
    MPI_Barrier(WORLD);
}

static void deadlock(void)
{
    MPI_Request request;
    int done = 0;
    int in;

    MPI_Irecv(&in, 1, MPI_INT, 1 - rank, 0, WORLD, &request);
    while (rank == 1 && !done)
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static long resident_kb(void)
{
    FILE *file = fopen("/proc/self/smaps_rollup", "r");
    char line[128];
    long kb = -1;

    while (file && fgets(line, sizeof(line), file))
        if (strncmp(line, "Rss:", 4) == 0)
            kb = strtol(line + 4, NULL, 10);
    if (file)
        fclose(file);
    return kb;
}

/* Ever new tags and communicators. Prints the memory after a hundredth of the
 * calls, and after all.
 */
static void many(void)
{
    MPI_Comm comm;
    MPI_Request requests[2];
    int in;

    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    for (long i = 1; i <= count / 3; i++) {
        int tag = (int)(i % 30000);

        MPI_Irecv(&in, 1, MPI_INT, 0, tag, comm, &requests[0]);
        MPI_Isend(&rank, 1, MPI_INT, 0, tag, comm, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
        if (i % 1000 == 0) {
            MPI_Comm_free(&comm);
            MPI_Comm_dup(MPI_COMM_SELF, &comm);
        }
        if (i == count / 300 || i == count / 3)
            printf("%ld\n", resident_kb());
    }
}

/* As Julia calls MPI: nothing preloaded can come between. */
static int through_handle(void)
{
    Dl_info info;
    void *library;

    dladdr(dlsym(RTLD_NEXT, "PMPI_Comm_rank"), &info);
    library = dlopen(info.dli_fname, RTLD_LAZY);
#define DIRECT(name) ((__typeof__(name) *)dlsym(library, #name))
    DIRECT(MPI_Init)(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    if (rank == 1)
        usleep(500000);
    DIRECT(MPI_Barrier)(WORLD);
    return DIRECT(MPI_Finalize)();
}

static const struct {
    const char *name;
    void (*run)(void);
} modes[] = {
    {"threads", threads}, {"pause", pause_once},      {"escape", escape},
    {"abort", give_up},   {"mismatch", mismatch},     {"deadlock", deadlock},
    {"many", many},       {"truncation", truncation},
};

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    int level =
        strcmp(mode, "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE;

    if (strcmp(mode, "handle") == 0)
        return through_handle();
    count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    MPI_Init_thread(&argc, &argv, level, &level);
    MPI_Comm_rank(WORLD, &rank);
    for (size_t i = 0; i < sizeof(modes) / sizeof(*modes); i++)
        if (strcmp(mode, modes[i].name) == 0)
            modes[i].run();
    return MPI_Finalize();
}
