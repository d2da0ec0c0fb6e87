/* result.c - the blocks of profile.hpcprof. */
#include "merge/result.h"

/* Reading one rank costs as much as reading its block. */
#define RANKS_PER_BLOCK 64

#define SELF struct batch
const struct schema batch_schema = SCHEMA(NESTED(ARRAY, ranks, &rank_schema));
#undef SELF

#define SELF struct colophon
const struct schema colophon_schema = SCHEMA(
    FIELD(TEXT, version), NESTED(STRUCT, books, &books_schema),
    NESTED(STRUCT, warnings, &warnings_schema), FIELD(U64, journals_stamp));
#undef SELF

int result_encode_ranks(const struct batch *batch, struct bytes *out,
                        struct error *err)
{
    size_t most = RANKS_PER_BLOCK;

    for (size_t done = 0; done < batch->ranks.count;) {
        size_t left = batch->ranks.count - done;
        struct batch part = {.ranks = {.items = batch->ranks.items + done,
                                       .count = left < most ? left : most}};
        struct block block = {.kind = BLOCK_RANKS,
                              .first_rank = part.ranks.items[0].rank,
                              .last_rank =
                                  part.ranks.items[part.ranks.count - 1].rank};

        if (block_encode(&block, &batch_schema, &part, out, err) == 0)
            done += part.ranks.count;
        else if (part.ranks.count > 1)
            most = part.ranks.count / 2; /* they may exceed a block's limit */
        else
            return -1;
    }
    return 0;
}

static int write_block(enum block_kind kind, const struct schema *schema,
                       const void *object, FILE *out, struct error *err)
{
    struct block block = {.kind = kind};
    struct bytes bytes = {0};
    int status = block_encode(&block, schema, object, &bytes, err);

    if (status == 0)
        fwrite(bytes.data.items, 1, bytes.data.count, out);
    ARRAY_CLEAR(&bytes.data);
    return status;
}

int result_write_common(const struct profile *common, FILE *out,
                        struct error *err)
{
    return write_block(BLOCK_COMMON, &profile_schema, common, out, err);
}

int result_write_end(const struct job *job, const struct colophon *end,
                     FILE *out, struct error *err)
{
    /* A digest that is too large only costs later readers time. */
    if (job)
        write_block(BLOCK_DIGEST, &job_schema, job, out, NULL);
    return write_block(BLOCK_END, &colophon_schema, end, out, err);
}
