/* bytes.c - how much a collective call sends. */
#include "plugins/mpi/abi/hooks.h"

bool is_root(const struct wrapped *self, int root)
{
    const struct comm *comm = self->post.comm;

    return comm && root == (comm->is_inter ? MPI_ROOT : comm->rank);
}

int partners(const struct wrapped *self)
{
    return self->post.comm ? self->post.comm->partners : 0;
}

int own_rank(const struct wrapped *self)
{
    return self->post.comm ? self->post.comm->rank : 0;
}

int own_size(const struct wrapped *self)
{
    return self->post.comm ? self->post.comm->size : 0;
}

int neighbours(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED;
    int count = 0;
    int other = 0;

    library.Topo_test(comm, &topology);
    if (topology == MPI_CART) {
        library.Cartdim_get(comm, &count);
        count *= 2;
    } else if (topology == MPI_GRAPH) {
        library.Comm_rank(comm, &other);
        library.Graph_neighbors_count(comm, other, &count);
    } else if (topology == MPI_DIST_GRAPH) {
        library.Dist_graph_neighbors_count(comm, &other, &count, &other);
    }
    return count;
}

static MPI_Count count_at(const void *counts, size_t width, int index)
{
    return width == sizeof(int) ? ((const int *)counts)[index]
                                : ((const MPI_Count *)counts)[index];
}

uint64_t bytes_v(int n, const void *counts, size_t width, MPI_Datatype type)
{
    MPI_Count sum = 0;

    for (int i = 0; i < n; i++)
        sum += count_at(counts, width, i);
    return bytes(sum, type);
}

uint64_t bytes_w(int n, const void *counts, size_t width,
                 const MPI_Datatype *types)
{
    uint64_t sum = 0;

    for (int i = 0; i < n; i++)
        sum += bytes(count_at(counts, width, i), types[i]);
    return sum;
}
