/* block.c - the checksummed, compressed unit of journals and results. */
#include "common/codec/block.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zstd.h>

#include "common/base/file.h"
#include "common/base/hash.h"

/* All numbers are little-endian. */
struct header {
    char magic[16];
    uint32_t version;
    uint32_t kind;
    uint32_t first_rank;
    uint32_t last_rank;
    uint32_t payload_bytes;
    uint32_t check;
};

_Static_assert(sizeof(struct header) == BLOCK_HEADER_BYTES, "no padding");

/* A skippable frame's magic number and length, then our own name. */
static const char magic[16] = "\x50\x2a\x4d\x18\x20\0\0\0hpcprof";

static uint32_t header_check(const struct header *header)
{
    return htole32(
        (uint32_t)hash_bytes(header, offsetof(struct header, check)));
}

static void put_header(uint8_t *to, const struct block *block)
{
    struct header header = {
        .version = htole32(FORMAT_VERSION),
        .kind = htole32(block->kind),
        .first_rank = htole32(block->first_rank),
        .last_rank = htole32(block->last_rank),
        .payload_bytes = htole32(block->payload_bytes),
    };

    memcpy(header.magic, magic, sizeof(magic));
    header.check = header_check(&header);
    memcpy(to, &header, sizeof(header));
}

/* Returns the compressed size, or 0. */
static size_t compress(uint8_t *to, size_t room, const void *plain,
                       size_t plain_bytes)
{
    ZSTD_CCtx *context = ZSTD_createCCtx();
    size_t size;

    if (!context)
        return 0;
    ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1);
    ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);
    size = ZSTD_compress2(context, to, room, plain, plain_bytes);
    ZSTD_freeCCtx(context);
    return ZSTD_isError(size) ? 0 : size;
}

int block_wrap(struct block *block, const void *plain, size_t plain_bytes,
               struct bytes *out, struct error *err)
{
    size_t start = out->data.count;
    size_t room = ZSTD_compressBound(plain_bytes);
    uint8_t *to;

    if (plain_bytes > BLOCK_MAX_BYTES)
        return error_set(err, "a block of %zu MiB exceeds the limit of %zu MiB",
                         plain_bytes >> 20, BLOCK_MAX_BYTES >> 20);
    to = ARRAY_GROW(&out->data, BLOCK_HEADER_BYTES + room);
    block->payload_bytes = to ? (uint32_t)compress(to + BLOCK_HEADER_BYTES,
                                                   room, plain, plain_bytes)
                              : 0;
    out->data.count = start;
    if (block->payload_bytes == 0)
        return error_set(err, "out of memory compressing a block");
    put_header(to, block);
    out->data.count += block_size(block);
    return 0;
}

int block_encode(struct block *block, const struct schema *schema,
                 const void *object, struct bytes *out, struct error *err)
{
    struct bytes plain = {0};
    int status =
        codec_encode(schema, object, &plain) < 0
            ? error_set(err, "out of memory encoding a block")
            : block_wrap(block, plain.data.items, plain.data.count, out, err);

    ARRAY_CLEAR(&plain.data);
    return status;
}

static enum block_status refuse(enum block_status status, const char *why,
                                struct error *err)
{
    error_set(err, "%s", why);
    return status;
}

/* Reads no more of 'data' than the header. */
enum block_status block_parse(struct block *block, const void *data,
                              size_t size, struct error *err)
{
    struct header header;

    if (size == 0)
        return refuse(BLOCK_EOF, "it holds no data", err);
    if (memcmp(data, magic, size < sizeof(magic) ? size : sizeof(magic)) != 0)
        return refuse(BLOCK_DAMAGED, "it is not hpcprof's data", err);
    if (size < sizeof(header))
        return refuse(BLOCK_CUT, "it is cut short", err);
    memcpy(&header, data, sizeof(header));
    if (header.check != header_check(&header))
        return refuse(BLOCK_DAMAGED, "a block's header is damaged", err);
    if (le32toh(header.version) > FORMAT_VERSION) {
        error_set(err,
                  "it has format version %u and this hpcprof reads up to "
                  "version %d; use a newer hpcprof",
                  le32toh(header.version), FORMAT_VERSION);
        return BLOCK_NEWER;
    }
    *block = (struct block){.kind = le32toh(header.kind),
                            .first_rank = le32toh(header.first_rank),
                            .last_rank = le32toh(header.last_rank),
                            .payload_bytes = le32toh(header.payload_bytes)};
    if (block->payload_bytes > ZSTD_compressBound(BLOCK_MAX_BYTES))
        return refuse(BLOCK_DAMAGED, "a block exceeds the size limit", err);
    if (size < block_size(block))
        return refuse(BLOCK_CUT, "it is cut short", err);
    return BLOCK_OK;
}

int block_decode(const struct block *block, const void *payload,
                 const struct schema *schema, void *object, struct error *err)
{
    unsigned long long size =
        ZSTD_getFrameContentSize(payload, block->payload_bytes);
    void *plain;
    int status;

    schema_init(schema, object);
    if (size == ZSTD_CONTENTSIZE_ERROR || size == ZSTD_CONTENTSIZE_UNKNOWN)
        return error_set(err, "a block is damaged");
    if (size > BLOCK_MAX_BYTES)
        return error_set(err,
                         "a block unpacks to %llu MiB, over the limit of "
                         "%zu MiB",
                         size >> 20, BLOCK_MAX_BYTES >> 20);
    plain = malloc(size + 1);
    if (!plain)
        return error_set(err, "out of memory unpacking a block");
    if (ZSTD_decompress(plain, size, payload, block->payload_bytes) != size)
        status = error_set(err, "a block is damaged");
    else
        status = codec_decode(schema, object, plain, size, err);
    free(plain);
    return status;
}

enum block_status block_peek(struct block *block, int fd, off_t offset,
                             struct error *err)
{
    uint8_t header[BLOCK_HEADER_BYTES];
    ssize_t got = file_read_at(fd, header, sizeof(header), offset);
    struct stat status;

    if (got < 0 || fstat(fd, &status) < 0) {
        error_errno(err, "cannot read it");
        return BLOCK_DAMAGED;
    }
    if (got == BLOCK_HEADER_BYTES && status.st_size - offset > got)
        got = status.st_size - offset;
    return block_parse(block, header, (size_t)got, err);
}

int block_load(const struct block *block, int fd, off_t offset,
               const struct schema *schema, void *object, struct error *err)
{
    void *payload = malloc(block_size(block));
    ssize_t got;
    int status;

    schema_init(schema, object);
    if (!payload)
        return error_set(err, "out of memory reading a block");
    got = file_read_at(fd, payload, block->payload_bytes,
                       offset + BLOCK_HEADER_BYTES);
    if (got < 0)
        status = error_errno(err, "cannot read it");
    else if ((size_t)got < block->payload_bytes)
        status = error_set(err, "it is cut short");
    else
        status = block_decode(block, payload, schema, object, err);
    free(payload);
    return status;
}
