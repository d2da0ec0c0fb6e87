/* state.h - what the steps of the wait analysis share.
 *
 * The steps are: join.c groups the ranks' records by key; clocks.c aligns the
 * nodes; judge.c finds each sampled call's wait; estimate.c scales those to the
 * sites' totals; causes.c follows each wait to where it began. Times are in
 * nanoseconds.
 */
#ifndef HPCPROF_WAITS_STATE_H
#define HPCPROF_WAITS_STATE_H

#include "merge/waits/waits.h"

#define NO_SIDE UINT32_MAX

enum outcome {
    OUTCOME_ALONE,  /* a partner did not happen to keep its record */
    OUTCOME_JUDGED, /* its wait is known */
    OUTCOME_LOST,   /* no sample could have told */
};

/* A struct mpi_record, made small, with what the analysis learns of it. */
struct side {
    uint64_t key;
    int64_t end; /* on the clock of its rank's domain, once solving starts */
    int64_t post_ago;
    float busy;
    float own_chance;   /* of being kept */
    float chance;       /* once judged: of all sides being kept */
    float resume_after; /* the post */
    float prior;
    float prior_before; /* from that call's end to the post */
    float wait;
    float passed;  /* the part of 'wait' in which the late rank was in MPI */
    uint32_t late; /* the side that was waited for */
    uint32_t next; /* with the same key */
    uint32_t rank;
    int32_t peer;
    int32_t tag;
    int32_t prior_peer;
    uint16_t site;
    uint16_t prior_site;
    uint16_t step_site;
    uint8_t role : 4;
    uint8_t kind : 4; /* enum wait_kind */
    uint8_t flags : 4;
    uint8_t outcome : 2;
    uint8_t is_first : 1; /* of the sides with its key */
};

/* One site's exact totals, and the estimates for it. */
struct tally {
    uint32_t site;
    double time;
    double judged;
    double wait;
    double lost; /* the part of 'judged' that could not be judged after all */
};

/* A stretch of one of the arrays in struct waits. */
struct span {
    size_t first;
    size_t count;
};

struct party {
    bool present;
    bool finalized;
    uint32_t domain; /* the ranks of a domain share a clock */
    uint64_t clock_id;
    int64_t origin_ticks;
    double ns_per_tick;
    int64_t origin_unix_ns;
    double shift; /* the domain's time is shift + scale * the sample's */
    double scale;
    double threshold;
    double clock_error; /* the worst among its judged calls */
    double wait_error;
    struct span sides;   /* by end */
    struct span tallies; /* by site */
};

struct waits {
    uint32_t size;
    struct party *parties;
    ARRAY(struct side) sides;
    ARRAY(struct tally) tallies;
    uint32_t reference; /* the lowest rank that is present */
    uint32_t domains;
    double highest_threshold;
    bool is_complete; /* every rank is present, to its end */
    double unaligned; /* the time lost for want of a common clock */
    struct clocks *clocks;
    struct causes *causes;
};

/* The sides of one message or collective. */
struct group {
    ARRAY(struct side *) sides;
    struct side *send; /* these three may be NULL */
    struct side *receive;
    struct side *root;
    bool is_message;
    bool is_whole;     /* a collective has every member's side */
    bool synchronises; /* and every one of them says so */
};

/* These return -1 if memory ran out. */
int join_sides(struct waits *waits);
int join_visit(struct waits *waits,
               int (*visit)(struct waits *, struct group *, void *),
               void *context);
int judge_sides(struct waits *waits);

/* Afterwards each deciding side's 'wait' and 'passed' are its share of the
 * site's estimate, and other sides' are 0.
 */
int estimate_waits(struct waits *waits);

/* NULL if the rank has no such site. */
struct tally *tally_find(const struct waits *waits, uint32_t rank,
                         uint32_t site);

static inline int64_t side_post(const struct side *side)
{
    return side->end - side->post_ago;
}

static inline uint32_t side_domain(const struct waits *waits,
                                   const struct side *side)
{
    return waits->parties[side->rank].domain;
}

static inline double clamp(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
