/* comms.c - the table of communicators, and their identities. */
#include "plugins/mpi/abi/comms.h"

#include <stdlib.h>

#include "plugins/mpi/abi/routes.h"

#define BUCKET_BITS 8
#define WORLD_ID UINT64_C(0x5851f42d4c957f2d)
/* Translating a rank can take time in proportion to the group's size. */
#define MEMBERS_HASHED 16
#define GATHERINGS 4096

struct comm *comm_latest;

static struct comm *buckets[1 << BUCKET_BITS];
static MPI_Group world_group;

static int32_t translate(MPI_Group group, int rank)
{
    int world = MPI_UNDEFINED;

    library.Group_translate_ranks(group, 1, &rank, world_group, &world);
    return world >= 0 ? world : NO_RANK;
}

int32_t comm_translate(struct comm *comm, int partner)
{
    int32_t world = translate(comm->group, partner);

    comm->world_ranks[partner] = world + 2;
    return world;
}

/* 0 if a member is of another launch, whose ranks would be mistaken. */
static uint64_t hash_group(MPI_Group group, int size)
{
    int samples = size < MEMBERS_HASHED ? size : MEMBERS_HASHED;
    uint64_t hash = size;

    for (int64_t i = 0; i < samples; i++) {
        int64_t rank = samples > 1 ? i * (size - 1) / (samples - 1) : 0;
        int32_t world = translate(group, (int)rank);

        if (world == NO_RANK)
            return 0;
        hash = hash_mix(hash + world + 1);
    }
    return hash | 1;
}

/* The two sides of an intercommunicator get the same answer. */
static uint64_t hash_members(const struct comm *comm, MPI_Comm like)
{
    uint64_t partners = hash_group(comm->group, comm->partners);
    uint64_t own;
    MPI_Group group;

    if (!comm->is_inter)
        return partners;
    if (library.Comm_group(like, &group) != MPI_SUCCESS)
        return 0;
    own = hash_group(group, comm->size);
    library.Group_free(&group);
    return own && partners ? (own + partners) | 1 : 0;
}

static bool describe(struct comm *comm, MPI_Comm like)
{
    int inter = 0;

    if (library.Comm_test_inter(like, &inter) != MPI_SUCCESS)
        return false;
    library.Comm_rank(like, &comm->rank);
    library.Comm_size(like, &comm->size);
    comm->is_inter = inter;
    comm->partners = comm->members = comm->size;
    if (inter) {
        library.Comm_remote_size(like, &comm->partners);
        comm->members += comm->partners;
    }
    comm->is_world = like == library.world;
    if (!comm->is_world) {
        comm->world_ranks = calloc(comm->partners, sizeof(int32_t));
        if (!comm->world_ranks)
            return false;
    }
    return (inter ? library.Comm_remote_group
                  : library.Comm_group)(like, &comm->group) == MPI_SUCCESS;
}

static struct comm *add(MPI_Comm handle, MPI_Comm like)
{
    struct comm **bucket = &buckets[HANDLE_BUCKET(handle, BUCKET_BITS)];
    struct comm *comm;

    if (handle == library.null_comm)
        return NULL;
    comm_forget(handle);
    comm = calloc(1, sizeof(*comm));
    if (!comm)
        return NULL;
    if (!describe(comm, like)) {
        free(comm->world_ranks);
        free(comm);
        return NULL;
    }
    comm->handle = handle;
    comm->holders = 1;
    comm->created = comm->channels.created = recorder_now();
    comm->older = *bucket;
    *bucket = comm;
    return comm;
}

static void identify(struct comm *comm, uint64_t id)
{
    struct mpi_section *section = recorder.section;
    uint32_t row = 0;

    comm->id = id;
    while (row < SECTION_COMMUNICATORS && section->communicators[row].id)
        row++;
    if (row == SECTION_COMMUNICATORS)
        return;
    comm->shared = &section->communicators[row];
    comm->shared->size = comm->members;
    comm->shared->collectives = 0;
    comm->shared->id = id;
    if (row >= section->communicator_count)
        section->communicator_count = row + 1;
}

void comm_derive(MPI_Comm handle, MPI_Comm like, uint64_t key)
{
    struct comm *comm = add(handle, like);
    uint64_t members = comm && key ? hash_members(comm, like) : 0;

    if (members)
        identify(comm, hash_mix(key + members) | 1);
}

/* Tells apart the communicators made of the same members; 0 if it cannot. */
static uint64_t count_gathering(uint64_t members)
{
    static struct {
        uint64_t members;
        uint64_t count;
    } seen[GATHERINGS];

    for (size_t i = 0; i < GATHERINGS; i++) {
        if (!seen[i].members)
            seen[i].members = members;
        if (seen[i].members == members)
            return ++seen[i].count;
    }
    return 0;
}

struct comm *comm_gather(MPI_Comm handle, int tag)
{
    struct comm *comm = add(handle, handle);
    uint64_t members = comm ? hash_members(comm, handle) : 0;
    uint64_t count;

    if (!members)
        return comm;
    members = hash_mix(members + tag) | 1;
    count = count_gathering(members);
    if (count)
        identify(comm, hash_mix(members + count) | 1);
    return comm;
}

static struct comm **link_to(MPI_Comm handle)
{
    struct comm **link = &buckets[HANDLE_BUCKET(handle, BUCKET_BITS)];

    while (*link && (*link)->handle != handle)
        link = &(*link)->older;
    return link;
}

struct comm *comm_search(MPI_Comm handle)
{
    struct comm *comm = *link_to(handle);

    comm_latest = comm ? comm : add(handle, handle);
    return comm_latest;
}

static RARE void destroy(struct comm *comm)
{
    library.Group_free(&comm->group);
    channels_clear(&comm->channels);
    if (comm->shared)
        comm->shared->id = 0;
    free(comm->world_ranks);
    free(comm);
}

void comm_release(struct comm *comm)
{
    if (comm && --comm->holders == 0)
        destroy(comm);
}

void comm_forget(MPI_Comm handle)
{
    struct comm **link = link_to(handle);
    struct comm *comm = *link;

    if (!comm)
        return;
    *link = comm->older;
    comm->is_freed = true;
    comm_latest = NULL;
    routes_forget();
    comm_release(comm);
}

bool comms_start(void)
{
    struct comm *world = add(library.world, library.world);

    if (!world || library.Comm_group(library.world, &world_group))
        return false;
    identify(world, WORLD_ID);
    comm_derive(library.self, library.self, WORLD_ID);
    return true;
}

/* The shared rows stay, in case other ranks hang while this one finalizes. */
void comms_stop(void)
{
    for (size_t i = 0; i < COUNT_OF(buckets); i++) {
        while (buckets[i]) {
            buckets[i]->shared = NULL;
            comm_forget(buckets[i]->handle);
        }
    }
    library.Group_free(&world_group);
}
