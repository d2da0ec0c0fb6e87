/* collect.c - finding the blocks in journals and stored results. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/base/file.h"
#include "merge/analysis/tally.h"
#include "merge/directory.h"
#include "merge/pile.h"

/* A running job replaces its journals, so they are read once if they fit. */
#define HELD_MAX_BYTES ((size_t)256 << 20)

static int out_of_memory(struct error *err)
{
    return error_set(err, "out of memory collecting journals");
}

static struct origin *add_origin(struct pile *pile, const char *path)
{
    struct origin *origin = ARRAY_PUSH(&pile->origins);

    if (!origin)
        return NULL;
    origin->fd = -1;
    return text_set(&origin->path, path) == 0 ? origin : NULL;
}

static struct piece *add_piece(struct pile *pile, const struct block *block,
                               off_t offset)
{
    struct piece *piece = ARRAY_PUSH(&pile->pieces);

    if (piece)
        *piece = (struct piece){.block = *block,
                                .origin = (uint32_t)pile->origins.count - 1,
                                .offset = offset};
    return piece;
}

/* A FIFO under a journal's name must not hang the reader. */
static int open_regular(const char *path, struct stat *status,
                        struct error *err)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    *status = (struct stat){0};
    if (fd < 0)
        return error_set(err, "%s", strerror(errno));
    if (fstat(fd, status) == 0 && S_ISREG(status->st_mode))
        return fd;
    close(fd);
    errno = EINVAL;
    return error_set(err, "it is not a regular file");
}

static void hold(struct pile *pile, struct piece *piece, int fd)
{
    size_t size = piece->block.payload_bytes;

    if (pile->held_bytes + size > HELD_MAX_BYTES)
        return;
    piece->payload = malloc(size + 1);
    if (piece->payload &&
        file_read_at(fd, piece->payload, size,
                     piece->offset + BLOCK_HEADER_BYTES) == (ssize_t)size) {
        pile->held_bytes += size;
        return;
    }
    free(piece->payload);
    piece->payload = NULL;
}

/* What stopped the reading of a journal. A cut tail is what a kill leaves. */
static int judge_end(struct pile *pile, enum block_status status,
                     const struct error *why, struct error *err)
{
    uint32_t origin = (uint32_t)pile->origins.count - 1;

    if (status == BLOCK_NEWER)
        return error_set(err, "cannot read %s: %s",
                         pile->origins.items[origin].path, why->text);
    if (status == BLOCK_DAMAGED && pile_note_flaw(pile, origin, why) < 0)
        return out_of_memory(err);
    return 0;
}

static int scan_journal(struct pile *pile, int fd, struct error *err)
{
    enum block_status status;
    struct block block;
    struct error why;

    for (off_t offset = 0;
         (status = block_peek(&block, fd, offset, &why)) == BLOCK_OK;
         offset += (off_t)block_size(&block)) {
        struct piece *piece;

        if (block.kind != BLOCK_PROFILE)
            continue;
        piece = add_piece(pile, &block, offset);
        if (!piece)
            return out_of_memory(err);
        hold(pile, piece, fd);
    }
    return judge_end(pile, status, &why, err);
}

static int add_journal(struct pile *pile, const char *path, struct error *err)
{
    struct origin *origin = add_origin(pile, path);
    struct stat status = {0};
    struct error why;
    int result;
    int fd;

    if (!origin)
        return out_of_memory(err);
    fd = open_regular(path, &status, &why);
    if (fd < 0) {
        /* The job's own merger may have just folded it in. */
        if (errno == ENOENT)
            pile->changed = true;
        return judge_end(pile, BLOCK_DAMAGED, &why, err);
    }
    origin->inode = status.st_ino;
    origin->size = status.st_size;
    origin->removable = true;
    result = scan_journal(pile, fd, err);
    close(fd);
    return result;
}

static enum block_status read_header(FILE *in, struct block *block,
                                     struct error *why)
{
    uint8_t header[BLOCK_HEADER_BYTES];
    size_t got = fread(header, 1, sizeof(header), in);

    /* Parsing reads the header alone, and the payload is yet to come. */
    return block_parse(block, header, got == sizeof(header) ? SIZE_MAX : got,
                       why);
}

