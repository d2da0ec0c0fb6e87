/* causes.c - following each wait back to the work that began it.
 *
 * A knot is one rank's waiting at one site for one peer. Its leads go to
 * the late ranks: either to their work, or on to the knot that they were
 * waiting in meanwhile. In each of a few rounds every knot follows one of its
 * leads, chosen in proportion to their lengths, so a round takes linear time
 * however long the chains are.
 */
#include "merge/waits/causes.h"

#include <math.h>
#include <stdlib.h>

#include "common/base/hash.h"

#define MOST_ROUNDS 64
#define MOST_ENDS (1 << 22)
#define TRIES_IN_A_LOOP 4

#define UNSEEN UINT32_MAX
#define ON_PATH (UINT32_MAX - 1)
#define NO_KNOT UINT32_MAX

struct lead {
    uint32_t late;
    int32_t peer;      /* with 'site', its own knot */
    int32_t next_peer; /* with next_site, the late rank's */
    uint32_t next;     /* that knot's index, or NO_KNOT */
    float length;
    uint16_t site;
    uint16_t next_site; /* 0 if the late rank was working */
    uint16_t step_site;
    uint8_t kind;
};

struct knot {
    uint32_t first; /* of its leads; the next knot's 'first' ends them */
    uint32_t rank;
};

struct causes {
    ARRAY(struct lead) leads;
    ARRAY(struct knot) knots; /* by rank, site and peer; then a last one */
    uint32_t *first_knots;    /* of each rank, and one more */
    uint32_t rounds;          /* a power of two */
    uint32_t *ends; /* by knot and round: the lead that ends in work */
};

void causes_destroy(struct causes *causes)
{
    if (!causes)
        return;
    ARRAY_CLEAR(&causes->leads);
    ARRAY_CLEAR(&causes->knots);
    free(causes->first_knots);
    free(causes->ends);
    free(causes);
}

static uint64_t place_of(uint16_t site, int32_t peer)
{
    return (uint64_t)site << 32 | (uint32_t)peer;
}

static int by_knot(const void *left, const void *right)
{
    const struct lead *a = left;
    const struct lead *b = right;
    int order = ORDER(place_of(a->site, a->peer), place_of(b->site, b->peer));

    if (!order)
        order = ORDER(place_of(a->step_site, (int32_t)a->late),
                      place_of(b->step_site, (int32_t)b->late));
    if (!order)
        order = ORDER(place_of(a->next_site, a->next_peer),
                      place_of(b->next_site, b->next_peer));
    return order ? order : ORDER(a->kind, b->kind);
}

/* Adds to the previous lead if that is alike, as it often is. */
static int add_lead(struct causes *causes, size_t first, struct lead lead)
{
    struct lead *added;

    if (lead.length <= 0)
        return 0;
    for (size_t i = causes->leads.count;
         i > first && i + 4 > causes->leads.count; i--) {
        if (by_knot(&causes->leads.items[i - 1], &lead) == 0) {
            causes->leads.items[i - 1].length += lead.length;
            return 0;
        }
    }
    added = ARRAY_PUSH(&causes->leads);
    if (added)
        *added = lead;
    return added ? 0 : -1;
}

/* Of the late rank's own call, only the waiting passes on. */
static int add_side(const struct waits *waits, size_t first,
                    const struct side *side)
{
    const struct side *late = &waits->sides.items[side->late];
    const struct tally *tally =
        side->passed > 0 ? tally_find(waits, late->rank, late->prior_site)
                         : NULL;
    float passed = tally && tally->judged > 0
                       ? (float)(side->passed * tally->wait / tally->judged)
                       : 0;
    struct lead lead = {
        .late = late->rank,
        .peer = side->role <= RECORD_PROBE ? side->peer : NO_RANK,
        .next = NO_KNOT,
        .length = side->wait - passed,
        .site = side->site,
        .step_site = late->step_site,
        .kind = side->kind,
    };

    if (add_lead(waits->causes, first, lead) < 0)
        return -1;
    lead.length = passed;
    lead.next_site = late->prior_site;
    lead.next_peer = late->prior_peer;
    return add_lead(waits->causes, first, lead);
}

static int add_knot(struct causes *causes, size_t first, uint32_t rank)
{
    struct knot *knot = ARRAY_PUSH(&causes->knots);

    if (knot)
        *knot = (struct knot){.first = (uint32_t)first, .rank = rank};
    return knot ? 0 : -1;
}

