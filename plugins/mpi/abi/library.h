/* library.h - the MPI library's functions and handles that the plugin uses.
 *
 * The plugin does not link the library, whose name differs between MPIs of one
 * ABI and which may be outside the global scope. None of these functions
 * communicates.
 */
#ifndef HPCPROF_MPI_LIBRARY_H
#define HPCPROF_MPI_LIBRARY_H

#include <mpi.h>

#include "plugins/mpi/plugin.h"

#define LIBRARY_FUNCTIONS(X)                                                   \
    X(Cartdim_get)                                                             \
    X(Comm_get_errhandler)                                                     \
    X(Comm_group)                                                              \
    X(Comm_rank)                                                               \
    X(Comm_remote_group)                                                       \
    X(Comm_remote_size)                                                        \
    X(Comm_set_errhandler)                                                     \
    X(Comm_size)                                                               \
    X(Comm_test_inter)                                                         \
    X(Dist_graph_neighbors_count)                                              \
    X(Errhandler_free)                                                         \
    X(Graph_neighbors_count)                                                   \
    X(Group_free)                                                              \
    X(Group_translate_ranks)                                                   \
    X(Isend)                                                                   \
    X(Query_thread)                                                            \
    X(Request_get_status)                                                      \
    X(Test_cancelled)                                                          \
    X(Topo_test)                                                               \
    X(Type_size_x)                                                             \
    X(Wait)

struct library {
#define X(name) __typeof__(PMPI_##name) *(name);
    LIBRARY_FUNCTIONS(X)
#undef X
    MPI_Comm world;
    MPI_Comm self;
    MPI_Comm null_comm;
    MPI_Request null_request;
    /* What MPI returns for every send that completes at once, if it has one
     * such handle; else the null request.
     */
    MPI_Request instant_send;
    MPI_Op no_op;
    MPI_Errhandler errors_return;
    MPI_Errhandler errors_fatal;
    /* Newer MPICHs can look at a request without raising its error. */
    int (*is_complete)(MPI_Request request); /* else NULL */
    int (*progress)(int stream);
    bool has_other_tool;
};

extern struct library library __attribute__((visibility("hidden")));

bool library_is_ours(const struct mpi_host *host);

/* False if a function is missing. */
bool library_open(const struct mpi_host *host);

/* True for the commonest predefined types, and for no derived one. */
bool library_is_predefined(MPI_Datatype type);

/* Handles are integers in some MPIs and pointers in others. */
#define HANDLE_BUCKET(handle, bits)                                            \
    ((uint64_t)(uintptr_t)(handle)*UINT64_C(0x9e3779b97f4a7c15) >>             \
     (64 - (bits)))

#endif
