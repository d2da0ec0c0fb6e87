/* fit.c - a line, or several, through the clues about two clocks.
 *
 * Where the bounds leave a narrow corridor, its middle is the answer. But a
 * rank that always waits gives a tight bound on one side only, and the middle
 * would be off by half of its wait. Then the calls that ended together place
 * the line, and the bounds only limit it.
 */
#include "merge/waits/fit.h"

#include <math.h>
#include <stdlib.h>

#include "merge/waits/state.h"

#define MOST_DRIFT 1e-3
#define USUAL_DRIFT 1e-4
#define NARROW_NS 20e3
#define BISECTIONS 32
#define CLUES_FOR_DRIFT 8
#define CLUES_EACH_WAY 16
/* Clocks wander, so a long stretch with clues to spare is fitted in halves. */
#define STRAIGHT_NS 60e9
#define CLUES_TO_SPARE 256
#define CLUES_TO_SPLIT 32

struct fit {
    const struct clue *clues;
    size_t count;
    double middle;
    double *scratch; /* room for 2 * count */
};

/* The offsets that the bounds allow with one drift. */
struct corridor {
    double low;
    double high;
    double widening; /* the change of its width with the drift */
};

static double offset_of(const struct fit *fit, const struct clue *clue,
                        double drift)
{
    return clue->value - drift * (clue->time - fit->middle);
}

static struct corridor corridor_at(const struct fit *fit, double drift)
{
    struct corridor corridor = {.low = -INFINITY, .high = INFINITY};
    double low_time = 0;
    double high_time = 0;

    for (size_t i = 0; i < fit->count; i++) {
        const struct clue *clue = &fit->clues[i];
        double offset = offset_of(fit, clue, drift);

        if (clue->kind == CLUE_AT_LEAST && offset > corridor.low) {
            corridor.low = offset;
            low_time = clue->time;
        } else if (clue->kind == CLUE_AT_MOST && offset < corridor.high) {
            corridor.high = offset;
            high_time = clue->time;
        }
    }
    corridor.widening = low_time - high_time;
    return corridor;
}

static double width(struct corridor corridor)
{
    return corridor.high - corridor.low;
}

/* The width is a concave function of the drift. */
static double widest_drift(const struct fit *fit)
{
    double low = -MOST_DRIFT;
    double high = MOST_DRIFT;

    for (int i = 0; i < BISECTIONS; i++) {
        double drift = (low + high) / 2;

        *(corridor_at(fit, drift).widening > 0 ? &low : &high) = drift;
    }
    return (low + high) / 2;
}

static int by_value(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof(*values), by_value);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

/* The median slope between likely clues that lie half of them apart; NAN if
 * there are too few.
 */
static double likely_drift(const struct fit *fit)
{
    double *times = fit->scratch;
    double *values = fit->scratch + fit->count;
    size_t count = 0;
    size_t half;

    for (size_t i = 0; i < fit->count; i++) {
        if (fit->clues[i].kind == CLUE_ABOUT) {
            times[count] = fit->clues[i].time;
            values[count++] = fit->clues[i].value;
        }
    }
    if (count < CLUES_FOR_DRIFT)
        return NAN;
    half = count / 2;
    for (size_t i = 0; i < half; i++)
        values[i] = (values[i + half] - values[i]) /
                    fmax(times[i + half] - times[i], 1);
    return clamp(median(values, half), -MOST_DRIFT, MOST_DRIFT);
}

/* Whether each clock's ranks often waited for the other's. Both bounds are then
 * tight, and the latency, by which every likely clue is off, cancels between
 * them.
 */
static bool is_two_way(const struct fit *fit)
{
    size_t counts[] = {0, 0};

    for (size_t i = 0; i < fit->count; i++)
        counts[fit->clues[i].leans_high] += fit->clues[i].kind == CLUE_ABOUT;
    return counts[0] >= CLUES_EACH_WAY && counts[1] >= CLUES_EACH_WAY;
}

/* Place the line by the likely clues, or failing those by the bounds. */
static bool place(const struct fit *fit, struct piece *piece)
{
    struct corridor corridor = corridor_at(fit, piece->drift);
    double *offsets = fit->scratch;
    size_t count = 0;

    for (size_t i = 0; i < fit->count; i++)
        if (fit->clues[i].kind == CLUE_ABOUT)
            offsets[count++] = offset_of(fit, &fit->clues[i], piece->drift);
    if (count == 0 || width(corridor) < 0 ||
        (width(corridor) < NARROW_NS && is_two_way(fit))) {
        piece->offset = (corridor.low + corridor.high) / 2;
        piece->error = fabs(width(corridor)) / 2;
        return isfinite(piece->error);
    }
    piece->offset = clamp(median(offsets, count), corridor.low, corridor.high);
    for (size_t i = 0; i < count; i++)
        offsets[i] = fabs(offsets[i] - piece->offset);
    piece->error = fmin(median(offsets, count) + NARROW_NS / (double)count,
                        width(corridor));
    return true;
}

static int fit_stretch(struct fit fit, struct pieces *pieces)
{
    double from = fit.clues[0].time;
    double span = fit.clues[fit.count - 1].time - from;
    struct piece piece = {.pair = fit.clues[0].pair, .from = from};
    double widest = 0;
    double room;
    struct piece *kept;

    piece.middle = fit.middle = from + span / 2;
    if (isfinite(width(corridor_at(&fit, 0))))
        widest = widest_drift(&fit);
    room = width(corridor_at(&fit, widest));
    if ((room < -NARROW_NS / 4 && fit.count >= CLUES_TO_SPLIT) ||
        (span > STRAIGHT_NS && fit.count >= CLUES_TO_SPARE)) {
        struct fit later = fit;

        fit.count /= 2;
        later.clues += fit.count;
        later.count -= fit.count;
        return fit_stretch(fit, pieces) < 0 ? -1 : fit_stretch(later, pieces);
    }
    piece.drift = likely_drift(&fit);
    if (isnan(piece.drift)) {
        piece.drift = 0;
        piece.drift_error = USUAL_DRIFT;
    }
    if ((room < NARROW_NS && fit.count >= CLUES_TO_SPLIT) ||
        width(corridor_at(&fit, piece.drift)) < 0) {
        piece.drift = widest;
        piece.drift_error = 0;
    }
    if (!place(&fit, &piece))
        return 0;
    kept = ARRAY_PUSH(&pieces->list);
    if (!kept)
        return -1;
    *kept = piece;
    return 0;
}

int fit_clues(const struct clue *clues, size_t count, struct pieces *pieces)
{
    struct fit fit = {.clues = clues, .count = count};
    int result;

    if (count == 0)
        return 0;
    fit.scratch = malloc(2 * count * sizeof(*fit.scratch));
    if (!fit.scratch)
        return -1;
    result = fit_stretch(fit, pieces);
    free(fit.scratch);
    return result;
}
