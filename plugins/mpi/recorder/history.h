/* history.h - the rank's last few calls, from which a record learns what the
 * rank was doing while its partner waited.
 */
#ifndef HPCPROF_MPI_HISTORY_H
#define HPCPROF_MPI_HISTORY_H

#include "plugins/mpi/recorder/recorder.h"

#pragma GCC visibility push(hidden)

#define HISTORY_CALLS 128

struct past_call {
    int64_t start;
    int64_t end;
    int32_t peer;
    uint16_t site;
    uint8_t verdict;
};

struct history {
    uint64_t count; /* also the number of the call in progress */
    struct past_call calls[HISTORY_CALLS];
};

extern struct history history;

/* An instant at which the rank entered MPI. */
struct moment {
    uint64_t number; /* of that call */
    int64_t at;
};

struct past {
    struct past_call longest; /* zeroed if there was no call */
    uint16_t step_site;       /* the call before the longest step of work */
};

/* What the rank did between 'since' and 'until', as far as is remembered. */
struct past history_between(int64_t since, struct moment until);

/* When the rank came back to serve a receive that it posted: at its first call
 * that makes progress, or after a stretch of work that dwarfs the calls.
 */
struct moment history_resumption(struct moment posted, struct moment now);

static inline void history_add(const struct call *call)
{
    bool judged = call->verdict == VERDICT_JUDGED;

    history.calls[history.count++ % HISTORY_CALLS] = (struct past_call){
        .start = call->start - (judged ? call->polled : 0),
        .end = call->end,
        .peer = call->peer,
        .site = call->site->id,
        .verdict = call->verdict,
    };
}

static inline void history_extend(int64_t end)
{
    history.calls[(history.count - 1) % HISTORY_CALLS].end = end;
}

/* Polls without work between them are one entry. */
static inline void history_add_poll(const struct call *call)
{
    struct past_call *last =
        &history.calls[(history.count - 1) % HISTORY_CALLS];

    if (last->verdict == VERDICT_EMPTY && last->end == call->start)
        last->end = call->end;
    else
        history_add(call);
}

#pragma GCC visibility pop

#endif
