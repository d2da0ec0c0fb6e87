/* library.c - recognising the MPI library, and finding what is in it. */
#include "plugins/mpi/abi/library.h"

#include <string.h>

/* Open MPI's handles are the addresses of its variables. */
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(type, global) ((type)host->symbol(#global))
#endif

struct library library;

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

bool library_open(const struct mpi_host *host)
{
    bool whole = true;

#define X(name) whole &= (library.name = host->symbol("PMPI_" #name)) != NULL;
    LIBRARY_FUNCTIONS(X)
#undef X
    library.world = MPI_COMM_WORLD;
    library.self = MPI_COMM_SELF;
    library.null_comm = MPI_COMM_NULL;
    library.null_request = MPI_REQUEST_NULL;
    library.no_op = MPI_NO_OP;
    library.has_other_tool = host->has_other_tool;
    return whole;
}
