/* fit.h - the difference between two clocks, from what events tell of it. */
#ifndef HPCPROF_WAITS_FIT_H
#define HPCPROF_WAITS_FIT_H

#include <stdbool.h>
#include <stdint.h>

#include "common/base/array.h"

enum clue_kind {
    CLUE_AT_MOST,  /* certain: an effect does not come before its cause */
    CLUE_AT_LEAST, /* the same */
    CLUE_ABOUT,    /* likely: two calls that blocked ended together */
};

/* At 'time' on the first clock, the second was ahead by 'value' or so. */
struct clue {
    uint64_t pair; /* the two clocks; the fit ignores it */
    double time;
    double value;
    enum clue_kind kind;
    bool leans_high; /* of a likely one: latency makes it too high, not too low
                      */
};

/* The difference from 'from' until the next piece's 'from'. */
struct piece {
    uint64_t pair;
    double from;
    double middle;
    double offset; /* at 'middle' */
    double drift;
    double error;
    double drift_error;
};

struct pieces {
    ARRAY(struct piece) list;
};

/* Append the pieces that fit these clues, which are in order of time; none, if
 * they tell too little. Returns -1 if memory ran out.
 */
int fit_clues(const struct clue *clues, size_t count, struct pieces *pieces);

#endif
