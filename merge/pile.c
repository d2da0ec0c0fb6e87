/* pile.c - whatever pieces a launch left. */
#include "merge/pile.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "merge/analysis/tally.h"
#include "merge/waits/waits.h"

#define FLAWS_MAX 8

struct pile *pile_create(void)
{
    struct pile *pile = calloc(1, sizeof(*pile));

    if (pile && profile_init(&pile->common) < 0) {
        pile_destroy(pile);
        return NULL;
    }
    return pile;
}

void pile_destroy(struct pile *pile)
{
    if (!pile)
        return;
    ARRAY_EACH (origin, &pile->origins) {
        if (origin->fd >= 0)
            close(origin->fd);
        free(origin->path);
    }
    ARRAY_EACH (piece, &pile->pieces)
        free(piece->payload);
    ARRAY_EACH (map, &pile->maps)
        free(*map);
    ARRAY_CLEAR(&pile->origins);
    ARRAY_CLEAR(&pile->pieces);
    ARRAY_CLEAR(&pile->maps);
    ARRAY_CLEAR(&pile->seats);
    waits_destroy(pile->waits);
    profile_clear(&pile->common);
    schema_clear(&colophon_schema, &pile->colophon);
    warnings_clear(&pile->stored_warnings);
    free(pile);
}

int pile_note_flaw(struct pile *pile, uint32_t origin, const struct error *why)
{
    const char *path = pile->origins.items[origin].path;

    pile->origins.items[origin].removable = false;
    if (!pile->flaw.text[0])
        error_set(&pile->flaw, "cannot read %s: %s", path, why->text);
    if (pile->colophon.warnings.list.count >= FLAWS_MAX)
        return 0;
    return warnings_add(&pile->colophon.warnings, "damaged_journal",
                        "part of %s is left out: %s", path, why->text);
}

int piece_decode(struct pile *pile, const struct piece *piece,
                 const struct schema *schema, void *object, struct error *err)
{
    const struct origin *origin = &pile->origins.items[piece->origin];
    struct stat status;
    int result;
    int fd;

    if (piece->payload)
        return block_decode(&piece->block, piece->payload, schema, object, err);
    if (origin->fd >= 0)
        return block_load(&piece->block, origin->fd, piece->offset, schema,
                          object, err);
    schema_init(schema, object);
    fd = open(origin->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 && errno != ENOENT && errno != ESTALE)
        return error_errno(err, "cannot open it again");
    if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == origin->inode) {
        result =
            block_load(&piece->block, fd, piece->offset, schema, object, err);
    } else {
        pile->changed = true;
        result = error_set(err, "the job replaced it meanwhile; try again");
    }
    if (fd >= 0)
        close(fd);
    return result;
}

int piece_decode_ranks(struct pile *pile, const struct piece *piece,
                       struct batch *batch, struct error *err)
{
    if (piece_decode(pile, piece, &batch_schema, batch, err) == 0)
        return 0;
    return error_prefix(err, "cannot read %s",
                        pile->origins.items[piece->origin].path);
}

const uint32_t *pile_absorb(struct pile *pile, const struct profile *profile)
{
    uint32_t **map = ARRAY_PUSH(&pile->maps);

    if (map)
        *map = calltree_absorb(&pile->common.tree, &profile->tree);
    return map ? *map : NULL;
}
