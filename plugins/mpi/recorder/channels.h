/* channels.h - the numbering of one communicator's messages.
 *
 * MPI delivers in order the messages between two ranks that have one tag, so
 * both ends number them alike. Tags are folded to keep the table small when
 * they change at every step; the modulus is prime, as tags are often multiples
 * of a round number.
 */
#ifndef HPCPROF_MPI_CHANNELS_H
#define HPCPROF_MPI_CHANNELS_H

#include "plugins/mpi/recorder/keeper.h"

#pragma GCC visibility push(hidden)

#define TAG_CLASSES 17U

struct channel {
    uint32_t name; /* 0 in a free slot */
    int64_t last_post;
    uint64_t key; /* of its next message; 0 until its first use */
};

/* Starts zeroed but for 'created'. */
struct channels {
    struct channel *slots;
    uint32_t mask;
    uint32_t count;
    bool closed; /* it was once full, so a new channel would be misnumbered */
    int64_t created;
};

void channels_clear(struct channels *channels);
RARE struct channel *channel_add(struct channels *channels, uint32_t name);

static inline struct channel *channel_slot(const struct channels *channels,
                                           uint32_t name)
{
    uint32_t at = (name * 0x9e3779b1U) >> 12;

    while (channels->slots[at & channels->mask].name != name &&
           channels->slots[at & channels->mask].name != 0)
        at++;
    return &channels->slots[at & channels->mask];
}

/* NULL if there is no room. The pointer lasts until 'slots' changes. */
static inline struct channel *channel_find(struct channels *channels,
                                           int32_t peer, int tag, bool sending)
{
    uint32_t name =
        1 + ((uint32_t)peer * TAG_CLASSES + (uint32_t)tag % TAG_CLASSES) * 2 +
        sending;
    struct channel *channel =
        channels->slots ? channel_slot(channels, name) : NULL;

    return channel && channel->name ? channel : channel_add(channels, name);
}

#pragma GCC visibility pop

#endif
