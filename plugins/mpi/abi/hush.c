/* hush.c - keeping error handlers quiet while requests are watched. */
#include "plugins/mpi/abi/hush.h"

#ifdef OPEN_MPI
#define STATUS_CALLS_HANDLER false
#else
#define STATUS_CALLS_HANDLER true
#endif

static bool has_handler(MPI_Comm comm, MPI_Errhandler wanted)
{
    MPI_Errhandler handler;
    bool same;

    if (library.Comm_get_errhandler(comm, &handler) != MPI_SUCCESS)
        return false;
    same = handler == wanted;
    library.Errhandler_free(&handler);
    return same;
}

/* Another thread's errors must not be hushed. */
static bool add(struct hush *hush, MPI_Comm comm)
{
    for (int i = 0; i < hush->count; i++)
        if (hush->comms[i] == comm)
            return true;
    if (has_handler(comm, library.errors_return))
        return true;
    if (recorder.threaded || hush->count == HUSH_COMMS ||
        library.Comm_get_errhandler(comm, &hush->handlers[hush->count]))
        return false;
    hush->comms[hush->count++] = comm;
    return library.Comm_set_errhandler(comm, library.errors_return) ==
           MPI_SUCCESS;
}

/* A communicator whose handler was never set reads as fatal, but passes its
 * errors on to MPI_COMM_WORLD's, and setting one would end that for good.
 */
static bool add_unless_fatal(struct hush *hush, MPI_Comm comm)
{
    return has_handler(comm, library.errors_fatal) || add(hush, comm);
}

/* Which of the three handlers is called depends on MPI's version. */
bool hush_add(struct hush *hush, const struct comm *comm)
{
    if (!STATUS_CALLS_HANDLER || library.is_complete || comm == hush->latest)
        return true;
    if (!hush->latest &&
        !(add(hush, library.world) && add_unless_fatal(hush, library.self)))
        return false;
    hush->latest = comm;
    return !comm->is_freed && add_unless_fatal(hush, comm->handle);
}

void hush_end(struct hush *hush)
{
    for (int i = 0; i < hush->count; i++) {
        library.Comm_set_errhandler(hush->comms[i], hush->handlers[i]);
        library.Errhandler_free(&hush->handlers[i]);
    }
}
