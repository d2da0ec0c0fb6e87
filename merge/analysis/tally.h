/* tally.h - a value's spread over ranks, and small helpers for all tables. */
#ifndef HPCPROF_TALLY_H
#define HPCPROF_TALLY_H

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "merge/analysis/job.h"

/* Zeroed is empty. */
struct tally {
    double value; /* of the latest rank, which is in nothing below yet */
    double min;
    double max;
    double sum;
    uint64_t programs; /* a bit for each executable that has the value */
    uint32_t rank;
    uint32_t max_rank;
    uint32_t ranks; /* with the latest */
};

void tally_fold(struct tally *tally);

/* Add to a rank's value. All of one rank's additions must come together. */
static inline void tally_add(struct tally *tally, uint32_t rank,
                             uint64_t program, double value)
{
    if (tally->ranks == 0 || tally->rank != rank) {
        tally_fold(tally);
        tally->ranks++;
        tally->rank = rank;
        tally->programs |= program;
    }
    tally->value += value;
}

/* The spread, times 'scale'. Where 'population' exceeds the ranks that were
 * added, the rest count as 0. All NAN for an empty tally.
 */
struct spread tally_spread(const struct tally *tally, size_t population,
                           double scale);

/* NAN for UNMEASURED. */
static inline double seconds(int64_t ns)
{
    return ns < 0 ? NAN : (double)ns / 1e9;
}

/* A sum that is NAN until it has a term that is not. */
static inline void add_measured(double *sum, double term)
{
    if (!isnan(term))
        *sum = isnan(*sum) ? term : *sum + term;
}

/* The same for UNMEASURED. It saturates. */
void add_count(int64_t *sum, int64_t term);

/* Replace '*to' by a copy of 'from', which may be NULL. */
int text_set(char **to, const char *from);

/* For comparators. In 'costlier', NAN comes last; NULL texts read as empty. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int costlier(double a, double b)
{
    return isnan(a) || isnan(b) ? !!isnan(a) - !!isnan(b) : ORDER(b, a);
}

static inline int text_order(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "");
}

#define SORT(array, comparator)                                                \
    ((array)->count > 1 ? qsort((array)->items, (array)->count,                \
                                sizeof(*(array)->items), (comparator))         \
                        : (void)0)

#endif
