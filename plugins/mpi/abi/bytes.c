/* bytes.c - how much a call sends. */
#include "plugins/mpi/abi/hooks.h"

#define TYPE_BITS 5

/* A derived type's handle may be freed and reused, so its size is not kept. */
static struct known_type {
    MPI_Datatype type;
    MPI_Count size; /* 0 unless the type is predefined */
} known_types[1 << TYPE_BITS];

static RARE MPI_Count ask_size(MPI_Datatype type, struct known_type *known)
{
    MPI_Count size = 0;

    library.Type_size_x(type, &size);
    if (known->type != type) {
        known->type = type;
        known->size = library_is_predefined(type) ? size : 0;
    }
    return size > 0 ? size : 0;
}

/* The type of no elements need not be valid. */
uint64_t bytes(MPI_Count count, MPI_Datatype type)
{
    struct known_type *known = &known_types[HANDLE_BUCKET(type, TYPE_BITS)];

    if (count <= 0)
        return 0;
    if (known->type == type && known->size > 0)
        return (uint64_t)count * known->size;
    return (uint64_t)count * ask_size(type, known);
}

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
