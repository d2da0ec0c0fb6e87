/* judge.c - how long each sampled call waited, and for whom. */
#include <math.h>
#include <stdlib.h>

#include "merge/waits/clocks.h"
#include "merge/waits/clues.h"

/* An arrival just after a long call's end, by another clock, was before it. */
#define SLACK_SHARE (1.0 / 64)
/* Clocks known no better than this cannot judge a shorter call. */
#define VAGUE_NS 50e3

/* A member of a collective, on the group's common clock. */
struct arrival {
    double post;
    struct side *side;
};

struct arrivals {
    ARRAY(struct arrival) list;
};

static double slack(const struct side *side, double clock_error)
{
    return clock_error > 0 ? clock_error + SLACK_SHARE * side->busy : 0;
}

static void lose(struct waits *waits, struct side *side, bool for_clocks)
{
    side->outcome = OUTCOME_LOST;
    if (for_clocks && side->flags & RECORD_DECIDES)
        waits->unaligned += side->busy / side->chance;
}

/* 'late' arrived 'ago' before the end of side's call, which was 'after' its
 * own post.
 */
static void settle(struct waits *waits, struct side *side,
                   const struct side *late, double ago, double after,
                   double clock_error)
{
    struct party *party = &waits->parties[side->rank];

    if (clock_error > VAGUE_NS && clock_error > side->busy &&
        side->busy > VAGUE_NS / 10) {
        lose(waits, side, true);
        return;
    }
    side->outcome = OUTCOME_JUDGED;
    side->late = (uint32_t)(late - waits->sides.items);
    side->wait = late->rank == side->rank
                     ? 0
                     : (float)clamp(side->busy - ago, 0, side->busy);
    side->passed = (float)clamp(
        side->wait - fmax(late->prior_before + after, 0), 0, late->prior);
    if (side->wait > 0)
        party->clock_error = fmax(party->clock_error, clock_error);
}

/* A partner that waited this long would have kept its record, had it one. */
static bool partner_is_missing(const struct waits *waits,
                               const struct side *side)
{
    double priority = side->busy / mpi_key_draw(side->key);
    const struct party *peer;

    if (side->role > RECORD_PROBE)
        return !waits->is_complete && priority > waits->highest_threshold;
    if (side->peer < 0 || (uint32_t)side->peer >= waits->size)
        return true;
    peer = &waits->parties[side->peer];
    return !peer->present || (!peer->finalized && priority > peer->threshold);
}

/* A send that ended before its receiver came did not need it. */
static void judge_send(struct waits *waits, struct side *send,
                       const struct side *receive, double post_ago,
                       double error)
{
    double after = receive->resume_after;

    if (post_ago - after < -slack(send, error))
        after = 0;
    send->kind = WAIT_LATE_RECEIVER;
    settle(waits, send, receive,
           post_ago < -slack(send, error) ? INFINITY : post_ago - after, after,
           error);
}

static void judge_message_side(struct waits *waits, struct side *side,
                               const struct side *other)
{
    double post = (double)side_post(other);
    struct conversion to =
        clocks_convert(waits->clocks, side_domain(waits, other),
                       side_domain(waits, side), post);
    double post_ago = (double)side->end - post - to.offset;

    /* Tags of one class, received out of order, are numbered unlike. */
    if (side->tag != other->tag || (uint32_t)side->peer != other->rank) {
        lose(waits, side, false);
    } else if (!isfinite(to.error)) {
        lose(waits, side, true);
    } else if (side->role == RECORD_SEND) {
        judge_send(waits, side, other, post_ago, to.error);
    } else {
        side->kind = WAIT_LATE_SENDER;
        settle(waits, side, other, post_ago, 0, to.error);
    }
    side->chance = fminf(side->chance, other->own_chance);
}

static void judge_message(struct waits *waits, struct group *group)
{
    ARRAY_EACH (entry, &group->sides) {
        struct side *side = *entry;
        bool sends = side->role == RECORD_SEND;
        const struct side *other = sends ? group->receive : group->send;

        if (other)
            judge_message_side(waits, side, other);
        else if (partner_is_missing(waits, side))
            lose(waits, side, false);
    }
}

