/* regroup.c - a piece for each rank, where ranks were dealt round the nodes.
 *
 * Ranks are read in rank order. If every journal has some from all over the
 * job, that would hold them all in memory, or read each journal many times.
 */
#include "merge/analysis/tally.h"
#include "merge/pile.h"
#include "merge/relay.h"

/* The most ranks that may have to be decoded at once. */
#define TANGLE_MAX_RANKS 2048

#define NO_SEAT UINT32_MAX

struct regrouping {
    struct pile *pile;
    uint32_t *first; /* for each piece, a seat that it holds */
    uint32_t *next;  /* for each seat, another in the same piece */
    struct piece *singles;
};

static bool is_tangled(const struct pile *pile)
{
    uint32_t reach = 0;
    size_t length = 0;

    ARRAY_EACH (seat, &pile->seats) {
        uint32_t last = pile->pieces.items[seat->piece].block.last_rank;

        length = seat->rank > reach ? 1 : length + 1;
        reach = last > reach ? last : reach;
        if (length > TANGLE_MAX_RANKS)
            return true;
    }
    return false;
}

static int make_single(const struct piece *from, struct rank *rank,
                       struct piece *single, struct error *err)
{
    const struct batch batch = {.ranks = {.items = rank, .count = 1}};
    struct bytes bytes = {0};
    int status;

    *single = *from;
    single->payload = NULL;
    single->block.first_rank = single->block.last_rank = rank->rank;
    status = block_encode(&single->block, &batch_schema, &batch, &bytes, err);
    if (status == 0)
        single->payload = malloc(single->block.payload_bytes);
    if (single->payload)
        memcpy(single->payload, bytes.data.items + BLOCK_HEADER_BYTES,
               single->block.payload_bytes);
    else if (status == 0)
        status = error_set(err, "out of memory regrouping ranks");
    ARRAY_CLEAR(&bytes.data);
    return status;
}

static int split(void *context, size_t index, void *item, struct error *err)
{
    const struct regrouping *regrouping = context;
    struct pile *pile = regrouping->pile;
    struct piece *piece = &pile->pieces.items[index];
    struct batch *batch = item;
    uint32_t at = regrouping->first[index];

    if (at != NO_SEAT && piece_decode_ranks(pile, piece, batch, err) < 0)
        return -1;
    free(piece->payload);
    piece->payload = NULL;
    for (; at != NO_SEAT; at = regrouping->next[at]) {
        uint32_t position = pile->seats.items[at].position;
        struct rank *rank;

        if (position >= batch->ranks.count)
            return error_set(err, "%s has changed while it was read",
                             pile->origins.items[piece->origin].path);
        rank = &batch->ranks.items[position];
        if (pile->waits) /* which has them already */
            ARRAY_CLEAR(&rank->mpi.sample.records);
        if (make_single(piece, rank, &regrouping->singles[at], err) < 0)
            return -1;
    }
    return 0;
}

static void release(void *batch)
{
    schema_clear(&batch_schema, batch);
}

static int split_all(struct regrouping *regrouping, struct error *err)
{
    const struct pile *pile = regrouping->pile;
    const struct relay relay = {.count = pile->pieces.count,
                                .item_size = sizeof(struct batch),
                                .stages = {{.run = split}},
                                .release = release,
                                .context = regrouping};

    for (size_t i = 0; i < pile->pieces.count; i++)
        regrouping->first[i] = NO_SEAT;
    for (uint32_t i = 0; i < pile->seats.count; i++) {
        uint32_t *first = &regrouping->first[pile->seats.items[i].piece];

        regrouping->next[i] = *first;
        *first = i;
    }
    return relay_run(&relay, err);
}

/* Also after a failure, so that the pile frees what was made. */
static void install(struct pile *pile, struct piece *singles)
{
    ARRAY_EACH (piece, &pile->pieces)
        free(piece->payload);
    ARRAY_CLEAR(&pile->pieces);
    pile->pieces.items = singles;
    pile->pieces.count = pile->pieces.capacity = pile->seats.count;
    for (uint32_t i = 0; i < pile->seats.count; i++) {
        pile->seats.items[i].piece = i;
        pile->seats.items[i].position = 0;
    }
}

int pile_regroup(struct pile *pile, struct error *err)
{
    struct regrouping regrouping = {.pile = pile};
    int status;

    if (!is_tangled(pile))
        return 0;
    regrouping.first = calloc(pile->pieces.count, sizeof(uint32_t));
    regrouping.next = calloc(pile->seats.count, sizeof(uint32_t));
    regrouping.singles = calloc(pile->seats.count, sizeof(struct piece));
    if (regrouping.first && regrouping.next && regrouping.singles) {
        status = split_all(&regrouping, err);
        install(pile, regrouping.singles);
    } else {
        status = error_set(err, "out of memory regrouping ranks");
        free(regrouping.singles);
    }
    free(regrouping.first);
    free(regrouping.next);
    return status;
}
