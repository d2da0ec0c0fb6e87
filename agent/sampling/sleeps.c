/* sleeps.c - the counts of the stacks in which threads were seen asleep. */
#include "agent/sampling/sleeps.h"

#define MAX_SLEEPS 65536

static struct sleep *get(struct sleeps *sleeps, const struct sleep_key *key)
{
    struct sleep *sleep;

    HASH_FIND(hh, sleeps->all, key, sizeof(*key), sleep);
    if (sleep || HASH_COUNT(sleeps->all) == MAX_SLEEPS ||
        !(sleep = calloc(1, sizeof(*sleep))))
        return sleep;
    sleep->key = *key;
    HASH_ADD(hh, sleeps->all, key, sizeof(*key), sleep);
    if (MAP_HOLDS(sleep))
        return sleep;
    free(sleep);
    return NULL;
}

bool sleeps_add(struct sleeps *sleeps, const struct sleep_key *key,
                int64_t weight_ns, struct sleep **fresh)
{
    struct sleep *sleep = get(sleeps, key);

    if (!sleep)
        return false;
    sleep->count++;
    sleep->weight_ns += weight_ns;
    if (!key->tag)
        return true;
    if (sleep->fresh_count++ == 0) {
        sleep->next_fresh = *fresh;
        *fresh = sleep;
    }
    sleep->fresh_weight_ns += weight_ns;
    return true;
}

void sleeps_settle(struct sleeps *sleeps, struct sleep **fresh, uint32_t flags)
{
    for (struct sleep *from = *fresh; from; from = from->next_fresh) {
        struct sleep_key key = from->key;
        struct sleep *to;

        key.tag |= flags;
        to = get(sleeps, &key);
        if (to) {
            from->count -= from->fresh_count;
            from->weight_ns -= from->fresh_weight_ns;
            to->count += from->fresh_count;
            to->weight_ns += from->fresh_weight_ns;
        }
        from->fresh_count = 0;
        from->fresh_weight_ns = 0;
    }
    *fresh = NULL;
}

void sleeps_clear(struct sleeps *sleeps)
{
    MAP_DESTROY(sleeps->all, free);
}
