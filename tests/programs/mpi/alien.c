/* alien.c - a library with an MPI of one rank, whose ABI no plugin knows. It
 * also has a function that uses it, which returns 0 if all went well.
 */
#include <string.h>
#include <time.h>

#define ALIEN_WORLD 0x5eed

int PMPI_Get_library_version(char *text, int *length);
int PMPI_Init(int *argc, char ***argv);
int MPI_Init(int *argc, char ***argv);
int MPI_Barrier(long comm);
int use_alien(void);

int PMPI_Get_library_version(char *text, int *length)
{
    *length = (int)(stpcpy(text, "Alien MPI 1.0") - text);
    return 0;
}

int PMPI_Init(int *argc, char ***argv)
{
    return argc || argv;
}

int MPI_Init(int *argc, char ***argv)
{
    return PMPI_Init(argc, argv);
}

int MPI_Barrier(long comm)
{
    clock_t until = clock() + CLOCKS_PER_SEC / 5;

    while (comm == ALIEN_WORLD && clock() < until)
        continue;
    return comm != ALIEN_WORLD;
}

int use_alien(void)
{
#ifndef WITHOUT_INIT
    if (MPI_Init(NULL, NULL) != 0)
        return 1;
#endif
    return MPI_Barrier(ALIEN_WORLD) != 0;
}
