/* planted.c - MPI jobs with a planted delay, which measure their true wait.
 *
 *     planted SCENARIO [STEPS [MICROSECONDS]]
 *
 * Every rank spends MICROSECONDS per step in common_work(). The culprit, which
 * is rank 1 unless it rotates, spends twice that in extra_work() as well. With
 * more ranks than cores, work is sleep. Ranks note their arrivals in a shared
 * file, so after each call a rank knows how long its partners kept it waiting.
 * Each prints one line of JSON.
 */
#include <fcntl.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MOST_RANKS 64
#define REMEMBERED 4096 /* no rank is ever this many meetings ahead */
#define CULPRIT 1
#define EVERYONE (~UINT64_C(0))
#define ONLY(rank) (UINT64_C(1) << (rank))
#define BULK_BYTES (4 << 20)

#include "quiet.h"

#ifdef __clang__
#define NAMED __attribute__((noinline))
#else
#define NAMED __attribute__((noipa))
#endif

static int rank;
static int size;
static int steps;
static int64_t unit_ns;
static int work_is_sleep;
static volatile int64_t (*arrivals)[REMEMBERED];
static int meeting;
static int64_t wait_ns;
static int64_t mpi_ns;
static int value;
static int values[MOST_RANKS];
static char bulk_out[BULK_BYTES];
static char bulk_in[BULK_BYTES];

