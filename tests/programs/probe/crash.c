/* crash.c - crashes in a chosen way, under a chosen handler of its own.
 *
 *   crash segv|call|abort|overflow|thread [raise|exit|return [onstack]]
 *
 * With WITH_MPI, the last rank does, and its own handler calls MPI_Abort.
 */
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#include "tests/programs/probe/planted.h"

static const char *reaction;
static int *volatile nowhere;
static void (*volatile no_function)(void);

static void on_crash(int number)
{
    static const char words[] = "own handler ran\n";

    if (write(STDOUT_FILENO, words, sizeof(words) - 1) < 0 ||
        reaction[0] == 'e')
        _exit(3);
#ifdef WITH_MPI
    MPI_Abort(MPI_COMM_WORLD, 59);
#endif
    signal(number, SIG_DFL);
    if (reaction[1] == 'a')
        raise(number);
}

static FRAME void descend(void)
{
    char bytes[256];

    USE(bytes);
    if (!nowhere)
        descend();
    USE(bytes);
}

static void *descend_in_thread(void *unused)
{
    descend();
    return unused;
}

static FRAME void go_wrong(const char *way)
{
    pthread_t thread;

    if (strcmp(way, "segv") == 0)
        *nowhere = 1; /* the faulting line */
    if (strcmp(way, "call") == 0)
        no_function();
    if (strcmp(way, "abort") == 0)
        abort();
    if (strcmp(way, "overflow") == 0)
        descend();
    CHECK(pthread_create(&thread, NULL, descend_in_thread, NULL) == 0);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    struct sigaction action = {.sa_handler = on_crash};
#ifdef WITH_MPI
    int rank;
    int size;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (rank < size - 1)
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    CHECK(argc > 1);
    reaction = argv[2];
    if (reaction && argc > 3) {
        static char bytes[1 << 16];

        sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof(bytes)}, NULL);
        action.sa_flags = SA_ONSTACK;
    }
    if (reaction) {
        sigaction(SIGSEGV, &action, NULL);
        sigaction(SIGABRT, &action, NULL);
    }
    go_wrong(argv[1]);
    return 0;
}
