/* clues.c - what messages and collectives tell about two domains' clocks. */
#include "merge/waits/clues.h"

#include <math.h>
#include <stdlib.h>

/* A call this long was probably ended by what its partner did. */
#define BLOCKED_NS 20e3
#define MOST_COLLECTIVE_CLUES 2e6

/* The calls of one domain in one collective. */
struct extent {
    bool seen;
    double last_post;
    double first_end;
    const struct side *first; /* the one that ended then */
};

struct gathering {
    struct clues *clues;
    struct extent *extents; /* for each domain */
    double collective_share;
    bool failed;
};

/* The event at 'a_time' in 'a' came before, or with, that in 'b'. */
static void add_clue(struct gathering *gathering, uint32_t a, double a_time,
                     uint32_t b, double b_time, bool together)
{
    struct clue *clue = ARRAY_PUSH(&gathering->clues->list);

    if (!clue) {
        gathering->failed = true;
        return;
    }
    clue->pair = pair_of(a, b);
    clue->time = a < b ? a_time : b_time;
    clue->value = a < b ? b_time - a_time : a_time - b_time;
    clue->kind = together ? CLUE_ABOUT : a < b ? CLUE_AT_MOST : CLUE_AT_LEAST;
    clue->leans_high = a < b;
}

static bool was_blocked(const struct side *side)
{
    return side->flags & RECORD_DECIDES && side->busy > BLOCKED_NS;
}

/* Its call ended when the operation did, and not at some later MPI_Wait. */
static bool ended_promptly(const struct side *side)
{
    return was_blocked(side) || (float)side->post_ago < side->busy + BLOCKED_NS;
}

static void gather_message(const struct waits *waits, const struct group *group,
                           struct gathering *gathering)
{
    const struct side *send = group->send;

    ARRAY_EACH (entry, &group->sides) {
        const struct side *side = *entry;
        uint32_t from = side_domain(waits, send);
        uint32_t to = side_domain(waits, side);

        if (from == to || side->tag != send->tag)
            continue;
        add_clue(gathering, from, (double)side_post(send), to,
                 (double)side->end, false);
        if (was_blocked(send) && ended_promptly(side))
            add_clue(gathering, from, (double)send->end, to, (double)side->end,
                     true);
        else if (was_blocked(side))
            add_clue(gathering, from, (double)side_post(send), to,
                     (double)side->end, true);
    }
}

uint32_t clues_home(const struct waits *waits, const struct group *group)
{
    uint32_t home = UINT32_MAX;

    if (group->root)
        return side_domain(waits, group->root);
    ARRAY_EACH (side, &group->sides)
        if (side_domain(waits, *side) < home)
            home = side_domain(waits, *side);
    return home;
}

static void gather_synchronised(uint32_t home, uint32_t other,
                                struct gathering *gathering)
{
    struct extent a = gathering->extents[home];
    struct extent b = gathering->extents[other];

    add_clue(gathering, home, a.last_post, other, b.first_end, false);
    add_clue(gathering, other, b.last_post, home, a.first_end, false);
    /* The shorter call came last, and released the other. */
    if (a.first_end - a.last_post < b.first_end - b.last_post)
        add_clue(gathering, home, a.first_end, other, b.first_end, true);
    else
        add_clue(gathering, other, b.first_end, home, a.first_end, true);
}

/* Fences, and barriers that do not block or that join two groups. */
static void gather_barrier(uint32_t home, uint32_t other,
                           struct gathering *gathering)
{
    struct extent a = gathering->extents[home];
    struct extent b = gathering->extents[other];

    if (a.first && (was_blocked(a.first) || was_blocked(b.first)) &&
        ended_promptly(a.first) && ended_promptly(b.first))
        add_clue(gathering, home, a.first_end, other, b.first_end, true);
}

/* Data from the root is like a message. So is data to it, but of several
 * senders any may have been the one that it waited for.
 */
static void gather_rooted(const struct waits *waits, const struct group *group,
                          const struct side *side, struct gathering *gathering)
{
    const struct side *root = group->root;
    uint32_t home = side_domain(waits, root);
    uint32_t other = side_domain(waits, side);
    struct extent extent = gathering->extents[other];
    double post = (double)side_post(root);

    if (root->role == RECORD_BROADCAST) {
        add_clue(gathering, home, post, other, extent.first_end, false);
        if (was_blocked(side))
            add_clue(gathering, home, post, other, extent.first_end, true);
        return;
    }
    add_clue(gathering, other, extent.last_post, home, (double)root->end,
             false);
    if (was_blocked(root) && waits->domains == 2 &&
        gathering->extents[home].last_post < (double)root->end - BLOCKED_NS)
        add_clue(gathering, other, extent.last_post, home, (double)root->end,
                 true);
}

static void gather_collective(const struct waits *waits,
                              const struct group *group,
                              struct gathering *gathering)
{
    uint32_t home = clues_home(waits, group);

    ARRAY_EACH (side, &group->sides) {
        struct extent *extent = &gathering->extents[side_domain(waits, *side)];

        if (!extent->seen)
            *extent = (struct extent){
                .seen = true, .last_post = -INFINITY, .first_end = INFINITY};
        extent->last_post = fmax(extent->last_post, (double)side_post(*side));
        if ((double)(*side)->end < extent->first_end) {
            extent->first_end = (double)(*side)->end;
            extent->first = *side;
        }
    }
    gathering->extents[home].seen = false;
    ARRAY_EACH (side, &group->sides) {
        uint32_t domain = side_domain(waits, *side);
        struct extent *extent = &gathering->extents[domain];

        if (!extent->seen)
            continue;
        extent->seen = false;
        if (group->synchronises)
            gather_synchronised(home, domain, gathering);
        else if (group->root)
            gather_rooted(waits, group, extent->first, gathering);
        else
            gather_barrier(home, domain, gathering);
    }
}

static int gather(struct waits *waits, struct group *group, void *context)
{
    struct gathering *gathering = context;
    double draw = (uint16_t)(group->sides.items[0]->key >> 1) * 0x1p-16;

    if (group->is_message && group->send)
        gather_message(waits, group, gathering);
    else if (!group->is_message &&
             (group->synchronises || group->root ||
              group->sides.items[0]->role == RECORD_BARRIER) &&
             draw < gathering->collective_share)
        gather_collective(waits, group, gathering);
    return gathering->failed ? -1 : 0;
}

int clues_gather(struct waits *waits, struct clues *clues)
{
    double groups = (double)(waits->sides.count + 1) / waits->size;
    struct gathering gathering = {
        .clues = clues,
        .extents = calloc(waits->domains, sizeof(struct extent)),
        .collective_share = MOST_COLLECTIVE_CLUES / 3 / waits->domains / groups,
    };
    int result = gathering.extents ? join_visit(waits, gather, &gathering) : -1;

    free(gathering.extents);
    return result;
}
