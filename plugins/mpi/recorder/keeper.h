/* keeper.h - the fixed-size sample of operations; see model/mpi_sample.h. */
#ifndef HPCPROF_MPI_KEEPER_H
#define HPCPROF_MPI_KEEPER_H

#include "common/base/hash.h"
#include "plugins/mpi/recorder/history.h"

#pragma GCC visibility push(hidden)

/* The rank's side of one message or collective, from its post onwards. */
struct operation {
    uint64_t key;     /* 0 if partners cannot agree on one */
    int64_t previous; /* the start of the channel's previous post */
    struct moment posted;
    int32_t peer; /* for a collective, the number of members */
    int32_t tag;
    uint8_t role;
    uint8_t flags;
};

/* The least weight / draw that is kept. It only rises. */
extern uint64_t keeper_threshold;

void keeper_start(int world_size);
__attribute__((noinline)) void keeper_keep(struct operation operation,
                                           struct call call);

/* A channel's keys start from a hash and advance by the golden ratio. Their
 * draws are then spread more evenly than random ones, whatever the period of
 * the program's loop.
 */
#define KEY_STEP UINT64_C(0x9e3779b97f4a7c15)

static inline uint64_t operation_key(uint64_t channel, uint64_t sequence)
{
    return channel + sequence * KEY_STEP;
}

static inline struct moment call_moment(const struct call *call)
{
    return (struct moment){.number = history.count, .at = call->start};
}

/* 'call' has completed the operation. Most offers cost one comparison. */
static inline void keeper_offer(const struct operation *operation,
                                const struct call *call)
{
    int64_t least =
        (int64_t)((unsigned __int128)keeper_threshold * operation->key >> 64);

    if (UNLIKELY(operation->key && call->end - operation->previous > least))
        keeper_keep(*operation, *call);
}

/* As keeper_offer, for the one operation that stands for the whole call. */
static inline void keeper_decide(struct operation *operation, struct call *call)
{
    if (!operation->key)
        return;
    call_judge(call);
    operation->flags |= RECORD_DECIDES;
    keeper_offer(operation, call);
}

#pragma GCC visibility pop

#endif
