/* main.c - run at configuration: prints the name of the MPI library's
 * file, and the first word of its version.
 */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    Dl_info info;
    int length;

    if (MPI_Get_library_version(version, &length) != MPI_SUCCESS ||
        !dladdr(dlsym(RTLD_NEXT, "PMPI_Init"), &info))
        return 1;
    printf("%s;%.*s", basename(info.dli_fname),
           (int)strcspn(version, " \t\n,;\"\\"), version);
    return 0;
}
