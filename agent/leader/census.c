/* census.c - deciding, from a roster, which ending rank closes the result. */
#include "agent/leader/census.h"

#include <string.h>

struct census census_take(const struct bytes *roster, uint32_t size)
{
    struct census census = {.size = size};

    for (uint32_t rank = 0; rank < roster->data.count; rank++) {
        uint8_t presence = roster->data.items[rank];

        if (presence == PRESENCE_UNSEEN)
            continue;
        if (census.seen++ == 0)
            census.lowest = rank;
        census.running += presence == PRESENCE_RUNNING;
        if (rank >= census.size)
            census.size = rank + 1;
    }
    return census;
}

enum duty census_duty(const struct census *census,
                      const struct identity *identity,
                      const struct goodbye *goodbye, int64_t now_ns)
{
    bool may_hold = now_ns < goodbye->hold_until_ns;
    /* Rank 0 asks for each part by its lowest rank, so that one must stay. */
    bool carries = goodbye->may_carry && !identity_on_one_node(identity) &&
                   identity->rank == census->lowest;

    if (census->seen == 0) /* another node has closed it */
        return DUTY_NONE;
    if (identity->size > 0 && census->seen == census->size)
        return census->running > 0 ? DUTY_NONE : DUTY_CLOSE;
    if (census->running > 0)
        return carries && may_hold ? DUTY_WAIT : DUTY_NONE;
    if (may_hold && now_ns < goodbye->all_started_ns)
        return DUTY_WAIT;
    return carries && identity->size > 0 ? DUTY_CARRY : DUTY_CLOSE_PART;
}

bool census_speaks(const struct census *census, const struct identity *identity,
                   size_t local_ranks)
{
    return census->lowest == 0 || census->seen > local_ranks ||
           local_ranks < identity->local_size || identity->several_programs;
}

void census_list(const struct bytes *roster, char *text, size_t size)
{
    struct ranklist list = {0};
    bool whole = true;

    for (uint32_t rank = 0; rank < roster->data.count && whole; rank++)
        if (roster->data.items[rank] != PRESENCE_UNSEEN)
            whole = ranklist_add(&list, rank, rank) == 0;
    if (!whole || strchr(ranklist_format(&list, text, size), '.'))
        text[0] = '\0';
    ranklist_clear(&list);
}
