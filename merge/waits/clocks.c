/* clocks.c - domains, and conversions between their clocks.
 *
 * Each pair of domains that communicates gets its own fit, so errors do not
 * add up along a chain of nodes.
 */
#include "merge/waits/clocks.h"

#include <math.h>
#include <stdlib.h>

#include "merge/waits/clues.h"

/* A fit this good is not worth comparing with another way. */
#define GOOD_ENOUGH_NS 5e3
#define FARTHEST_NS 1e17

struct clocks {
    struct pieces pieces; /* by pair and time */
};

struct member {
    uint64_t clock_id;
    uint32_t rank;
};

static int by_clock(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;

    return a->clock_id != b->clock_id ? ORDER(a->clock_id, b->clock_id)
                                      : ORDER(a->rank, b->rank);
}

/* Each rank has measured the shared counter's rate for itself. Going back to
 * ticks removes the differences.
 */
static void adopt_clock(struct waits *waits, struct party *party,
                        const struct party *leader)
{
    int64_t ticks =
        (int64_t)((uint64_t)party->origin_ticks - leader->origin_ticks);

    party->shift = (double)ticks * leader->ns_per_tick;
    party->scale = leader->ns_per_tick / party->ns_per_tick;
    for (size_t i = 0; i < party->sides.count; i++) {
        struct side *side = &waits->sides.items[party->sides.first + i];

        side->end =
            (int64_t)clamp(party->shift + party->scale * (double)side->end,
                           -FARTHEST_NS, FARTHEST_NS);
    }
}

/* Domains are numbered in the order of their lowest ranks. */
static int assign_domains(struct waits *waits)
{
    struct member *members = malloc((waits->size + 1) * sizeof(*members));
    struct party *parties = waits->parties;
    size_t count = 0;

    if (!members)
        return -1;
    for (uint32_t rank = 0; rank < waits->size; rank++)
        if (parties[rank].present)
            members[count++] = (struct member){parties[rank].clock_id, rank};
    qsort(members, count, sizeof(*members), by_clock);
    for (size_t i = 0, first = 0; i < count; i++) {
        if (members[i].clock_id != members[first].clock_id)
            first = i;
        parties[members[i].rank].domain = members[first].rank;
    }
    free(members);
    for (uint32_t rank = 0; rank < waits->size; rank++) {
        uint32_t leader = parties[rank].domain;

        if (!parties[rank].present)
            continue;
        adopt_clock(waits, &parties[rank], &parties[leader]);
        parties[rank].domain =
            leader == rank ? waits->domains++ : parties[leader].domain;
    }
    return 0;
}

static int by_pair(const void *left, const void *right)
{
    const struct clue *a = left;
    const struct clue *b = right;

    if (a->pair != b->pair)
        return ORDER(a->pair, b->pair);
    if (a->time != b->time)
        return ORDER(a->time, b->time);
    return a->kind != b->kind ? ORDER(a->kind, b->kind)
                              : ORDER(a->value, b->value);
}

static int fit_pairs(struct clue *clues, size_t count, struct pieces *pieces)
{
    size_t first = 0;

    if (count > 0)
        qsort(clues, count, sizeof(*clues), by_pair);
    for (size_t i = 1; i <= count; i++) {
        if (i < count && clues[i].pair == clues[first].pair)
            continue;
        if (fit_clues(clues + first, i - first, pieces) < 0)
            return -1;
        first = i;
    }
    return 0;
}

int clocks_align(struct waits *waits)
{
    struct clues clues = {0};
    int result = -1;

    waits->clocks = calloc(1, sizeof(*waits->clocks));
    if (!waits->clocks || assign_domains(waits) < 0)
        return -1;
    if (waits->domains < 2)
        return 0;
    if (clues_gather(waits, &clues) == 0)
        result = fit_pairs(clues.list.items, clues.list.count,
                           &waits->clocks->pieces);
    ARRAY_CLEAR(&clues.list);
    return result;
}

void clocks_destroy(struct clocks *clocks)
{
    if (clocks)
        ARRAY_CLEAR(&clocks->pieces.list);
    free(clocks);
}

/* The pair's last piece that starts by 'time', or else its first. */
static const struct piece *find_piece(const struct clocks *clocks,
                                      uint64_t pair, double time)
{
    const struct piece *pieces = clocks->pieces.list.items;
    size_t low = 0;
    size_t high = clocks->pieces.list.count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (pieces[middle].pair < pair ||
            (pieces[middle].pair == pair && pieces[middle].from <= time))
            low = middle + 1;
        else
            high = middle;
    }
    if (low > 0 && pieces[low - 1].pair == pair)
        return &pieces[low - 1];
    return low < clocks->pieces.list.count && pieces[low].pair == pair
               ? &pieces[low]
               : NULL;
}

static struct conversion convert_directly(const struct clocks *clocks,
                                          uint32_t from, uint32_t to,
                                          double time)
{
    uint64_t pair = pair_of(from, to);
    const struct piece *piece;
    double distance;

    if (from == to)
        return (struct conversion){0};
    piece = find_piece(clocks, pair, time);
    if (!piece)
        return (struct conversion){.error = INFINITY};
    if (from > to) { /* pieces go by the lower domain's time */
        piece = find_piece(clocks, pair, time - piece->offset);
        distance = (time - piece->offset - piece->middle) / (1 + piece->drift);
    } else {
        distance = time - piece->middle;
    }
    return (struct conversion){
        .offset =
            (from < to ? 1 : -1) * (piece->offset + piece->drift * distance),
        .error = piece->error + piece->drift_error * fabs(distance),
    };
}

/* The way through domain 0 may be the better known. */
struct conversion clocks_convert(const struct clocks *clocks, uint32_t from,
                                 uint32_t to, double time)
{
    struct conversion direct = convert_directly(clocks, from, to, time);
    struct conversion in;
    struct conversion out;

    if (direct.error < GOOD_ENOUGH_NS || from == 0 || to == 0)
        return direct;
    in = convert_directly(clocks, from, 0, time);
    out = convert_directly(clocks, 0, to, time + in.offset);
    if (in.error + out.error >= direct.error)
        return direct;
    return (struct conversion){in.offset + out.offset, in.error + out.error};
}

bool clocks_wall_offset(const struct waits *waits, uint32_t rank, double time,
                        int64_t *offset_ns)
{
    const struct party *party = &waits->parties[rank];
    const struct party *reference = &waits->parties[waits->reference];
    double own = party->shift + party->scale * time;
    struct conversion to = clocks_convert(waits->clocks, party->domain, 0, own);
    int64_t origins = (int64_t)((uint64_t)reference->origin_unix_ns -
                                (uint64_t)party->origin_unix_ns);

    *offset_ns = 0;
    if (party->domain != 0 && isfinite(to.error))
        *offset_ns = (int64_t)clamp((double)origins + own + to.offset - time,
                                    -FARTHEST_NS, FARTHEST_NS);
    return isfinite(to.error);
}
