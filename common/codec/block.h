/* block.h - the checksummed, compressed unit of journals and results.
 *
 * A block is a fixed header and one zstd frame of msgpack. The header is a
 * zstd skippable frame, so 'zstd -dc' turns a whole file into plain msgpack.
 */
#ifndef HPCPROF_BLOCK_H
#define HPCPROF_BLOCK_H

#include <sys/types.h>

#include "common/codec/codec.h"

#define FORMAT_VERSION 1
#define BLOCK_HEADER_BYTES 40
#define BLOCK_MAX_BYTES ((size_t)64 << 20) /* of msgpack */

/* Readers skip kinds that they do not know. */
enum block_kind {
    BLOCK_PROFILE = 1, /* a struct profile that stands alone */
    BLOCK_COMMON = 2,  /* a result's struct profile, without the ranks */
    BLOCK_RANKS = 3,   /* some of a result's ranks, with COMMON's paths */
    BLOCK_DIGEST = 4,  /* tables that can be computed again from the rest */
    BLOCK_END = 5,     /* closes a result, so that a cut one is noticed */
};

struct block {
    uint32_t kind;
    uint32_t first_rank; /* bounds on the ranks inside, to pass over it */
    uint32_t last_rank;
    uint32_t payload_bytes; /* set by block_encode */
};

enum block_status {
    BLOCK_OK,
    BLOCK_EOF,     /* no byte was left */
    BLOCK_CUT,     /* the data ends inside the block */
    BLOCK_DAMAGED, /* not a block, or unreadable */
    BLOCK_NEWER,   /* of a later format version */
};

/* Append 'object' to 'out' as one block. */
int block_encode(struct block *block, const struct schema *schema,
                 const void *object, struct bytes *out, struct error *err);

/* The same, for msgpack that is already encoded. */
int block_wrap(struct block *block, const void *plain, size_t plain_bytes,
               struct bytes *out, struct error *err);

/* Read the header at the start of 'data'. It is CUT unless 'size' covers the
 * payload too. Any status but OK is explained in 'err'.
 */
enum block_status block_parse(struct block *block, const void *data,
                              size_t size, struct error *err);

/* Decode the payload, which follows the header, as codec_decode does. */
int block_decode(const struct block *block, const void *payload,
                 const struct schema *schema, void *object, struct error *err);

/* As block_parse and block_decode, for the block at 'offset' in a file. */
enum block_status block_peek(struct block *block, int fd, off_t offset,
                             struct error *err);
int block_load(const struct block *block, int fd, off_t offset,
               const struct schema *schema, void *object, struct error *err);

/* The distance to the next block. */
static inline size_t block_size(const struct block *block)
{
    return BLOCK_HEADER_BYTES + (size_t)block->payload_bytes;
}

#endif