int pile_add_stream(struct pile *pile, FILE *in, struct error *err)
{
    enum block_status status;
    struct block block;
    struct error why;

    if (!add_origin(pile, "the data from other nodes"))
        return out_of_memory(err);
    while ((status = read_header(in, &block, &why)) == BLOCK_OK) {
        struct piece *piece = add_piece(pile, &block, 0);

        if (!piece || !(piece->payload = malloc(block_size(&block))))
            return out_of_memory(err);
        if (fread(piece->payload, 1, block.payload_bytes, in) <
                block.payload_bytes ||
            block.kind != BLOCK_PROFILE)
            free(pile->pieces.items[--pile->pieces.count].payload);
    }
    return judge_end(pile, status, &why, err);
}

/* The first result gives the pile its names, and later ones add to them. */
static int adopt_common(struct pile *pile, const struct block *block, int fd,
                        struct piece *model, struct error *err)
{
    struct profile common;
    int status = 0;

    if (block->kind != BLOCK_COMMON)
        return error_set(err, "it does not start as a result does");
    if (profile_load(&common, block, fd, 0, err) < 0)
        return -1;
    model->paths = common.tree.paths.count;
    if (pile->results++ == 0 && common.ranks.count == 0) {
        profile_clear(&pile->common);
        pile->common = common;
        return 0;
    }
    model->map = pile_absorb(pile, &common);
    ARRAY_EACH (node, &common.nodes) {
        struct node *copy = ARRAY_PUSH(&pile->common.nodes);

        status |= copy ? schema_copy(&node_schema, copy, node) : -1;
    }
    status |= warnings_add_all(&pile->common.warnings, &common.warnings);
    profile_clear(&common);
    return status == 0 && model->map ? 0 : out_of_memory(err);
}

static int adopt_colophon(struct pile *pile, const struct block *block, int fd,
                          off_t offset, struct error *err)
{
    struct warnings flaws = pile->colophon.warnings;
    int status;

    pile->colophon.warnings = (struct warnings){0};
    schema_clear(&colophon_schema, &pile->colophon);
    status =
        block_load(block, fd, offset, &colophon_schema, &pile->colophon, err);
    if (status == 0)
        status = books_validate(&pile->colophon.books, err);
    if (status == 0 &&
        warnings_add_all(&pile->stored_warnings, &pile->colophon.warnings) < 0)
        status = out_of_memory(err);
    warnings_clear(&pile->colophon.warnings);
    pile->colophon.warnings = flaws;
    return status;
}

static int scan_result(struct pile *pile, int fd, struct error *err)
{
    struct piece model = {.origin = (uint32_t)pile->origins.count - 1};
    enum block_status status;

    for (;
         (status = block_peek(&model.block, fd, model.offset, err)) == BLOCK_OK;
         model.offset += (off_t)block_size(&model.block)) {
        struct piece *piece;

        if (model.offset == 0) {
            if (adopt_common(pile, &model.block, fd, &model, err) < 0)
                return -1;
        } else if (model.block.kind == BLOCK_RANKS) {
            piece = ARRAY_PUSH(&pile->pieces);
            if (!piece)
                return out_of_memory(err);
            *piece = model;
        } else if (model.block.kind == BLOCK_DIGEST) {
            pile->digest = model;
        } else if (model.block.kind == BLOCK_END) {
            return adopt_colophon(pile, &model.block, fd, model.offset, err);
        }
    }
    if (status == BLOCK_EOF && model.offset > 0)
        error_set(err, "it is cut short");
    return -1;
}

/* Returns 1 if there is a result, and 0 if there is none. */
static int add_result(struct pile *pile, const char *directory,
                      struct error *err)
{
    char path[PATH_MAX];
    struct origin *origin;
    struct stat status = {0};
    int fd;

    if (directory_join(directory, RESULT_PROFILE, path, err) < 0)
        return -1;
    fd = open_regular(path, &status, err);
    if (fd < 0)
        return errno == ENOENT ? 0 : error_prefix(err, "cannot read %s", path);
    origin = add_origin(pile, path);
    if (!origin) {
        close(fd);
        return out_of_memory(err);
    }
    origin->fd = fd;
    origin->inode = status.st_ino;
    if (scan_result(pile, fd, err) < 0)
        return error_prefix(err, "cannot read %s", path);
    return 1;
}

int pile_add_directory(struct pile *pile, const char *directory,
                       bool all_journals, struct error *err)
{
    struct journals journals;
    int status = journals_list(&journals, directory, err);
    uint64_t stamp = journals_stamp(&journals);

    if (status == 0)
        status = add_result(pile, directory, err);
    if (status == 0 || all_journals || stamp != pile->colophon.journals_stamp)
        ARRAY_EACH (path, &journals.paths)
            if (status >= 0)
                status = add_journal(pile, *path, err);
    pile->stamp = stamp;
    journals_clear(&journals);
    return status < 0 ? -1 : 0;
}