/* Sort a rank's leads, which start at 'first', and merge those alike. */
static int tie_knots(struct causes *causes, size_t first, uint32_t rank)
{
    struct lead *leads = causes->leads.items;
    size_t count = causes->leads.count;
    size_t kept = first;

    if (count > first)
        qsort(leads + first, count - first, sizeof(*leads), by_knot);
    for (size_t i = first; i < count; i++) {
        struct lead *last = kept > first ? &leads[kept - 1] : NULL;

        if (last && by_knot(last, &leads[i]) == 0) {
            last->length += leads[i].length;
            continue;
        }
        if ((!last || last->site != leads[i].site ||
             last->peer != leads[i].peer) &&
            add_knot(causes, kept, rank) < 0)
            return -1;
        leads[kept++] = leads[i];
    }
    causes->leads.count = kept;
    return 0;
}

static int gather_leads(const struct waits *waits)
{
    struct causes *causes = waits->causes;

    for (uint32_t rank = 0; rank < waits->size; rank++) {
        struct span sides = waits->parties[rank].sides;
        size_t first = causes->leads.count;

        causes->first_knots[rank] = causes->knots.count;
        for (size_t i = sides.first; i < sides.first + sides.count; i++)
            if (waits->sides.items[i].wait > 0 &&
                add_side(waits, first, &waits->sides.items[i]) < 0)
                return -1;
        if (tie_knots(causes, first, rank) < 0)
            return -1;
    }
    causes->first_knots[waits->size] = causes->knots.count;
    return add_knot(causes, causes->leads.count, waits->size);
}

/* The knot for the lead's peer, or failing that another at the same site. */
static uint32_t find_next(const struct causes *causes, const struct lead *lead)
{
    uint32_t first = causes->first_knots[lead->late];
    uint32_t end = causes->first_knots[lead->late + 1];
    const struct lead *leads = causes->leads.items;
    const struct knot *knots = causes->knots.items;
    uint32_t low = first;

    for (uint32_t high = end; low < high;) {
        uint32_t middle = (low + high) / 2;
        const struct lead *at = &leads[knots[middle].first];

        if (place_of(at->site, at->peer) <
            place_of(lead->next_site, lead->next_peer))
            low = middle + 1;
        else
            high = middle;
    }
    if (low < end && leads[knots[low].first].site == lead->next_site)
        return low;
    if (low > first && leads[knots[low - 1].first].site == lead->next_site)
        return low - 1;
    return NO_KNOT;
}

/* Over the rounds, a knot's choices are spread evenly along its leads. */
static uint32_t choose(const struct causes *causes, uint32_t knot,
                       uint32_t round, uint32_t attempt)
{
    const struct lead *leads = causes->leads.items;
    uint32_t at = causes->knots.items[knot].first;
    uint32_t end = causes->knots.items[knot + 1].first;
    uint64_t hash = hash_mix(((uint64_t)knot << 8 | attempt) + 1);
    uint32_t step = (round * (hash | 1) + (hash >> 8)) % causes->rounds;
    double left = 0;

    for (uint32_t i = at; i < end; i++)
        left += leads[i].length;
    left *= (step + mpi_key_draw(hash)) / causes->rounds;
    for (; at + 1 < end && left > leads[at].length; at++)
        left -= leads[at].length;
    return at;
}

/* A path that can only go round in a loop ends at the last late rank. */
static void follow(struct causes *causes, uint32_t knot, uint32_t round,
                   uint32_t *path)
{
    uint32_t *ends = causes->ends + round;
    size_t stride = causes->rounds;
    size_t length = 0;
    uint32_t end = ends[knot * stride];

    while (end == UNSEEN) {
        uint32_t attempt = 0;
        uint32_t lead;

        ends[knot * stride] = ON_PATH;
        path[length++] = knot;
        do {
            lead = choose(causes, path[length - 1], round, attempt);
            knot = causes->leads.items[lead].next;
            end = knot == NO_KNOT ? lead : ends[knot * stride];
        } while (end == ON_PATH && ++attempt < TRIES_IN_A_LOOP);
        if (end == ON_PATH)
            end = lead;
    }
    while (length > 0)
        ends[path[--length] * stride] = end;
}

