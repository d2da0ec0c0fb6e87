/* library.c - recognising the MPI library, and finding what is in it. */
#include "plugins/mpi/abi/library.h"

#include <string.h>

/* Open MPI's handles are the addresses of its variables. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)host->symbol(#global))
#endif

#define COMMON_TYPES                                                           \
    MPI_BYTE, MPI_PACKED, MPI_CHAR, MPI_UNSIGNED_CHAR, MPI_INT, MPI_UNSIGNED,  \
        MPI_LONG, MPI_UNSIGNED_LONG, MPI_LONG_LONG, MPI_INT32_T, MPI_INT64_T,  \
        MPI_UINT64_T, MPI_FLOAT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX,             \
        MPI_INTEGER, MPI_REAL, MPI_DOUBLE_PRECISION, MPI_DOUBLE_COMPLEX

struct library library;

static MPI_Datatype common_types[32];

static bool has_version(const char *file, const char *version)
{
    const char *at = strstr(file, version);

    return at && (at[strlen(version)] == '\0' || at[strlen(version)] == '.');
}

/* Open MPI has kept one ABI since version 3, and the MPICH family another.
 * Translating layers repeat the title of the MPI below, so the file's version
 * must agree too. Any other MPI must be the one that the plugin was built for.
 */
bool library_is_ours(const struct mpi_host *host)
{
    const char *title = host->section->library;

    if (has_version(BUILT_FOR_FILE, ".so.40"))
        return has_version(host->file, ".so.40") &&
               host->symbol("ompi_mpi_comm_world");
#ifdef MPICH_VERSION
    if (has_version(BUILT_FOR_FILE, ".so.12"))
        return has_version(host->file, ".so.12") &&
               (strstr(title, "MPICH") || strstr(title, "MVAPICH") ||
                strstr(title, "Intel(R) MPI"));
#endif
    return strcmp(host->file, BUILT_FOR_FILE) == 0 &&
           strncmp(title, BUILT_FOR_TITLE, strlen(BUILT_FOR_TITLE)) == 0;
}

bool library_is_predefined(MPI_Datatype type)
{
    for (size_t i = 0; i < COUNT_OF(common_types); i++)
        if (common_types[i] == type)
            return true;
    return false;
}

/* A send to MPI_PROC_NULL goes nowhere. */
static MPI_Request find_instant_send(MPI_Datatype type)
{
    MPI_Request requests[2] = {library.null_request, library.null_request};
    MPI_Request shared;

    for (int i = 0; i < 2; i++)
        library.Isend(NULL, 0, type, MPI_PROC_NULL, 0, library.self,
                      &requests[i]);
    shared = requests[0] == requests[1] ? requests[0] : library.null_request;
    for (int i = 0; i < 2; i++)
        library.Wait(&requests[i], MPI_STATUS_IGNORE);
    return shared;
}

bool library_open(const struct mpi_host *host)
{
    const MPI_Datatype types[COUNT_OF(common_types)] = {COMMON_TYPES};
    bool whole = true;

#define X(name) whole &= (library.name = host->symbol("PMPI_" #name)) != NULL;
    LIBRARY_FUNCTIONS(X)
#undef X
    library.world = MPI_COMM_WORLD;
    library.self = MPI_COMM_SELF;
    library.null_comm = MPI_COMM_NULL;
    library.null_request = MPI_REQUEST_NULL;
    library.no_op = MPI_NO_OP;
    library.errors_return = MPI_ERRORS_RETURN;
    library.errors_fatal = MPI_ERRORS_ARE_FATAL;
    library.progress = host->symbol("PMPIX_Stream_progress");
    if (library.progress && has_version(host->file, ".so.12"))
        library.is_complete = host->symbol("PMPIX_Request_is_complete");
    library.has_other_tool = host->has_other_tool;
    memcpy(common_types, types, sizeof(types));
    if (whole)
        library.instant_send = find_instant_send(MPI_BYTE);
    return whole;
}