static int by_post(const void *left, const void *right)
{
    const struct arrival *a = left;
    const struct arrival *b = right;

    return a->post != b->post ? ORDER(a->post, b->post)
                              : ORDER(a->side->rank, b->side->rank);
}

/* Returns the error of the common clock, which may be infinite. */
static double place_arrivals(const struct waits *waits,
                             const struct group *group,
                             struct arrival *arrivals)
{
    uint32_t home = clues_home(waits, group);
    double error = 0;

    for (size_t i = 0; i < group->sides.count; i++) {
        struct side *side = group->sides.items[i];
        double post = (double)side_post(side);
        struct conversion to =
            clocks_convert(waits->clocks, side_domain(waits, side), home, post);

        arrivals[i] = (struct arrival){.post = post + to.offset, .side = side};
        error = fmax(error, to.error);
    }
    if (isfinite(error) || !group->synchronises)
        return error;
    /* All leave together, so the shortest call came last. */
    for (size_t i = 0; i < group->sides.count; i++)
        arrivals[i].post = -(double)arrivals[i].side->post_ago;
    return 0;
}

static enum wait_kind kind_of(const struct side *side)
{
    switch (side->role) {
    case RECORD_BARRIER:
        return WAIT_BARRIER;
    case RECORD_BROADCAST:
        return side->flags & RECORD_ROOT ? WAIT_LATE_RECEIVER
                                         : WAIT_LATE_BROADCAST;
    case RECORD_REDUCE:
        return WAIT_EARLY_REDUCE;
    default:
        return WAIT_N_TO_N;
    }
}

/* The last of the sorted arrivals by 'time', or else the first. */
static const struct arrival *last_by(const struct arrival *arrivals,
                                     size_t count, double time)
{
    while (count > 1) {
        size_t half = count / 2;

        if (arrivals[half].post <= time)
            arrivals += half;
        count -= half;
    }
    return arrivals;
}

/* Which members a call needs is up to MPI's algorithm, so it is taken to have
 * waited for the last that arrived before it ended.
 */
static void judge_arrivals(struct waits *waits, const struct group *group,
                           struct arrival *arrivals, double error)
{
    size_t count = group->sides.count;
    const struct arrival *last = arrivals;
    float chance = 1;

    if (!group->synchronises)
        qsort(arrivals, count, sizeof(*arrivals), by_post);
    for (size_t i = 0; i < count; i++) {
        chance = fminf(chance, arrivals[i].side->own_chance);
        if (by_post(&arrivals[i], last) > 0)
            last = &arrivals[i];
    }
    for (size_t i = 0; i < count; i++) {
        struct side *side = arrivals[i].side;
        double end = arrivals[i].post + (double)side->post_ago;
        const struct arrival *late =
            group->synchronises
                ? last
                : last_by(arrivals, count, end + slack(side, error));

        side->chance = chance;
        side->kind = kind_of(side);
        settle(waits, side, late->side, end - late->post, 0, error);
    }
}

static int judge(struct waits *waits, struct group *group, void *context)
{
    struct arrivals *arrivals = context;
    double error;

    if (group->is_message) {
        judge_message(waits, group);
        return 0;
    }
    if (!group->is_whole) {
        ARRAY_EACH (side, &group->sides)
            if (partner_is_missing(waits, *side))
                lose(waits, *side, false);
        return 0;
    }
    arrivals->list.count = 0;
    if (!ARRAY_GROW(&arrivals->list, group->sides.count))
        return -1;
    error = place_arrivals(waits, group, arrivals->list.items);
    if (isfinite(error))
        judge_arrivals(waits, group, arrivals->list.items, error);
    else
        ARRAY_EACH (side, &group->sides)
            lose(waits, *side, true);
    return 0;
}

int judge_sides(struct waits *waits)
{
    struct arrivals arrivals = {0};
    int result = join_visit(waits, judge, &arrivals);

    ARRAY_CLEAR(&arrivals.list);
    return result;
}