int causes_trace(struct waits *waits)
{
    struct causes *causes = waits->causes = calloc(1, sizeof(*causes));
    uint32_t *path;
    size_t knots;

    if (!causes)
        return -1;
    causes->first_knots = calloc((size_t)waits->size + 1, sizeof(uint32_t));
    if (!causes->first_knots || gather_leads(waits) < 0)
        return -1;
    ARRAY_CLEAR(&waits->sides);
    ARRAY_EACH (lead, &causes->leads)
        if (lead->next_site)
            lead->next = find_next(causes, lead);

    knots = causes->knots.count;
    causes->rounds = MOST_ROUNDS;
    while (causes->rounds > 1 && causes->rounds * knots > MOST_ENDS)
        causes->rounds /= 2;
    causes->ends = malloc(knots * causes->rounds * sizeof(*causes->ends));
    path = causes->ends ? malloc(knots * sizeof(*path)) : NULL;
    if (!path)
        return -1;
    for (size_t i = 0; i < knots * causes->rounds; i++)
        causes->ends[i] = UNSEEN;
    ARRAY_EACH (lead, &causes->leads)
        for (uint32_t round = 0;
             lead->next != NO_KNOT && round < causes->rounds; round++)
            follow(causes, lead->next, round, path);
    free(path);
    return 0;
}

static int by_cause(const void *left, const void *right)
{
    const struct mpi_wait *a = left;
    const struct mpi_wait *b = right;

    if (a->site != b->site || a->kind != b->kind)
        return a->site != b->site ? ORDER(a->site, b->site)
                                  : ORDER(a->kind, b->kind);
    return a->cause != b->cause ? ORDER(a->cause, b->cause)
                                : ORDER(a->cause_site, b->cause_site);
}

static bool absorb(struct mpi_wait *into, const struct mpi_wait *wait)
{
    if (by_cause(into, wait) != 0)
        return false;
    into->wait_ns += wait->wait_ns;
    if (into->peer != wait->peer)
        into->peer = NO_RANK;
    return true;
}

/* A first cause worked during the wait, so it is never the rank that waited.
 * Where the paths say so, the late rank was held up in MPI by something else.
 */
static const struct lead *find_end(const struct causes *causes, uint32_t rank,
                                   const struct lead *lead, uint32_t round)
{
    size_t rounds = causes->rounds;

    for (size_t i = 0; lead->next != NO_KNOT && i < TRIES_IN_A_LOOP; i++) {
        uint32_t end = causes->ends[lead->next * rounds + (round + i) % rounds];

        if (causes->leads.items[end].late != rank)
            return &causes->leads.items[end];
    }
    return lead;
}

static int list_lead(const struct causes *causes, uint32_t rank,
                     const struct lead *lead, double share,
                     struct mpi_profile *mpi)
{
    uint32_t parts = lead->next == NO_KNOT ? 1 : causes->rounds;

    for (uint32_t part = 0; part < parts; part++) {
        const struct lead *end = find_end(causes, rank, lead, part);
        struct mpi_wait wait = {
            .site = lead->site,
            .kind = lead->kind,
            .peer = (int32_t)lead->late,
            .cause = (int32_t)end->late,
            .cause_site = end->step_site,
            .wait_ns = llround(lead->length * share / parts),
        };
        size_t count = mpi->waits.count;

        if (wait.wait_ns == 0 ||
            (count > 0 && absorb(&mpi->waits.items[count - 1], &wait)))
            continue;
        if (!ARRAY_PUSH(&mpi->waits))
            return -1;
        mpi->waits.items[count] = wait;
    }
    return 0;
}

int causes_list(const struct waits *waits, uint32_t rank, double share,
                struct mpi_profile *mpi)
{
    const struct causes *causes = waits->causes;
    uint32_t first = causes->knots.items[causes->first_knots[rank]].first;
    uint32_t end = causes->knots.items[causes->first_knots[rank + 1]].first;
    size_t kept = 0;

    for (uint32_t i = first; i < end; i++)
        if (list_lead(causes, rank, &causes->leads.items[i], share, mpi) < 0)
            return -1;
    if (mpi->waits.count > 1)
        qsort(mpi->waits.items, mpi->waits.count, sizeof(struct mpi_wait),
              by_cause);
    ARRAY_EACH (wait, &mpi->waits)
        if (kept == 0 || !absorb(&mpi->waits.items[kept - 1], wait))
            mpi->waits.items[kept++] = *wait;
    mpi->waits.count = kept;
    return 0;
}
