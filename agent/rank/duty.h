/* duty.h - what the leader's verdict leaves a rank to do at its end. */
#ifndef HPCPROF_RANK_DUTY_H
#define HPCPROF_RANK_DUTY_H

#include "common/model/ending.h"
#include "common/shipping/protocol.h"

struct duty_call {
    const struct options *options;
    const struct identity *identity;
    const struct ending *end;
    const struct verdict *verdict;
    struct bytes *blocks; /* what could not be stored; more may be added */
    int64_t deadline_ns;
};

/* Gather, merge and print, as far as that falls to this rank. */
void duty_do(const struct duty_call *call);

#endif
