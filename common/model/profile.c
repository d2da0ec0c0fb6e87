/* profile.c - some ranks of one launch: an agent's one, a node's, or all. */
#include "common/model/profile.h"

#include "common/base/ranklist.h"

#define SELF struct argument
const struct schema argument_schema = SCHEMA(FIELD(TEXT, text));
#undef SELF

#define SELF struct launch
const struct schema launch_schema = SCHEMA(
    FIELD(TEXT, id), FIELD(TEXT, launcher), FIELD(TEXT, version),
    FIELD(U32, size), FIELD(U32, mode), FIELD(MEASURE, time_limit_unix_ns),
    NESTED(ARRAY, command, &argument_schema));
#undef SELF

#define SELF struct node
const struct schema node_schema =
    SCHEMA(FIELD(TEXT, host), NESTED(STRUCT, topology, &topology_schema),
           NESTED(ARRAY, counters, &counter_schema));
#undef SELF

#define SELF struct profile
const struct schema profile_schema = SCHEMA(
    NESTED(STRUCT, launch, &launch_schema),
    NESTED(STRUCT, tree, &calltree_schema), NESTED(ARRAY, nodes, &node_schema),
    NESTED(ARRAY, ranks, &rank_schema),
    NESTED(STRUCT, warnings, &warnings_schema));
#undef SELF

int profile_init(struct profile *profile)
{
    schema_init(&profile_schema, profile);
    return calltree_init(&profile->tree);
}

void profile_clear(struct profile *profile)
{
    calltree_clear(&profile->tree);
    schema_clear(&profile_schema, profile);
}

int profile_encode(const struct profile *profile, enum block_kind kind,
                   struct bytes *out, struct error *err)
{
    struct block block = {.kind = kind, .first_rank = UINT32_MAX};

    if (profile->tree.failed)
        return error_set(err, "out of memory collecting call paths");
    ARRAY_EACH (rank, &profile->ranks) {
        if (rank->rank < block.first_rank)
            block.first_rank = rank->rank;
        if (rank->rank > block.last_rank)
            block.last_rank = rank->rank;
    }
    return block_encode(&block, &profile_schema, profile, out, err);
}

static int validate(const struct profile *profile, struct error *err)
{
    if (profile->launch.size > RANK_MAX + 1)
        return error_set(err, "%u ranks exceed the limit of %u",
                         profile->launch.size, RANK_MAX + 1);
    if (calltree_validate(&profile->tree, err) < 0)
        return -1;
    ARRAY_EACH (rank, &profile->ranks)
        if (rank_validate(rank, &profile->tree, err) < 0)
            return -1;
    return 0;
}

static int keep_if_valid(struct profile *profile, struct error *err)
{
    if (validate(profile, err) == 0)
        return 0;
    profile_clear(profile);
    return -1;
}

int profile_decode(struct profile *profile, const struct block *block,
                   const void *payload, struct error *err)
{
    if (block_decode(block, payload, &profile_schema, profile, err) < 0)
        return -1;
    return keep_if_valid(profile, err);
}

int profile_load(struct profile *profile, const struct block *block, int fd,
                 off_t offset, struct error *err)
{
    if (block_load(block, fd, offset, &profile_schema, profile, err) < 0)
        return -1;
    return keep_if_valid(profile, err);
}

static int check_path(uint32_t *path, void *context)
{
    const struct calltree *tree = context;

    return *path < tree->paths.count ? 0 : -1;
}

int rank_validate(const struct rank *rank, const struct calltree *tree,
                  struct error *err)
{
    if (rank->rank > RANK_MAX)
        return error_set(err, "rank %u exceeds the limit of %u", rank->rank,
                         RANK_MAX);
    if (rank->start_ns < 0 || rank->observed_ns < rank->start_ns)
        return error_set(err, "rank %u ends before it starts", rank->rank);
    if (schema_visit_paths(&rank_schema, (void *)rank, check_path,
                           (void *)tree) < 0)
        return error_set(err, "rank %u refers to a missing call path",
                         rank->rank);
    return 0;
}

static int remap_path(uint32_t *path, void *context)
{
    const uint32_t *map = context;

    *path = map[*path];
    return 0;
}

void rank_remap(struct rank *rank, const uint32_t *map)
{
    schema_visit_paths(&rank_schema, rank, remap_path, (void *)map);
}
