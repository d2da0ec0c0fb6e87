/* hush.c - keeping error handlers quiet while requests are watched. */
#include "plugins/mpi/abi/hush.h"

#ifdef OPEN_MPI
#define STATUS_CALLS_HANDLER false
#else
#define STATUS_CALLS_HANDLER true
#endif

static bool add(struct hush *hush, MPI_Comm comm)
{
    for (int i = 0; i < hush->count; i++)
        if (hush->comms[i] == comm)
            return true;
    if (hush->count == HUSH_COMMS ||
        library.Comm_get_errhandler(comm, &hush->handlers[hush->count]))
        return false;
    hush->comms[hush->count++] = comm;
    return library.Comm_set_errhandler(comm, library.errors_return) ==
           MPI_SUCCESS;
}

/* Which of the three handlers is called depends on MPI's version. Another
 * thread's errors must not be hushed.
 */
bool hush_add(struct hush *hush, const struct comm *comm)
{
    if (!STATUS_CALLS_HANDLER)
        return true;
    return !recorder.threaded && !comm->is_freed && add(hush, library.world) &&
           add(hush, library.self) && add(hush, comm->handle);
}

void hush_end(struct hush *hush)
{
    for (int i = 0; i < hush->count; i++) {
        library.Comm_set_errhandler(hush->comms[i], hush->handlers[i]);
        library.Errhandler_free(&hush->handlers[i]);
    }
}
