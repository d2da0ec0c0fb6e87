/* channels.c - growing and bounding the tables of channels. */
#include "plugins/mpi/recorder/channels.h"

#include <stdlib.h>

#define FIRST_SLOTS 16
#define MOST_CHANNELS 32768 /* in all communicators together */

static uint32_t total;

void channels_clear(struct channels *channels)
{
    total -= channels->count;
    free(channels->slots);
    *channels = (struct channels){0};
}

static bool grow(struct channels *channels)
{
    struct channels old = *channels;
    uint32_t size = old.slots ? 2 * (old.mask + 1) : FIRST_SLOTS;
    struct channel *slots = calloc(size, sizeof(*slots));

    if (!slots)
        return false;
    channels->slots = slots;
    channels->mask = size - 1;
    for (uint32_t i = 0; old.slots && i <= old.mask; i++)
        if (old.slots[i].name)
            *channel_slot(channels, old.slots[i].name) = old.slots[i];
    free(old.slots);
    return true;
}

struct channel *channel_add(struct channels *channels, uint32_t name)
{
    struct channel *channel;

    if (channels->closed || total == MOST_CHANNELS ||
        (2 * channels->count >= channels->mask && !grow(channels))) {
        channels->closed = true;
        return NULL;
    }
    channel = channel_slot(channels, name);
    *channel = (struct channel){.name = name, .last_post = channels->created};
    channels->count++;
    total++;
    return channel;
}
