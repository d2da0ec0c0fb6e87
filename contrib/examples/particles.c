/* particles.c - an MPI program in which rank 0 holds most of the particles. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

#define STEPS 200
#define CROWDED 1800
#define SPARSE 900

static double positions[CROWDED];

static double pair_energy(int count)
{
    double energy = 0;

    for (int i = 0; i < count; i++)
        for (int j = 0; j < i; j++)
            energy += 1 / sqrt(1 + fabs(positions[i] - positions[j]));
    return energy;
}

static void drift(int count, int step)
{
    for (int i = 0; i < count; i++)
        positions[i] += sin(i + step);
}

int main(int argc, char **argv)
{
    double total = 0;
    int count;
    int rank;

    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    count = rank == 0 ? CROWDED : SPARSE;
    for (int step = 0; step < STEPS; step++) {
        double energy;

        drift(count, step);
        energy = pair_energy(count);
        MPI_Allreduce(&energy, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0)
        printf("energy %.6g\n", total);
    MPI_Finalize();
    return 0;
}