/* The wall clock is the one that the test cluster's nodes share. */
static int64_t now_ns(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* A macro, so that the time is spent in the function that uses it. */
#define SPEND(ns, asleep)                                                      \
    do {                                                                       \
        struct timespec span = {(ns) / 1000000000, (ns) % 1000000000};         \
        int64_t until = now_ns() + (ns);                                       \
                                                                               \
        if (asleep)                                                            \
            nanosleep(&span, NULL);                                            \
        while (now_ns() < until)                                               \
            for (volatile int i = 0; i < 200; i++)                             \
                continue;                                                      \
    } while (0)

static NAMED void common_work(void)
{
    SPEND(unit_ns, work_is_sleep);
}

static NAMED void extra_work(int64_t ns)
{
    SPEND(ns, work_is_sleep);
}

static NAMED void nap(int64_t ns)
{
    SPEND(ns, 1);
}

static void work(int culprit)
{
    common_work();
    if (rank == culprit)
        extra_work(2 * unit_ns);
}

/* Every rank arrives at every meeting, just before it posts its part. */
static int64_t arrive(void)
{
    return arrivals[rank][++meeting % REMEMBERED] = now_ns();
}

/* The calls since 'start' could not end before these ranks had arrived. */
static void leave(int64_t start, uint64_t awaited)
{
    int64_t end = now_ns();
    int64_t last = start;

    for (int other = 0; other < size; other++)
        if (awaited & ONLY(other) &&
            arrivals[other][meeting % REMEMBERED] > last)
            last = arrivals[other][meeting % REMEMBERED];
    wait_ns += (last < end ? last : end) - start;
    mpi_ns += end - start;
}

static int left(void)
{
    return (rank + size - 1) % size;
}

static int right(void)
{
    return (rank + 1) % size;
}

static NAMED void meet(void)
{
    int64_t start = arrive();

    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
    leave(start, EVERYONE);
}

static void balanced(int step)
{
    (void)step;
    common_work();
    meet();
}

static void slow(int step)
{
    (void)step;
    work(CULPRIT);
    meet();
}

static void rotating(int step)
{
    work(step % size);
    meet();
}

/* No work at all, but for one stall of MICROSECONDS. */
static void stall(int step)
{
    if (rank == CULPRIT && step == steps / 2)
        extra_work(unit_ns);
    meet();
}

static void sleeper(int step)
{
    (void)step;
    common_work();
    if (rank == CULPRIT)
        nap(2 * unit_ns);
    meet();
}

/* A token goes round from the culprit: each waits for one that waited. */
static void chain(int step)
{
    int64_t start;

    (void)step;
    work(CULPRIT);
    if (rank == CULPRIT) {
        start = arrive();
    } else {
        start = now_ns();
        MPI_Recv(&value, 1, MPI_INT, left(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
        arrive();
        leave(start, ONLY(left()));
        start = now_ns();
    }
    if (right() != CULPRIT)
        MPI_Send(&value, 1, MPI_INT, right(), 0, MPI_COMM_WORLD);
    leave(start, 0);
    meet();
}

enum completion {
    BY_TEST,
    BY_TESTALL,
    BY_WAITALL
};

static void exchange_with_all(int tag, enum completion how)
{
    MPI_Request requests[2 * MOST_RANKS];
    int count = 0;
    int done = 0;
    int64_t start;

    for (int other = 0; other < size; other++)
        if (other != rank)
            MPI_Irecv(&values[other], 1, MPI_INT, other, tag, MPI_COMM_WORLD,
                      &requests[count++]);
    arrive();
    for (int other = 0; other < size; other++)
        if (other != rank)
            MPI_Isend(&value, 1, MPI_INT, other, tag, MPI_COMM_WORLD,
                      &requests[count++]);
    start = now_ns();
    if (how == BY_WAITALL)
        MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
    while (how == BY_TESTALL && !done)
        MPI_Testall(count, requests, &done, MPI_STATUSES_IGNORE);
    for (int i = 0; how == BY_TEST && i < count; i += done)
        MPI_Test(&requests[i], &done, MPI_STATUS_IGNORE);
    leave(start, EVERYONE);
}

static void neighbours(int step)
{
    (void)step;
    work(CULPRIT);
    exchange_with_all(0, BY_WAITALL);
}

static void tags(int step)
{
    work(CULPRIT);
    exchange_with_all(step % 30000, BY_WAITALL);
}

static void polling(int step)
{
    (void)step;
    work(CULPRIT);
    exchange_with_all(0, BY_TEST);
}

static void testall(int step)
{
    (void)step;
    work(CULPRIT);
    exchange_with_all(0, BY_TESTALL);
}

/* Rank 0 collects from all the others, in whatever order they come. */
static void collect(int probing)
{
    int64_t start;

    work(CULPRIT);
    start = arrive();
    if (rank != 0) {
        MPI_Send(&value, 1, MPI_INT, 0, rank, MPI_COMM_WORLD);
        leave(start, 0);
    }
    for (int i = 1; rank == 0 && i < size; i++) {
        MPI_Status status = {.MPI_SOURCE = MPI_ANY_SOURCE};
        int found = !probing;

        start = now_ns();
        while (!found)
            MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found,
                       &status);
        MPI_Recv(&value, 1, MPI_INT, status.MPI_SOURCE, MPI_ANY_TAG,
                 MPI_COMM_WORLD, &status);
        leave(start, ONLY(status.MPI_SOURCE));
    }
    meet();
}

static void anysource(int step)
{
    (void)step;
    collect(0);
}

static void probing(int step)
{
    (void)step;
    collect(1);
}

/* Large messages, and nobody late. */
static void bulk(int step)
{
    int64_t start = arrive();

    (void)step;
    MPI_Sendrecv(bulk_out, BULK_BYTES, MPI_CHAR, right(), 0, bulk_in,
                 BULK_BYTES, MPI_CHAR, left(), 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    leave(start, ONLY(left()) | ONLY(right()));
}

/* The culprit posts its receive early, and comes to serve it late. */
static void receiver(int step)
{
    MPI_Request request = MPI_REQUEST_NULL;
    int64_t start;

    (void)step;
    if (rank == CULPRIT)
        MPI_Irecv(bulk_in, 1 << 16, MPI_CHAR, 0, 0, MPI_COMM_WORLD, &request);
    work(CULPRIT);
    start = arrive();
    if (rank == 0)
        MPI_Ssend(bulk_out, 1 << 16, MPI_CHAR, CULPRIT, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    leave(start, rank <= CULPRIT ? ONLY(0) | ONLY(CULPRIT) : 0);
    meet();
}

static void persistent(int step)
{
    static MPI_Request requests[2];
    int64_t start;

    if (step == 0) {
        MPI_Recv_init(values, 1, MPI_INT, left(), 0, MPI_COMM_WORLD,
                      &requests[0]);
        MPI_Send_init(&value, 1, MPI_INT, right(), 0, MPI_COMM_WORLD,
                      &requests[1]);
    }
    work(CULPRIT);
    start = arrive();
    MPI_Startall(2, requests);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    leave(start, ONLY(left()));
    for (int i = 0; step == steps - 1 && i < 2; i++)
        MPI_Request_free(&requests[i]);
}

static void broadcast(int step)
{
    int64_t start;

    (void)step;
    work(CULPRIT);
    start = arrive();
    MPI_Bcast(&value, 1, MPI_INT, CULPRIT, MPI_COMM_WORLD);
    leave(start, ONLY(CULPRIT));
    meet();
}

static void reduce(int step)
{
    int64_t start;

    (void)step;
    work(CULPRIT);
    start = arrive();
    MPI_Reduce(&value, values, 1, MPI_INT, MPI_MAX, 0, MPI_COMM_WORLD);
    leave(start, rank == 0 ? EVERYONE : 0);
    meet();
}

/* A non-blocking barrier between the even and the odd ranks. */
static void intercomm(int step)
{
    static MPI_Comm half;
    static MPI_Comm both;
    MPI_Request request;
    int64_t start;

    if (step == 0) {
        MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &both);
    }
    work(CULPRIT);
    start = arrive();
    MPI_Ibarrier(both, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    leave(start, UINT64_C(0x5555555555555555) << (1 - rank % 2));
}

/* The others sleep between their polls for the culprit's message. */
static void polite(int step)
{
    int found = rank == CULPRIT;
    int64_t start;

    (void)step;
    work(CULPRIT);
    start = arrive();
    for (int other = 0; rank == CULPRIT && other < size; other++)
        if (other != rank)
            MPI_Send(&value, 1, MPI_INT, other, 0, MPI_COMM_WORLD);
    while (!found) {
        MPI_Iprobe(CULPRIT, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        if (!found)
            usleep(100);
    }
    if (rank != CULPRIT)
        MPI_Recv(&value, 1, MPI_INT, CULPRIT, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
    leave(start, ONLY(CULPRIT));
    meet();
}

/* Polls between stretches of real work, which are no wait. */
static void overlap(int step)
{
    int found;

    (void)step;
    for (int i = 0; i < 10; i++) {
        int64_t start = now_ns();

        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found,
                   MPI_STATUS_IGNORE);
        leave(start, 0);
        common_work();
    }
    meet();
}

static void fence(int step)
{
    static MPI_Win window;
    int64_t start;

    if (step == 0)
        MPI_Win_allocate(16, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &(void *){NULL},
                         &window);
    work(CULPRIT);
    start = arrive();
    MPI_Win_fence(0, window);
    leave(start, EVERYONE);
    if (step == steps - 1)
        MPI_Win_free(&window);
}

#define SCENARIO(function)                                                     \
    {                                                                          \
#function, function                                                    \
    }

static const struct {
    const char *name;
    void (*step)(int step);
} scenarios[] = {
    SCENARIO(balanced),   SCENARIO(slow),      SCENARIO(rotating),
    SCENARIO(stall),      SCENARIO(sleeper),   SCENARIO(chain),
    SCENARIO(neighbours), SCENARIO(tags),      SCENARIO(polling),
    SCENARIO(testall),    SCENARIO(anysource), SCENARIO(probing),
    SCENARIO(bulk),       SCENARIO(receiver),  SCENARIO(persistent),
    SCENARIO(broadcast),  SCENARIO(reduce),    SCENARIO(intercomm),
    SCENARIO(polite),     SCENARIO(overlap),   SCENARIO(fence),
};

static int map_arrivals(void)
{
    size_t bytes = MOST_RANKS * sizeof(*arrivals);
    int fd = open("planted.arrivals", O_RDWR | O_CREAT, 0666);

    if (fd < 0 || ftruncate(fd, (off_t)bytes) < 0)
        return -1;
    arrivals = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return arrivals == MAP_FAILED ? -1 : 0;
}

int main(int argc, char **argv)
{
    void (*step)(int) = NULL;
    int64_t start;

    for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios);
         i++)
        if (strcmp(argv[1], scenarios[i].name) == 0)
            step = scenarios[i].step;
    if (!step || map_arrivals() < 0) {
        fputs("usage: planted SCENARIO [STEPS [MICROSECONDS]], in a writable "
              "directory\n",
              stderr);
        return 2;
    }
    steps = argc > 2 ? (int)strtol(argv[2], NULL, 10) : 500;
    unit_ns = 1000 * (argc > 3 ? strtol(argv[3], NULL, 10) : 500);

    MPI_Init(&argc, &argv);
    start = now_ns();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size < 2 || size > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 2);
    work_is_sleep = size > sysconf(_SC_NPROCESSORS_ONLN);
    meet();
    for (int i = 0; i < steps; i++)
        step(i);
    meet();
    printf(
        "{\"rank\": %d, \"run_s\": %.6f, \"mpi_s\": %.6f, \"wait_s\": %.6f}\n",
        rank, (double)(now_ns() - start) / 1e9, (double)mpi_ns / 1e9,
        (double)wait_ns / 1e9);
    return MPI_Finalize();
}
