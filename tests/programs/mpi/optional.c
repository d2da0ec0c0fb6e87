/* optional.c - a program, or a library, that looks whether it has MPI calls. */
#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) int MPI_Init(int *argc, char ***argv);
__attribute__((weak)) int MPI_Finalize(void);
__attribute__((weak)) int MPI_Isendrecv(void); /* new in MPI 4 */
int look(void);

static int (*volatile in_data)(void) = MPI_Finalize;

int look(void)
{
    printf("%d %d", !!MPI_Init, !!in_data);
    printf(" %d", !!dlsym(RTLD_DEFAULT, "MPI_Init"));
    printf(" %d", !!dlsym(RTLD_DEFAULT, "MPI_Init_thread"));
    if (MPI_Init && MPI_Init(NULL, NULL) != 0)
        return 1;
    printf(" %d\n", !!MPI_Isendrecv);
    return MPI_Finalize ? MPI_Finalize() : 0;
}

int main(void)
{
    return look();
}
