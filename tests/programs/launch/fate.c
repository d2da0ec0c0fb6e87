/* fate.c - an MPI job that runs for a while, and then ends as it is told.
 *
 *   fate finish|segv|abort|exit|deadlock|forever SECONDS
 *
 * Rank 1 is the one that misbehaves. Each rank reports any SIGUSR1, and rank 0
 * says when the time is up.
 */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void note_signal(int number)
{
    static const char line[] = "got USR1\n";

    if (write(STDOUT_FILENO, line, sizeof(line) - 1) < 0)
        _exit(number);
}

__attribute__((noinline)) static void meet_fate(const char *fate)
{
    static int *volatile nowhere;

    if (strcmp(fate, "segv") == 0)
        *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
    if (strcmp(fate, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 7);
    if (strcmp(fate, "exit") == 0)
        exit(3);
    while (strcmp(fate, "deadlock") == 0)
        pause();
}

/* Sleeps between polls, so that many ranks fit on few cores. */
static void meet_others(MPI_Comm others)
{
    MPI_Request request;
    int done = 0;

    MPI_Ibarrier(others, &request);
    for (MPI_Test(&request, &done, MPI_STATUS_IGNORE); !done;
         MPI_Test(&request, &done, MPI_STATUS_IGNORE))
        usleep(2000);
}

/* Under 'srun --mpi=none' each rank is an MPI job of its own. */
static int find_rank(void)
{
    const char *task = getenv("SLURM_PROCID");
    int rank;
    int size;

    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    return size == 1 && task ? atoi(task) : rank;
}

int main(int argc, char **argv)
{
    MPI_Comm others = MPI_COMM_WORLD;
    int rank;

    if (argc != 3)
        return 2;
    signal(SIGUSR1, note_signal);
    MPI_Init(&argc, &argv);
    rank = find_rank();
#ifdef MPICH
    /* MPICH 4 often hangs in MPI_Finalize once it has sent anything over TCP.
     */
    if (strcmp(argv[1], "finish") == 0)
        others = MPI_COMM_SELF;
#endif
    for (int step = 0; step < atof(argv[2]) * 20; step++) {
        usleep(50000);
        meet_others(others);
    }
    if (rank == 0) {
        puts("ready");
        fflush(stdout);
    }
    while (strcmp(argv[1], "forever") == 0) {
        usleep(50000);
        meet_others(others);
    }
    if (rank == 1)
        meet_fate(argv[1]);
    meet_others(others);
    MPI_Finalize();
    return 0;
}
