/* join.c - finding the sides of each message and collective. */
#include <stdlib.h>
#include <string.h>

#include "merge/waits/state.h"

#define PREFETCHED 16

/* Kept keys are biased in their high half, so the low half places them. */
static size_t home_slot(uint64_t key, size_t slots)
{
    return (size_t)(((key & UINT32_MAX) * slots) >> 32);
}

int join_sides(struct waits *waits)
{
    struct side *sides = waits->sides.items;
    size_t count = waits->sides.count;
    size_t slots = count + count / 2 + 1;
    uint32_t *table = malloc(slots * sizeof(*table));

    if (!table)
        return -1;
    memset(table, 0xff, slots * sizeof(*table));
    for (size_t i = 0; i < count; i++) {
        size_t at = home_slot(sides[i].key, slots);

        if (i + PREFETCHED < count)
            __builtin_prefetch(
                &table[home_slot(sides[i + PREFETCHED].key, slots)]);
        while (table[at] != NO_SIDE && sides[table[at]].key != sides[i].key)
            at = at + 1 < slots ? at + 1 : 0;
        sides[i].next = table[at];
        sides[i].is_first = true;
        if (table[at] != NO_SIDE)
            sides[table[at]].is_first = false;
        table[at] = (uint32_t)i;
    }
    free(table);
    return 0;
}

static void describe(struct group *group)
{
    size_t count = group->sides.count;

    group->send = group->receive = group->root = NULL;
    group->is_message = group->is_whole = group->synchronises = true;
    ARRAY_EACH (entry, &group->sides) {
        struct side *side = *entry;

        if (side->role == RECORD_SEND)
            group->send = side;
        else if (side->role == RECORD_RECEIVE)
            group->receive = side;
        else if (side->role != RECORD_PROBE)
            group->is_message = false;
        if (side->flags & RECORD_ROOT)
            group->root = side;
        if (side->role <= RECORD_PROBE || (size_t)side->peer != count)
            group->is_whole = false;
        if (!(side->flags & RECORD_SYNCHRONISES))
            group->synchronises = false;
    }
}

int join_visit(struct waits *waits,
               int (*visit)(struct waits *, struct group *, void *),
               void *context)
{
    struct side *sides = waits->sides.items;
    struct group group = {0};
    int result = 0;

    for (size_t i = 0; result == 0 && i < waits->sides.count; i++) {
        if (!sides[i].is_first)
            continue;
        group.sides.count = 0;
        for (uint32_t at = i; result == 0 && at != NO_SIDE;
             at = sides[at].next) {
            struct side **entry = ARRAY_PUSH(&group.sides);

            if (entry)
                *entry = &sides[at];
            else
                result = -1;
        }
        if (result == 0) {
            describe(&group);
            result = visit(waits, &group, context);
        }
    }
    ARRAY_CLEAR(&group.sides);
    return result;
}
