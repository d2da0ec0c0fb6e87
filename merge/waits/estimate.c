/* estimate.c - from the sampled calls' waits to each site's.
 *
 * A call that was certain to be kept, at least by its own rank, stands for
 * itself. The rest of the site's exact time gets the share of waiting that the
 * other sampled calls had, each weighted by the inverse of its chance.
 */
#include <math.h>
#include <stdlib.h>

#include "merge/waits/state.h"

/* The stated error is this many standard errors, plus that of the clocks. */
#define STANDARD_ERRORS 2

struct sums {
    /* Of the calls that stand for themselves. */
    double own_time;
    double own_wait;
    double own_lost;
    double variance;
    /* Of the others, weighted. */
    double count;
    double time;
    double wait;
    double lost;
    /* The factors that bring each kind to the site's estimate. */
    double own_scale;
    double scale;
};

/* A call waited as long as the latest of the operations that it completed. */
static void consult_siblings(struct side *sides, size_t count)
{
    for (size_t first = 0, end; first < count; first = end) {
        const struct side *longest = &sides[first];

        for (end = first; end < count && sides[end].end == longest->end; end++)
            if (sides[end].wait > longest->wait)
                longest = &sides[end];
        for (struct side *side = sides + first; side < sides + end; side++) {
            if (side->outcome != OUTCOME_JUDGED ||
                side->site != longest->site || side->wait >= longest->wait ||
                !(side->flags & RECORD_DECIDES))
                continue;
            side->wait = fminf(longest->wait, side->busy);
            side->passed = fminf(longest->passed, side->wait);
            side->late = longest->late;
            side->kind = longest->kind;
        }
    }
}

static bool stands_alone(const struct waits *waits, const struct side *side)
{
    return side->busy >= waits->parties[side->rank].threshold ||
           (side->chance >= 1 && side->outcome != OUTCOME_ALONE);
}

/* The weight of a side's time, or 0 if it is not to be used. A partner's chance
 * is in proportion to the wait at least, but not to the call's length, so a
 * call that was long for another reason would be joined rarely and then weigh
 * far too much. Such a call counts by its own length, joined or not.
 */
static double time_weight(const struct waits *waits, const struct side *side)
{
    double threshold = waits->highest_threshold;
    double by_length;

    if (side->outcome == OUTCOME_LOST)
        return 1 / side->chance;
    if (side->role <= RECORD_PROBE && (uint32_t)side->peer < waits->size)
        threshold = waits->parties[side->peer].threshold;
    by_length = fmin(side->own_chance, side->busy / fmax(threshold, 1));
    if (side->outcome == OUTCOME_JUDGED)
        return 1 / fmax(side->chance, by_length);
    return mpi_key_draw(side->key) < by_length ? 1 / by_length : 0;
}

static void add_side(const struct waits *waits, struct sums *sums,
                     const struct side *side)
{
    double weight = 1 / side->chance;
    bool lost = side->outcome == OUTCOME_LOST;

    if (stands_alone(waits, side)) {
        sums->own_time += side->busy;
        sums->own_lost += lost ? side->busy : 0;
        sums->own_wait += weight * side->wait;
    } else {
        sums->count += side->outcome != OUTCOME_ALONE;
        sums->time += time_weight(waits, side) * side->busy;
        sums->wait += weight * side->wait;
        sums->lost += lost ? weight * side->busy : 0;
    }
}

static void close_tally(struct tally *tally, struct sums *sums)
{
    double rest = fdim(tally->judged, sums->own_time);
    double wait;

    sums->scale = sums->time > 0 ? rest / sums->time : 0;
    tally->lost =
        sums->own_lost + (sums->time > 0 ? sums->lost * sums->scale : rest);
    tally->lost = fmin(tally->lost, tally->judged);
    wait = sums->own_wait + sums->wait * sums->scale;
    tally->wait = fmin(wait, tally->judged - tally->lost);
    sums->own_scale = wait > 0 ? tally->wait / wait : 0;
    /* A few calls that happen to agree do not show how much the rest vary. */
    if (sums->time > 0)
        sums->variance = pow(rest / (sums->count + 2), 2);
}

/* Returns how many waiting calls the side stands for. */
static double share_out(const struct waits *waits, struct side *side,
                        struct sums *sums)
{
    double weight = 1 / side->chance;
    double deviation = weight * side->wait;

    if (!stands_alone(waits, side) && sums->time > 0) {
        deviation -=
            time_weight(waits, side) * side->busy * sums->wait / sums->time;
        deviation *= sums->scale;
        weight *= sums->scale;
    }
    sums->variance += (1 - side->chance) * deviation * deviation;
    side->wait = (float)(side->wait * weight * sums->own_scale);
    side->passed = (float)(side->passed * weight * sums->own_scale);
    return side->wait > 0 ? weight : 0;
}

static struct sums *sums_of(const struct waits *waits, const struct side *side,
                            struct sums *sums)
{
    const struct tally *tally = side->flags & RECORD_DECIDES
                                    ? tally_find(waits, side->rank, side->site)
                                    : NULL;

    if (!tally)
        return NULL;
    return &sums[tally - waits->tallies.items -
                 waits->parties[side->rank].tallies.first];
}

static int estimate_party(struct waits *waits, struct party *party)
{
    struct sums *all = calloc(party->tallies.count + 1, sizeof(*all));
    struct side *sides =
        party->sides.count ? waits->sides.items + party->sides.first : NULL;
    double waiting_calls = 0;
    double variance = 0;
    double wait = 0;
    double rest = 0;

    if (!all)
        return -1;
    consult_siblings(sides, party->sides.count);
    for (size_t i = 0; i < party->sides.count; i++) {
        struct sums *sums = sums_of(waits, &sides[i], all);

        if (sums)
            add_side(waits, sums, &sides[i]);
    }
    for (size_t i = 0; i < party->tallies.count; i++)
        close_tally(&waits->tallies.items[party->tallies.first + i], &all[i]);
    for (size_t i = 0; i < party->sides.count; i++) {
        struct sums *sums = sums_of(waits, &sides[i], all);

        if (sums)
            waiting_calls += share_out(waits, &sides[i], sums);
        else
            sides[i].wait = sides[i].passed = 0;
        wait += sides[i].wait;
    }
    for (size_t i = 0; i < party->tallies.count; i++) {
        variance += all[i].variance;
        rest += all[i].scale * all[i].time;
    }
    /* Rare waits that add up to the threshold may all have been missed. */
    variance += pow(fmin(party->threshold, rest), 2);
    party->wait_error = STANDARD_ERRORS * sqrt(variance) +
                        fmin(waiting_calls * party->clock_error, wait);
    free(all);
    return 0;
}

int estimate_waits(struct waits *waits)
{
    for (uint32_t rank = 0; rank < waits->size; rank++)
        if (waits->parties[rank].present &&
            estimate_party(waits, &waits->parties[rank]) < 0)
            return -1;
    return 0;
}
